import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, sc, F, addFile, folder, notices } = useSpark();
beforeEach(() => void notices.splice(0));

function addFiles(top, files) {
  for (const [name, content] of Object.entries<string | Uint8Array>(files)) addFile(`${top}/${name}`, content);
  return top;
}
const valuesOf = async (table) => (await table.collect()).map((row) => Object.values(row));
const numbersIn = async (names, options?) => (await valuesOf(spark.read.csv(names, options).select('n'))).flat();
const typesOf = async (table) => (await table.schema()).map(({ name, type }) => `${name} ${type}`).join(', ');

describe('patterns and lists', () => {
  const paths = ['2023-12/part-a.csv', '2024-01/part-a.csv', '2024-01/part-bb.csv', '2024-02/part-c.csv'];
  paths.forEach((path, n) => addFile(`data/${path}`, `n\n${n}\n`));
  addFiles('data/2024-01', { _SUCCESS: '', '.part-a.csv.crc': 'crc', 'part-a.sample-10pct.csv': 'n\n9\n' });
  addFiles('odd [1]', { 'a[1].csv': 'n\n1\n', 'a1.csv': 'n\n2\n', 'b (1)+.csv': 'n\n3\n', '{c,d}.csv': 'n\n4\n' });

  test.each([
    ['data/2024-*/part-?.csv', [1, 3]],
    ['data/*', [0, 1, 2, 3]],
    ['./data/2024-01/*', [1, 2]],
    ['data/{2024-02,2023-12,none}/*.csv', [0, 3]],
    ['data/{2024-01/part-bb,2023-12/part-a}.csv', [0, 2]],
    ['data/202[0-3]-*', [0]],
    ['data/202[!3]-*/part-[^a]*', [2, 3]],
    ['data/**/part-a.csv', [0, 1]],
    ['data/*/*.sample-10pct.csv', [9]],
    [
      ['data/2024-02', 'data/2023-12/part-a.csv', 'data/*/part-a.csv'],
      [3, 0, 1],
    ],
    ['odd [1]/a[1].csv', [1]],
    ['odd [1]/a[0-9].csv', [2]],
    ['odd [1]/a\\[*', [1]],
    ['odd [1]/* (1)+.csv', [3]],
    [
      ['odd [1]/{c,d}.csv', 'odd [1]/a[1].csv'],
      [4, 1],
    ],
  ])('%s', async (names, expected) => expect(await numbersIn(names)).toEqual(expected));

  test('the options choose among the files of folders', async () => {
    expect(await numbersIn('data', { recursiveFileLookup: true, pathGlobFilter: '*-{a,c}.csv' })).toEqual([0, 1, 3]);
    await expect(numbersIn('data')).rejects.toThrow(/"data" has the folder "2023-12".*recursiveFileLookup/);
    await expect(numbersIn('data/*', { pathGlobFilter: '*.tsv' })).rejects.toThrow(/none of its 4 files.*"part-a.csv"/);
  });

  test('what matches nothing is an error with the nearest names', async () => {
    await expect(numbersIn('data/2024-02/*.tsv')).rejects.toThrow(/No file matches.*"data\/2024-02\/part-c.csv"/);
    await expect(numbersIn('dta/*/*.csv')).rejects.toThrow(/No file matches.*"data\/"/);
    await expect(numbersIn(['data/2024-02', 'data/2024-03'])).rejects.toThrow('There is no file "data/2024-03"');
    expect(() => spark.read.csv([])).toThrow('one or more');
    expect(() => spark.read.csv('a.csv', 'b.csv' as never)).toThrow('put their names in an array');
  });

  test('a new file is read by the next action, and a link to a parent is not followed', async () => {
    const table = spark.read.csv(addFiles('growing', { 'a.csv': 'n\n1\n' }) + '/**').cache();
    expect(await table.count()).toBe(1);
    addFile('growing/more/b.csv.gz', gzipSync('n\n2\n'));
    symlinkSync(join(folder, 'growing'), join(folder, 'growing/more/loop'));
    expect(await valuesOf(table)).toEqual([[1], [2]]);
  });

  test('every reader takes them', async () => {
    addFiles('any', { 'a.json': '{"user":1,"item":2}', 'b.json': '{"item":4,"user":3}' });
    expect(await valuesOf(spark.read.ratings('any/*.json'))).toEqual([
      [1, 2, 1],
      [3, 4, 1],
    ]);
    expect(await spark.read.graph(['any/a.json', 'any/b.json'], { src: 'user', dst: 'item' }).numEdges()).toBe(2);
    expect(await sc.textFile(['any/b.json', 'any/a*']).count()).toBe(2);
  });
});

describe('input_file_name', () => {
  const logs = () => spark.read.csv(addFiles('logs', { 'a.csv': 'n\n3\n1\n', 'b.csv': 'n\n2\n' }));
  const [A, B] = ['logs/a.csv', 'logs/b.csv'];

  test("names each row's file, also after the rows have moved", async () => {
    const moved = logs().select('n').repartition(3).orderBy('n');
    expect(await valuesOf(moved.withColumn('file', F.input_file_name()))).toEqual([
      [1, A],
      [2, B],
      [3, A],
    ]);
    expect(await valuesOf(logs().cache().filter("input_file_name() LIKE '%b.csv'"))).toEqual([[2]]);
    expect(
      await valuesOf(logs().selectExpr('input_file_name()', 'rank() OVER (ORDER BY n) AS r').orderBy('r')),
    ).toEqual([
      [A, 1],
      [B, 2],
      [A, 3],
    ]);
    logs().createOrReplaceTempView('logs');
    const counts = spark.sql(
      'SELECT input_file_name() f, count(*), max(input_file_name()) FROM logs GROUP BY input_file_name() ORDER BY f',
    );
    expect(await valuesOf(counts)).toEqual([
      [A, 2, A],
      [B, 1, B],
    ]);
  });

  test('is refused where a row has no one file', async () => {
    const named = (table) => table.select(F.input_file_name()).collect();
    await expect(named(spark.range(1))).rejects.toThrow('do not come straight from files');
    await expect(named(logs().union(logs()))).rejects.toThrow('several readers');
    await expect(named(logs().groupBy('n').count())).rejects.toThrow('after rows are grouped');
  });
});

describe('files that differ', () => {
  test('columns go by name, with the types of one file that had all the rows', async () => {
    const table = spark.read.csv(
      addFiles('differing', {
        'a.csv': 'zip,price,note\n10001,2,\n',
        'b.csv': 'PRICE;zip;note;day\n1,5;00501;7;2024-01-02\n',
        'c.csv': 'zip,price,note\n94105,3,\n',
      }),
    );
    expect(await typesOf(table)).toBe('PRICE double, zip string, note bigint, day date');
    expect(await valuesOf(table.selectExpr('zip', 'price', 'note', 'string(day)'))).toEqual([
      ['10001', 2, null, null],
      ['00501', 1.5, 7, '2024-01-02'],
      ['94105', 3, null, null],
    ]);
    expect(notices.join()).toContain('"zip" is read as text, since it is a bigint in differing/a.csv');
    expect(notices).toContain('differing/a.csv and 1 other file: there is no column "day", so those rows have null.');
  });

  test("an edge's ends are the same columns in every file", async () => {
    addFiles('ends', { 'a.csv': 'payer,payee\nann,bob\n', 'b.csv': 'payee,payer\ncy,di\n' });
    expect(await valuesOf(spark.read.graph('ends', { header: true, src: 0, dst: 1 }).edges.orderBy('src'))).toEqual([
      ['ann', 'bob'],
      ['di', 'cy'],
    ]);
  });

  test('lists with comments of their own, or without a header and with other separators, are one table', async () => {
    addFiles('snap', {
      a: '# One\n# FromNodeId\tToNodeId\n1\t2\n',
      b: '# Two\n# more\n# FromNodeId\tToNodeId\n3\t4\n',
    });
    expect(await valuesOf(spark.read.graph('snap').edges.orderBy('src'))).toEqual([
      [1, 2],
      [3, 4],
    ]);
    addFiles('bare', { a: '1,2\n', b: '3;4\n' });
    expect(await valuesOf(spark.read.csv('bare'))).toEqual([
      [1, 2],
      [3, 4],
    ]);
  });

  test.each([
    ['id,amount\n1,2\n', 'id,amt\n1,2\n', {}, /b: its header differs.*it has "amt", and lacks "amount"/],
    ['x,y\n1,2\n', 'y,x\n1,2\n', { schema: 'x INT, y INT' }, /b: .*by their positions/],
    ['1,2\n3,4\n', 'x,y\n1,2\n', {}, /b: it seems to have a header/],
    ['x,y\n1,2\n', '1,2\n3,4\n', {}, /b: its header differs/],
    ['x,y\n1,2\n', '{"x":1,"y":2}\n', {}, /b: this is JSON, but .*a is delimited text/],
    ['x,y\né,2\n', Buffer.from('x,y\né,2\n', 'latin1'), {}, /b, line 2: the text is not valid UTF-8/],
    [Buffer.from('x,y\né,2\n', 'latin1'), 'x,y\né,2\n', { encoding: 'latin1' }, /b: it is in UTF-8/],
  ])('a doubt is a message (%#)', async (a, b, options, message) => {
    await expect(spark.read.load(addFiles('doubt', { a, b }), options).collect()).rejects.toThrow(message);
  });
});

describe('key=value folders', () => {
  addFiles('sales', {
    'year=2023/city=S%C3%A3o%2FP%3D%25/part-0.csv': 'n\n1\n',
    'year=2024/city=__HIVE_DEFAULT_PARTITION__/part-0.csv': 'n\n2\n',
    'year=2024/city=NA/part-0.csv': 'n\n3\n4\n',
    'year=2024/_temporary/part-0.csv': 'n\n9\n',
    _SUCCESS: '',
  });

  test('keys are the last columns', async () => {
    expect(await typesOf(spark.read.csv('sales/'))).toBe('n bigint, year int, city string');
    expect(await valuesOf(spark.read.csv('sales').orderBy('n'))).toEqual([
      [1, 2023, 'São/P=%'],
      [2, 2024, null],
      [3, 2024, 'NA'],
      [4, 2024, 'NA'],
    ]);
    expect(await typesOf(spark.read.text('sales'))).toBe('value string, year int, city string');
  });

  test('only folders below the one that is read, or below basePath, give columns', async () => {
    expect(await spark.read.csv('sales/year=*').columns()).toEqual(['n', 'city']);
    expect(notices[0]).toContain("basePath: 'sales'");
    expect(await spark.read.csv('sales/year=2023', { basePath: 'sales' }).columns()).toEqual(['n', 'year', 'city']);
    expect(await spark.read.csv('sales', { recursiveFileLookup: true }).columns()).toEqual(['n']);
    await expect(numbersIn('sales', { basePath: 'other' })).rejects.toThrow('basePath "other" does not hold');
  });

  test.each([
    ['k', ['1', '3000000000'], 'bigint'],
    ['k', ['1', '12345678901234567890'], 'decimal(20,0)'],
    ['k', ['1', '2.5'], 'double'],
    ['k', ['007', '8'], 'string'],
    ['k', ['1.1', '1.10'], 'string'],
    ['k', ['1e5', '2'], 'string'],
    ['build_id', ['1.5'], 'string'],
    ['_k', ['2024-02-29'], 'date'],
    ['k', ['2023-02-29'], 'string'],
    ['k', ['2024-02-29 10%3A00%3A01'], 'timestamp'],
  ])('%s of %s is a %s', async (key, texts, type) => {
    const top = `typed/${key}${texts[0]}${texts.length}${type}`;
    for (const text of texts) addFile(`${top}/${key}=${text}/a.csv`, 'n\n1\n');
    const table = spark.read.csv(top);
    expect(await typesOf(table)).toBe(`n bigint, ${key} ${type}`);
    const shown = (await valuesOf(table.selectExpr(`string(${key})`))).flat() as string[];
    expect(shown.map((text) => text.replace(/\.0$/, '')).sort()).toEqual(texts.map(decodeURIComponent).sort());
  });

  test('a schema types the keys, and a key that the files have too keeps its place', async () => {
    expect(await typesOf(spark.read.csv('sales', { schema: 'year STRING, m INT' }))).toBe(
      'm int, year string, city string',
    );
    await expect(numbersIn('sales', { schema: { city: 'int' } })).rejects.toThrow('gives "city" the value "São/P=%"');
    addFile('twice/k=1/a.csv', 'k,n\n5,2\n');
    expect(await valuesOf(spark.read.csv('twice'))).toEqual([[1, 2]]);
    expect(await valuesOf(spark.read.csv('twice', { schema: 'k STRING, m INT' }))).toEqual([['1', 2]]);
  });

  test.each([
    [['a=1/x', 'b=1/x'], 'its folders conflict'],
    [['a=1/x', 'x'], 'no key=value folder'],
    [['a=1/b=1/x', 'a=2/x'], 'its folders conflict'],
    [['a=1/A=2/x'], 'is in two of its folders'],
  ])('%s is refused', async (paths, message) => {
    const top = `conflict${paths.join('').replace(/\W/g, '')}`;
    for (const path of paths) addFile(`${top}/${path}`, 'n\n1\n');
    await expect(numbersIn(top)).rejects.toThrow(message);
  });

  test('a key is never passed over as a role', async () => {
    addFile('rated/rating=5/a.csv', 'user,item\n1,2\n');
    await expect(spark.read.ratings('rated').count()).rejects.toThrow('"rating" is in the names of its folders');
  });

  test('a filter on a key reads no other file, and leaves a sample as it is', async () => {
    addFile('pruned/k=1/a.txt', 'a\nb\nc\nd\ne\nf\n');
    addFile('pruned/k=2/a.txt', 'g\nh\ni\nj\nk\nl\n');
    const sampled = await spark.read.text('pruned').sample(0.5, 7).collect();
    expect(await spark.read.text('pruned').sample(0.5, 7).filter('k = 2').collect()).toEqual(
      sampled.filter(({ k }) => k === 2),
    );
    addFile('pruned/k=3/a.txt', Uint8Array.of(0xe9));
    expect(await spark.read.text('pruned').filter('k < 3').count()).toBe(12);
    await expect(spark.read.text('pruned').collect()).rejects.toThrow('not valid UTF-8');
  });
});

describe.each([
  ['Delta Lake', '_delta_log/00000000000000000000.json'],
  ['Iceberg', 'metadata/v1.metadata.json'],
  ['Hudi', '.hoodie/hoodie.properties'],
])('%s', (format, marker) => {
  const top = addFiles(`lake/${format}`, { [marker]: '{"n":0}', 'data/k=1/a.csv': 'n\n1\n' });

  test.each([top, `${top}/data/k=1`, `${top}/data/*/*.csv`, `lake/${format[0]}*/data`, ['data/2024-02', top]])(
    '%s is refused by name',
    async (names) => {
      await expect(numbersIn(names, { recursiveFileLookup: true })).rejects.toThrow(
        new RegExp(`${format} table.*Export the current rows`),
      );
    },
  );

  test('one file of it, or its log, is read as what it is', async () => {
    expect(await numbersIn(`${top}/data/k=1/a.csv`)).toEqual([1]);
    expect(await spark.read.json(`${top}/${marker.split('/')[0]}/*`).count()).toBe(1);
  });
});
