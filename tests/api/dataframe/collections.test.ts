import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, F } = useSpark();

const rows = spark.sql("SELECT * FROM VALUES (10, array(1, 2, 3), map('a', 1, 'b', 2)) t(x1, xs, m)");
const valueOf = async (column) => (await rows.select(column.as('value')).first()).value;

test('an arrow function builds a lambda, which sees columns and the parameters around it', async () => {
  const nested = F.transform('xs', (x, i) => F.filter('xs', (y) => y.plus(i).lt(x.plus(F.col('x1')).minus(8))));
  expect(await valueOf(nested)).toEqual([
    [1, 2],
    [1, 2],
    [1, 2],
  ]);
  expect(await valueOf(F.aggregate('xs', 1, (product, x) => product.multiply(x).cast('int'), F.negative))).toBe(-6);
  expect(await valueOf(F.array_sort('xs', (a, b) => b.minus(a)))).toEqual([3, 2, 1]);
  expect(await valueOf(F.map_zip_with('m', 'm', (key, a, b) => F.concat(key, a.plus(b))))).toEqual({
    a: 'a2',
    b: 'b4',
  });
});

test("a lambda may call the user's function, if its type is stated", async () => {
  const stars = (count) => '*'.repeat(count);
  expect(await valueOf(F.transform('xs', (x) => F.udf(stars, 'string')(x)))).toEqual(['*', '**', '***']);
  await expect(valueOf(F.transform('xs', (x) => F.udf(stars)(x)))).rejects.toThrow('cannot be inferred');
});

test('a lambda that treats columns as values is refused', async () => {
  expect(() => F.transform('xs', (x) => x + 1)).toThrow("JavaScript's operators do not work");
  expect(() => F.filter('xs', (x) => x !== null)).toThrow('must return one, but it returned true');
  expect(() => F.filter('xs', 'x > 1')).toThrow('A function such as');
  await expect(valueOf(F.array_sort('xs', (a, b) => F.nullif(a.minus(b), a.minus(b))))).rejects.toThrow('gave null');
  let escaped;
  F.transform('xs', (x) => (escaped = x));
  await expect(valueOf(escaped)).rejects.toThrow('outside its lambda');
});

test('the percentiles of WITHIN GROUP take their column first', async () => {
  const found = spark
    .range(4)
    .agg(F.percentile_cont('id', 0.5).as('between'), F.percentile_disc('id', [0.5, 1]).as('at'));
  expect(await found.first()).toEqual({ between: 1.5, at: [1, 3] });
});

test.each([
  ['bigint', '9007199254740993, -1', ['9007199254740993', '-1']],
  ['decimal(30,20)', '0.10000000000000000001, 0.1, 100', ['0.10000000000000000001', '0.1', '100']],
  ['double', "'NaN', '-Infinity', '1e21'", ['NaN', '-Infinity', '1e+21']],
  ['boolean', 'true, false', ['true', 'false']],
  ['string', "'__proto__', '01', '1'", ['__proto__', '01', '1']],
  ['binary', "X'FF', X'FE', X''", ['ff', 'fe', '']],
  ['date', "'2024-02-29'", ['2024-02-29']],
  [
    'timestamp',
    "'1969-12-31 23:59:59.999001', '1969-12-31 23:59:59.999'",
    ['1969-12-31T23:59:59.999001Z', '1969-12-31T23:59:59.999Z'],
  ],
  ['array<double>', "array(double('NaN')), array(NULL), array(1.5D)", ['["NaN"]', '[null]', '[1.5]']],
  ['struct<a:date,b:string>', "(DATE'2020-01-01', '1')", ['{"a":"2020-01-01","b":"1"}']],
])('keys of type %s reach JavaScript apart, and come back unchanged', async (type, keys, texts) => {
  const maps = spark.sql(
    `SELECT map_from_entries(transform(CAST(array(${keys}) AS array<${type}>), (k, i) -> (k, i))) m`,
  );
  const copied = maps.withColumn('copy', F.udf((map) => map, `map<${type},int>`)('m'));
  const { m, same } = await copied
    .selectExpr('m', 'array_sort(map_entries(m)) = array_sort(map_entries(copy)) same')
    .first();
  expect(m).toEqual(Object.fromEntries(texts.map((text, i) => [text, i])));
  expect(same).toBe(true);
});

test('a map from JavaScript cannot have a null key, or one key twice', async () => {
  const mapOf = (make) => valueOf(F.udf(make, 'map<int,int>')('x1'));
  await expect(mapOf(() => ({ 1: 1, '01': 2 }))).rejects.toThrow('the int key 1 twice');
  await expect(mapOf(() => new Map([[null, 1]]))).rejects.toThrow('cannot be null');
  await expect(mapOf(() => ({ one: 1 }))).rejects.toThrow('cannot hold');
});

test('a histogram counts every row of every partition', async () => {
  const { bins } = await spark
    .range(0, 1000)
    .repartition(4)
    .agg(F.histogram_numeric(F.col('id').cast('double'), 5).as('bins'))
    .first();
  expect(bins).toHaveLength(5);
  expect(bins.reduce((total, { y }) => total + y, 0)).toBe(1000);
  expect(bins.reduce((total, { x, y }) => total + x * y, 0)).toBeCloseTo(499_500);
});

test('random texts and numbers have their forms, and only UUIDs differ when a DataFrame is defined again', async () => {
  const draw = () =>
    spark
      .range(0, 600, 1, 3)
      .select(F.uuid().as('id'), F.randstr(3, 1).as('text'), F.uniform(2, 5, 1).as('n'))
      .collect();
  const [first, second] = [await draw(), await draw()];
  const ids = [...first, ...second].map(({ id }) => id);
  expect(new Set(ids).size).toBe(1200);
  expect(ids.filter((id) => !/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(id))).toEqual([]);
  expect(new Set(first.map(({ text }) => text).join('')).size).toBe(62);
  expect(new Set(first.map(({ n }) => n))).toEqual(new Set([2, 3, 4]));
  expect(second.map(({ text, n }) => [text, n])).toEqual(first.map(({ text, n }) => [text, n]));
});

test('product skips nulls, across partitions', async () => {
  const products = spark
    .range(1, 8, 1, 3)
    .selectExpr('product(nullif(id, 3)) AS some', 'product(nullif(id, id)) AS none');
  expect(await products.first()).toEqual({ some: 1680, none: null });
});
