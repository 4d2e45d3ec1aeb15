import { describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile, notices } = useSpark();
let files = 0;
const file = (content) => addFile(`${++files}.json`, content);
const json = (content, options?) => spark.read.json(file(content), options);

test('types hold for the whole file, and absent names are null', async () => {
  const table = json(
    '{"a":1,"b":1,"c":1,"d":{"x":[1]}}\n\n{"a":9007199254740993,"b":1.0,"c":{"k":"v"},"d":{"y":"2024-01-02"},"__proto__":true}\n',
  );
  expect((await table.schema()).map(({ type }) => type)).toEqual([
    'bigint',
    'double',
    'string',
    'struct<x:array<bigint>,y:date>',
    'boolean',
  ]);
  expect((await table.collect()).map(Object.values)).toEqual([
    [1, 1, '1', { x: [1], y: null }, null],
    [9007199254740993n, 1, '{"k":"v"}', { x: null, y: new Date('2024-01-02') }, true],
  ]);
});

test('ids keep their digits', async () => {
  expect(await json('[{"id":1.10},{"id":1e5},{"id":7}]').collect()).toEqual([
    { id: '1.10' },
    { id: '1e5' },
    { id: '7' },
  ]);
});

test('a schema picks and converts columns', async () => {
  const table = json('{"a":"7","b":2,"c":3}', { schema: 'b STRING, a INT, absent DATE' });
  expect(await table.collect()).toEqual([{ b: '2', a: 7, absent: null }]);
});

test('a bad line is an error, or is skipped and listed', async () => {
  const content = '{"a":1}\n{"a":\n5\n{"a":2}\n';
  await expect(json(content).count()).rejects.toThrow(/line 2: this is not valid JSON: a value should come next/);
  expect(await json(content, { mode: 'dropmalformed' }).collect()).toEqual([{ a: 1 }, { a: 2 }]);
  expect(notices.at(-1)).toMatch(/2 bad rows.*\nLine 2.*\nLine 3/);
});

test.each([
  ['[\n{"a":1},\n{"a":x}\n]', /line 3: .*there is "x}/],
  ['[\n{"a":1},\n{"a":2}', /never closed/],
  ['[{"a":1}]\n[{"a":2}]', /line 2: .*more after the end/],
  [Buffer.from('{"a":1}\n{"a":"é"}\n', 'latin1'), /line 2: .*encoding/],
])('%s fails in any mode', async (content, message) => {
  await expect(json(content, { mode: 'dropmalformed' }).count()).rejects.toThrow(message);
});

test('ratings and edges come from JSON and Parquet too', async () => {
  const name = file('{"overall":"4.5","reviewerID":"u","asin":"007"}\n{"overall":3,"asin":"8"}\n');
  await expect(spark.read.ratings(name).count()).rejects.toThrow(/line 2: this row has no value for "user"/);
  await spark.read.json(name).write.parquet('reviews.parquet');
  await expect(spark.read.ratings('reviews.parquet').count()).rejects.toThrow(
    /in row 2, this row has no value for "user"/,
  );
  for (const source of [name, 'reviews.parquet']) {
    expect(await spark.read.ratings(source, { mode: 'dropmalformed' }).collect()).toEqual([
      { user: 'u', item: '007', rating: 4.5 },
    ]);
  }
  expect(await spark.read.graph(file('[{"to":2,"from":1,"km":3}]')).edges.collect()).toEqual([
    { src: 1, dst: 2, km: 3 },
  ]);
});

const typesOf = async (table) => (await table.schema()).map(({ type }) => type);
const textsOf = async (table) => (await table.selectExpr('string(a) AS a').collect()).map(({ a }) => a);
const column = (...values: string[]) => json(values.map((value) => `{"a":${value}}\n`).join(''));

test('a number like 2.0 is the id 2, and a string is never changed', async () => {
  const idsOf = async (content) => (await spark.read.graph(file(content)).vertices.collect()).map(({ id }) => id);
  expect(await idsOf('[{"src":1,"dst":2.0},{"src":2,"dst":1.0}]')).toEqual([1, 2]);
  expect(await idsOf('[{"src":1,"dst":2.0},{"src":2,"dst":2.5}]')).toEqual(['1', '2', '2.5']);
  expect(await idsOf('[{"src":2,"dst":"2.0"}]')).toEqual(['2', '2.0']);
  expect(await idsOf('{"nodes":[{"id":1},{"id":2}],"links":[{"source":1.0,"target":2.0}]}')).toEqual([1, 2]);
  expect(await idsOf('[{"src":1.0E7,"dst":1.2345678E7},{"src":2.0,"dst":10000000}]')).toEqual([2, 1e7, 12345678]);
  expect(await idsOf('[{"src":1.0E2,"dst":1.25E1},{"src":1e-400,"dst":100}]')).toEqual(['1.25E1', '100', '1e-400']);
  await expect(idsOf('[{"src":1,"dst":1.2345678901234568e+18}]')).rejects.toThrow(/too large to have kept/);
  expect(await typesOf(json('[{"user_id":2.0,"n":2.0},{"user_id":null}]'))).toEqual(['bigint', 'double']);
});

test('a graph may list its nodes as vertices', async () => {
  const content = '{"vertices":[{"id":1},{"id":2},{"id":9}],"edges":[{"from":1,"to":2}]}';
  expect(await spark.read.graph(file(content)).vertices.collect()).toEqual([{ id: 1 }, { id: 2 }, { id: 9 }]);
});

test.each([
  [['12345678901234567890', '-9'], 'decimal(20,0)', ['12345678901234567890', '-9']],
  [['0.1234567890123456789012', '15'], 'decimal(24,22)', ['0.1234567890123456789012', `15.${'0'.repeat(22)}`]],
  [['9007199254740993', '1.5e-1'], 'decimal(18,2)', ['9007199254740993.00', '0.15']],
  [['1'.repeat(39), '2'], 'string', ['1'.repeat(39), '2']],
  [['9007199254740993', 'NaN'], 'string', ['9007199254740993', 'NaN']],
  [['0.10000000000000000555', '0.30000000000000004'], 'double', ['0.1', '0.30000000000000004']],
  [['NaN', '-Infinity', '1'], 'double', ['NaN', '-Infinity', '1.0']],
])('%j keep their digits as %s', async (values, type, texts) => {
  expect(await typesOf(column(...values))).toEqual([type]);
  expect(await textsOf(column(...values))).toEqual(texts);
});

// The types are those that Spark 4.1 infers, which also sorts fields by name.
test.each([
  [['[1,[2]]'], 'array<string>'],
  [['[1]', '2'], 'string'],
  [['{"x":1}', '[{"x":1}]'], 'string'],
  [['[[1],[],[null,2.5]]'], 'array<array<double>>'],
  [['[[]]', 'null'], 'array<array<string>>'],
  [['{"b":{}}', '{"b":{"c":null}}'], 'struct<b:struct<c:string>>'],
  [
    ['[{"x":1},{"y":[{"w":null,"z":1},{"z":2.5}]}]', '[null,{"x":"s"}]'],
    'array<struct<x:string,y:array<struct<w:string,z:double>>>>',
  ],
  [['""', '1'], 'bigint'],
  [['""', '{"x":1}'], 'struct<x:bigint>'],
])('%j is %s', async (values, type) => {
  expect(await typesOf(column(...values))).toEqual([type]);
});

test('an empty string is null among values that are not text', async () => {
  expect(await textsOf(column('""', '1'))).toEqual([null, '1']);
  expect(await textsOf(column('""', '"x"'))).toEqual(['', 'x']);
});

test('a name with two values makes its row bad', async () => {
  await expect(json('{"a":1,"a":1}\n{"b":{"a":1,"a":2}}\n').count()).rejects.toThrow(
    /line 2: the name "a" has two different values/,
  );
});

describe("pandas' to_json", () => {
  const [first, second] = [
    { name: 'a', n: 1, date: new Date('2024-01-02') },
    { name: 'b', n: null, date: new Date('2024-01-03T10:00Z') },
  ];
  test.each([
    '{"name":{"0":"a","1":"b"},"n":{"0":1.0,"1":null},"date":{"0":1704153600000,"1":1704276000000}}',
    '{"columns":["name","n","date"],"index":[0,1],"data":[["a",1.0,1704153600000],["b",null,1704276000000]]}',
    '{"0":{"name":"a","n":1.0,"date":1704153600000},"1":{"name":"b","n":null,"date":1704276000000}}',
    '{"schema":{"fields":[{"name":"name","type":"string"}],"pandas_version":"1.4.0"},"data":[{"name":"a","n":1.0,"date":"2024-01-02T00:00:00.000"},{"name":"b","n":null,"date":"2024-01-03T10:00:00.000"}]}',
  ])('%s', async (content) => {
    expect(await spark.read.load(file(content)).collect()).toEqual([first, second]);
  });

  test('labels that do more than count are kept', async () => {
    expect(await json('{"n":{"3":1,"7":2}}').collect()).toEqual([
      { index: 3, n: 1 },
      { index: 7, n: 2 },
    ]);
    expect(await json('{"n":{"3":1,"7":2}}', { orient: 'records' }).count()).toBe(1);
    expect(await json('{"n":{"3":1,"7":2}}\n').count()).toBe(1);
  });

  test('where rows cannot be told from columns, the user chooses', async () => {
    const content = '{"n":{"a":1},"m":{"a":2}}';
    expect(await json(content).count()).toBe(1);
    expect(notices.at(-1)).toMatch(/orient: 'index'.*orient: 'columns'/);
    expect(await json(content, { orient: 'columns' }).collect()).toEqual([{ index: 'a', n: 1, m: 2 }]);
    expect(await json(content, { orient: 'index' }).columns()).toEqual(['index', 'a']);
    expect(await json('{"x":[1,2],"y":[3,4]}', { orient: 'columns' }).first()).toEqual({ x: 1, y: 3 });
  });

  test('milliseconds in records stay numbers, and are pointed out', async () => {
    expect(await json('[{"created_at":1704153600000}]').collect()).toEqual([{ created_at: 1704153600000 }]);
    expect(notices.at(-1)).toMatch(/"created_at" looks like milliseconds.*timestamp_millis/);
  });
});

test('records inside an object are pointed out, and read by their path', async () => {
  const content = '{"count":2,\n"page":{"items":[\n{"user":1,"item":7},\n{"user":2,"item":"x"}]},"tags":[1]}';
  expect(await json(content).count()).toBe(1);
  expect(notices.at(-1)).toMatch(/one row. To read the 2 records in it, pass \{ records: "page.items" \}/);
  expect(await json(content, { records: 'page.items' }).first()).toEqual({ user: 1, item: '7' });
  expect(await spark.read.ratings(file(content)).count()).toBe(2);
  await expect(json(content, { records: 'page.items', schema: { item: 'int' } }).count()).rejects.toThrow(/line 4: /);
  await expect(json(content, { records: 'page.item' }).count()).rejects.toThrow(/no array.*It has "page.items"/);
  await expect(json('{"a":[]}\n{"a":[]}', { records: 'a' }).count()).rejects.toThrow(/a file that is one object/);
});

describe('a nested schema', () => {
  const content = '{"id":1,"to":{"zip":2134,"city":"x"},"items":[{"price":1.005,"on":"2024-01-02"}]}\n{"id":2}\n';
  const price = { name: 'price', type: 'decimal(4,2)', nullable: true, metadata: {} };
  const items = { type: 'array', elementType: { type: 'struct', fields: [price] }, containsNull: true };
  const structType = { type: 'struct', fields: [{ name: 'items', type: items, nullable: true, metadata: {} }] };

  test.each([
    ['items ARRAY<STRUCT<price: DECIMAL(4, 2)>>'],
    ['struct<items:array<struct<price:decimal(4,2)>>>'],
    [[{ name: 'items', type: 'array<struct<price:decimal(4,2)>>' }]],
    [structType],
    [JSON.stringify(structType)],
  ])('%j picks fields', async (schema) => {
    expect(await json(content, { schema }).collect()).toEqual([{ items: [{ price: 1.01 }] }, { items: null }]);
  });

  test('as an object, it types only the fields that it names, in Parquet too', async () => {
    const schema = { to: { zip: 'string' }, items: [{ price: 'decimal(4,2)' }] };
    await json(content).write.parquet('orders.parquet');
    for (const name of [file(content), 'orders.parquet']) {
      expect(await spark.read.load(name, { schema }).first()).toEqual({
        id: 1,
        to: { zip: '2134', city: 'x' },
        items: [{ price: 1.01, on: new Date('2024-01-02') }],
      });
    }
  });

  test.each([
    [{ to: { zap: 'int' } }, /"to" has no field "zap".*zip/],
    [{ items: { price: 'int' } }, /Put the type of its elements in \[ \]/],
    [{ to: { zip: 'zipcode' } }, /column "to.zip" the type "zipcode"/],
    [{ items: [] }, /one type for its elements/],
    [['id'], /where a field such as/],
  ])('%j is refused', async (schema, message) => {
    await expect(async () => json(content, { schema }).count()).rejects.toThrow(message);
  });
});
