import { describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';
import { TYPED_COLUMNS, TYPED_ROWS } from '../../support/typed-rows.ts';

const { spark, addFile } = useSpark();

const typed = () => spark.sql(TYPED_ROWS);
const schemaText = async (table) => (await table.schema()).map(({ name, type }) => `${name} ${type}`).join(', ');

async function textsOf(table) {
  const rows = await table
    .selectExpr(...(await table.columns()).map((name) => `string(\`${name}\`) \`${name}\``))
    .collect();
  return rows.map((row) => Object.values(row));
}

describe('every type reads back with all its digits', () => {
  test.each(['csv', 'json', 'parquet'])('from %s, given its schema', async (format) => {
    const table = format === 'csv' ? typed().drop('list', 'byDay', 'pair') : typed();
    await table.write[format](`typed.${format}`);
    const schema = await schemaText(table);
    const read = spark.read[format](`typed.${format}`, { schema });
    expect(await schemaText(read)).toBe(schema);
    expect(await read.collect()).toEqual(await table.collect());
    const expected = [1, 2, 3, 4].map((row) => Object.values(TYPED_COLUMNS).map((texts) => texts[row] ?? null));
    expect(await textsOf(read.select(...Object.keys(TYPED_COLUMNS)))).toEqual(expected);
  });

  test('from Parquet without one, where only integers and floats are widened', async () => {
    await typed().write.parquet('inferred.parquet');
    const read = spark.read.parquet('inferred.parquet');
    expect(await schemaText(read)).toBe(
      (await schemaText(typed())).replace(/\b(tinyint|smallint|int)\b/g, 'bigint').replace('float', 'double'),
    );
    expect(await textsOf(read.drop('single'))).toEqual(await textsOf(typed().drop('single')));
  });

  test('from a saved table, after an append', async () => {
    const table = typed().selectExpr('*', 'make_interval(n, 1, 0, 2) AS calendar');
    await table.write.saveAsTable('typed');
    await table.write.mode('append').saveAsTable('typed');
    expect(await schemaText(spark.table('typed'))).toBe(await schemaText(table));
    expect(await textsOf(spark.table('typed'))).toEqual(await textsOf(table.union(table)));
  });
});

test('an append casts as Spark stores, and names the column of a value that does not fit', async () => {
  await spark.sql("SELECT 1Y a, 1.25 b, 'x' c, DATE '2024-01-01' d, 1L e").write.saveAsTable('assigned');
  const append = (query) => spark.sql(query).write.mode('append').saveAsTable('assigned');
  await append("SELECT 2L a, 1.255D b, 1.50 c, TIMESTAMP_NTZ '2024-02-03 04:05:06' d, 2.0 e");
  await expect(append('SELECT 128 a, NULL b, NULL c, NULL d, NULL e')).rejects.toThrow(
    '128 cannot be appended to column "a"',
  );
  await expect(append('SELECT 1 a, 9.995 b, NULL c, NULL d, NULL e')).rejects.toThrow(
    '9.995 cannot be appended to column "b"',
  );
  await expect(append("SELECT '1' a, NULL b, NULL c, NULL d, NULL e")).rejects.toThrow('Select and cast');
  expect((await textsOf(spark.table('assigned'))).slice(1)).toEqual([['2', '1.26', '1.50', '2024-02-03', '2']]);
});

test('a decimal is read in any spelling of a number, and rounded half up', async () => {
  addFile('prices.csv', 'n;price\n1;1.234,565\n2;−0,005\n3;n/a\n4;1e2\n5;12345678901234567,89\n');
  const read = spark.read.csv('prices.csv', { schema: { price: 'decimal(19,2)' } });
  expect((await textsOf(read.select('price'))).flat()).toEqual([
    '1234.57',
    '-0.01',
    null,
    '100.00',
    '12345678901234567.89',
  ]);
});

test.each([
  ['tinyint', '1', '128'],
  ['int', '1', '-2147483649'],
  ['int', '1', '9007199254740993'],
  ['decimal(3,1)', '1.5', '99.95'],
  ['decimal(3,1)', '1.5', 'NaN'],
  ['timestamp_ntz', '2024-01-01 00:00:00', '2024-01-01T00:00:00+01:00'],
  ['interval day', '1', '1-2'],
])('a value that a %s cannot hold makes its row bad (%s, %s)', async (type, good, bad) => {
  const values = [...Array.from({ length: 3000 }, () => good), bad, good];
  addFile('bad.csv', `n,x\n${values.map((value) => `1,${value}\n`).join('')}`);
  addFile('bad.json', [good, bad].map((x) => JSON.stringify({ x })).join('\n'));
  const schema = { x: type };
  await expect(spark.read.csv('bad.csv', { schema }).count()).rejects.toThrow(/line 3,?002: column "x" holds/);
  expect(await spark.read.csv('bad.csv', { schema, mode: 'permissive' }).filter('x IS NULL').count()).toBe(1);
  await expect(spark.read.json('bad.json', { schema }).count()).rejects.toThrow('line 2: column "x" holds');
});

test('a JSON value of another shape than its type makes its row bad', async () => {
  addFile('shapes.json', '{"m":{"1":[1]}}\n{"m":[1]}\n{"m":{"1":2}}\n{"m":{"a":[]}}\n{"m":{"1":[],"01":[]}}\n');
  const read = spark.read.json('shapes.json', { schema: 'm MAP<INT, ARRAY<TINYINT>>', mode: 'dropmalformed' });
  expect(await textsOf(read)).toEqual([['{1 -> [1]}']]);
});

test('delimited text refuses bytes that are not text', async () => {
  await expect(spark.sql("SELECT X'FF' b").write.csv('bytes.csv')).rejects.toThrow(
    'Column "b" holds bytes that are not text',
  );
});

test('decimals and bytes pass through an RDD and a function', async () => {
  const table = spark.sql("SELECT 19.99 price, X'00FF' bytes");
  const back = table.rdd.map((row) => row).toDF();
  expect(await schemaText(back)).toBe('price double, bytes binary');
  expect(await back.collect()).toEqual([{ price: 19.99, bytes: new Uint8Array([0, 255]) }]);
});

test("a graph takes a file's decimals as ids and weights", async () => {
  await spark.sql('SELECT 1BD src, 2BD dst, 2.50 weight').write.parquet('edges.parquet');
  const { edges } = spark.read.graph('edges.parquet');
  expect(await schemaText(edges)).toBe('src bigint, dst bigint, weight double');
  expect(await edges.collect()).toEqual([{ src: 1, dst: 2, weight: 2.5 }]);
});
