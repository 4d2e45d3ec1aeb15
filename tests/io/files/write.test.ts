import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync, inflateRawSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile, folder, notices } = useSpark();
const textOf = (name: string) => readFileSync(join(folder, name), 'utf8');
const rows = (...list: object[]) => spark.createDataFrame(list);

function filesIn(name: string) {
  const paths = readdirSync(join(folder, name), { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => statSync(join(folder, name, path)).isFile()).sort();
}

test('a gzipped file of many partitions and an append is one member', async () => {
  await spark.range(0, 3000, 1, 7).write.csv('ids.csv.gz');
  await spark.range(3000, 4000, 1, 2).write.mode('append').csv('ids.csv.gz');
  const packed = readFileSync(join(folder, 'ids.csv.gz'));
  const expected = `id\n${Array.from({ length: 4000 }, (_, id) => `${id}\n`).join('')}`;
  // Raw inflation stops at the end of the first member, as browsers do.
  expect([gunzipSync(packed).toString(), inflateRawSync(packed.subarray(10)).toString()]).toEqual([expected, expected]);
});

test('a row of nulls is spelled as no program takes for text', async () => {
  await rows({ s: 'a', n: 1 }, { s: null, n: null }).write.csv('nulls.csv');
  await rows({ s: 'a' }, { s: null }).write.csv('null.csv');
  expect([textOf('nulls.csv'), textOf('null.csv')]).toEqual(['s,n\na,1\n,""\n', 's\na\n""\n']);
  expect(await spark.read.csv('null.csv').collect()).toEqual([{ s: 'a' }, { s: null }]);
  await rows({ s: '' }).write.csv('empty.csv');
  expect(notices.at(-1)).toMatch('reads back as null');
});

describe('partitionBy', () => {
  test('gives each value a folder of its own, within the folder', async () => {
    const values = ['../x', 'Paris', 'paris', null, '__HIVE_DEFAULT_PARTITION__', 'a.', 'Paris'];
    await rows(...values.map((k, n) => ({ n, k })))
      .repartition(1)
      .write.partitionBy('K')
      .csv('keys');
    await rows({ n: 7, k: 'paris' }).write.mode('append').partitionBy('k').csv('keys');
    expect(filesIn('keys').map((path) => [path, textOf(`keys/${path}`)])).toEqual([
      ['_SUCCESS', ''],
      ['k=%5F_HIVE_DEFAULT_PARTITION__/part-00000.csv', 'n\n4\n'],
      ['k=%70%61%72%69%73/part-00000.csv', 'n\n2\n'],
      ['k=%70%61%72%69%73/part-00001.csv', 'n\n7\n'],
      ['k=..%2Fx/part-00000.csv', 'n\n0\n'],
      ['k=Paris/part-00000.csv', 'n\n1\n6\n'],
      ['k=__HIVE_DEFAULT_PARTITION__/part-00000.csv', 'n\n3\n'],
      ['k=a%2E/part-00000.csv', 'n\n5\n'],
    ]);
  });

  test.each([
    ['would be one on some disks', rows({ n: 1, k: 'Ä' }, { n: 2, k: 'ä' })],
    ['too long', rows({ n: 1, k: 'x'.repeat(300) })],
    ['cannot name folders', rows({ n: 1, k: [1] })],
    ['leaves none', rows({ k: 1 })],
    ['more than 10,000 folders', spark.range(0, 10_001, 1, 1).selectExpr('id AS k', 'id')],
  ])('refuses with "%s", and leaves nothing', async (message, table) => {
    await expect(table.write.partitionBy('k').parquet('new/refused')).rejects.toThrow(message);
    expect(readdirSync(folder).filter((name) => /^new$|\.tmp$/.test(name))).toEqual([]);
  });

  test('reads back values that look like markers, and empty text as null', async () => {
    const values = ['x.sample-10pct', 'x._COPYING_', '', null, ''];
    notices.length = 0;
    await rows(...values.map((k, n) => ({ n, k })))
      .write.partitionBy('k')
      .csv('odd');
    expect(notices).toEqual([expect.stringContaining('"k" has empty text')]);
    expect(await spark.read.csv('odd').orderBy('n').collect()).toEqual(values.map((k, n) => ({ n, k: k || null })));
  });

  test('a name that ends in key=value is one folder of a table', async () => {
    await rows({ n: 1, year: 2023 }, { n: 2, year: 2024 }).write.partitionBy('year').parquet('sales');
    addFile('sales/year=2024/data_0.parquet', '');
    await rows({ n: 3 }).write.mode('overwrite').parquet('sales/year=2024');
    expect(await spark.read.parquet('sales').collect()).toEqual([
      { n: 1, year: 2023 },
      { n: 3, year: 2024 },
    ]);
    await rows({ n: 1 }).write.save('rate=0.1.csv', { format: 'csv', encoding: 'UTF-8', escape: '"' });
    expect(textOf('rate=0.1.csv')).toBe('n\n1\n');
  });

  test('a dynamic overwrite replaces folders that another program spelled', async () => {
    addFile('spelled/month=10/open=True/city=/data_0.csv', 'n\n0\n');
    addFile('spelled/month=01/open=True/city=/data_0.csv', 'n\n0\n');
    spark.conf.set('spark.sql.sources.partitionOverwriteMode', 'dynamic');
    onTestFinished(() => spark.conf.unset('spark.sql.sources.partitionOverwriteMode'));
    await rows({ n: 1, month: 1, open: true, city: '' })
      .write.mode('overwrite')
      .partitionBy('month', 'open', 'city')
      .csv('spelled');
    expect(filesIn('spelled')).toEqual([
      '_SUCCESS',
      'month=01/open=True/city=/part-00000.csv',
      'month=10/open=True/city=/data_0.csv',
    ]);
  });

  test('an overwrite replaces all the folders, or if dynamic those that it has rows for', async () => {
    const write = (...keys: number[]) =>
      rows(...keys.map((k) => ({ k, n: 0 })))
        .write.partitionBy('k')
        .mode('overwrite');
    await write(1, 2).json('years');
    await write(2, 3).option('partitionOverwriteMode', 'DYNAMIC').json('years');
    expect(filesIn('years')).toEqual(['_SUCCESS', 'k=1/part-00000.json', 'k=2/part-00001.json', 'k=3/part-00001.json']);
    await write(4).json('years');
    addFile('years/k=4/thesis.docx', 'precious');
    await expect(write(5).json('years')).rejects.toThrow('"k=4/thesis.docx", which is no part of a table');
    expect(filesIn('years')).toEqual(['_SUCCESS', 'k=4/part-00000.json', 'k=4/thesis.docx']);
  });
});

describe('append', () => {
  test.each(['csv', 'json', 'parquet'])(
    'adds to a file or a folder of %s by name, and refuses other columns',
    async (format) => {
      for (const name of [`log.${format}`, `log-${format}/`]) {
        const append = (row: object) => rows(row).write.format(format).mode('append').save(name);
        await Promise.all([append({ n: 1, s: 'a' }), append({ s: 'b', n: 2 })]);
        await expect(append({ n: 3 })).rejects.toThrow('cannot be appended');
        await expect(append({ n: 'x', s: 'c' })).rejects.toThrow('cannot be appended');
        await rows({ other: 1 }).write.mode('ignore')[format](name);
        expect(await spark.read[format](name).collect()).toEqual([
          { n: 1, s: 'a' },
          { n: 2, s: 'b' },
        ]);
      }
    },
  );

  test.each([
    ['1.5', '2.555D', '2.5D', '2.5'],
    ["date'2020-01-01'", "timestamp'2020-01-02 03:04:05'", "timestamp'2020-01-02 00:00:00'", '2020-01-02'],
    ['array(1D)', 'array(9007199254740993)', 'array(2, NULL)', '[2.0, null]'],
  ])('to Parquet that holds %s refuses %s, which it would round', async (old, inexact, exact, text) => {
    spark.conf.set('spark.sql.session.timeZone', 'Asia/Tokyo');
    onTestFinished(() => spark.conf.unset('spark.sql.session.timeZone'));
    const write = (value: string, mode: 'append' | 'overwrite') =>
      spark.sql(`SELECT ${value} AS v`).write.parquet('exact.parquet', { mode });
    await write(old, 'overwrite');
    await expect(write(inexact, 'append')).rejects.toThrow('cannot be appended to column "v"');
    await write(exact, 'append');
    expect((await spark.read.parquet('exact.parquet').selectExpr('string(v) AS v').collect()).slice(1)).toEqual([
      { v: text },
    ]);
  });

  test("follows another program's line breaks, and refuses what it cannot follow", async () => {
    const append = rows({ n: 2.5, s: 'b' }).write.mode('append');
    await append.csv(addFile('windows.csv', 'S,n\r\na,1'));
    expect(textOf('windows.csv')).toBe('S,n\r\na,1\r\nb,2.5\r\n');
    await expect(append.csv(addFile('german.csv', 's;n\na;1,5\n'), { sep: ';' })).rejects.toThrow('spells numbers');
    await expect(append.csv(addFile('other.csv.gz', gzipSync('s,n\na,1\n')))).rejects.toThrow('compressed');
    await expect(append.json(addFile('array.json', '[{"s":"a","n":1}]'))).rejects.toThrow('not JSON Lines');
    await expect(append.parquet('windows.csv')).rejects.toThrow('not Parquet');
    await expect(append.csv('german.csv')).rejects.toThrow('{ sep: ";" }');
    addFile('latin.txt', Buffer.from('Köln\n', 'latin1'));
    await expect(rows({ s: 'ü' }).write.mode('append').text('latin.txt')).rejects.toThrow('not text in UTF-8');
    addFile('flat/data_0.csv', 'n\n1\n');
    await rows({ n: 2 }).write.mode('append').csv('flat');
    await expect(rows({ n: 3 }).write.mode('overwrite').csv('flat')).rejects.toThrow('no part of a table');
    expect(await spark.read.csv('flat').collect()).toEqual([{ n: 1 }, { n: 2 }]);
    await expect(append.partitionBy('s').csv('flat')).rejects.toThrow('written with no partitionBy');
  });
});

test('a query may overwrite the file that it reads, and one that fails leaves it whole', async () => {
  const table = spark.read.csv(addFile('own.csv', 'n\n1\n0\n'));
  await expect(table.selectExpr('1 DIV n').write.mode('overwrite').csv('own.csv')).rejects.toThrow(/zero/i);
  await table.selectExpr('n + 1 AS n').write.mode('overwrite').csv('own.csv');
  expect(textOf('own.csv')).toBe('n\n2\n1\n');
});

test.each(['delta', 'delta/year=1'])('%s is left alone, as a Delta table', async (name) => {
  addFile('delta/_delta_log/0.json', '{}');
  addFile('delta/year=1/part-00000.csv', 'n\n1\n');
  await expect(rows({ n: 2 }).write.mode('overwrite').csv(name)).rejects.toThrow('is a Delta Lake table');
  expect(textOf('delta/year=1/part-00000.csv')).toBe('n\n1\n');
});

test('an overwrite keeps a file private', async () => {
  chmodSync(join(folder, addFile('private.csv', 'n\n1\n')), 0o600);
  await rows({ n: 2 }).write.mode('overwrite').csv('private.csv');
  expect(statSync(join(folder, 'private.csv')).mode & 0o777).toBe(0o600);
});

test.each(['s3://bucket/out.csv', 'dbfs:/out.csv', '~/out.csv'])('%s is not taken for a folder here', async (name) => {
  await expect(rows({ n: 1 }).write.csv(name)).rejects.toThrow('cannot be written');
});

test('text is written as it is', async () => {
  await rows({ value: 'a,"b"' }, { value: null }).write.format('text').options({ path: 'lines.txt' }).save();
  expect(textOf('lines.txt')).toBe('a,"b"\n\n');
  await expect(rows({ n: 1 }).write.text('numbers.txt')).rejects.toThrow('one column of text');
  expect(existsSync(join(folder, 'numbers.txt'))).toBe(false);
});
