import { expect, test } from 'vitest';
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
