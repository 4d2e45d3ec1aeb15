import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { toOutput } from '../../src/api/outputs/output.ts';
import { responderOf } from '../../src/api/outputs/questions.ts';
import { useSpark } from '../support/spark.ts';

const { spark, F, sc, folder, manager, session } = useSpark({ memory: '96m' });
const [ROWS, GROUPS] = [2_500_000, 50_000];
const path = join(folder, 'sales.csv');

const rowOf = (id) => ({
  id,
  shop: (id * 7) % GROUPS,
  cents: (id * 7919) % 1_000_003,
  note: `order-${id}-${'x'.repeat(40)}`,
});
function* allRows() {
  for (let id = 0; id < ROWS; id++) yield rowOf(id);
}
const centsOf = () => Float64Array.from(allRows(), ({ cents }) => cents);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

beforeAll(() => {
  appendFileSync(path, 'id,shop,cents,note\n');
  for (let start = 0; start < ROWS; start += 100_000) {
    const lines = Array.from({ length: 100_000 }, (_, i) => `${Object.values(rowOf(start + i)).join()}\n`);
    appendFileSync(path, lines.join(''));
  }
});

const sales = () => spark.read.csv('sales.csv');

let firstJob;
beforeEach(async () => {
  await session.engine.driver.dropKeptResults({ cached: true });
  firstJob = manager.log.jobs.length;
});

/** How many times over this test has read the file. */
async function passes() {
  await expect.poll(() => manager.log.jobs.every(({ status }) => status !== 'running')).toBe(true);
  const stages = manager.log.jobs.slice(firstJob).flatMap((job) => job.stages);
  const tasks = stages.filter(({ name }) => name.startsWith('Parse')).flatMap((stage) => stage.tasks);
  return sum(tasks.map(({ bytesRead = 0 }) => bytesRead)) / statSync(path).size;
}

async function inOnePass(action) {
  const value = await action;
  expect(await passes()).toBeLessThan(1.15);
  return value;
}

test('the first rows come from the start of the file', async () => {
  expect(await sales().take(2)).toEqual([rowOf(0), rowOf(1)]);
  expect(await sales().where('id > 5').isEmpty()).toBe(false);
  expect(await sales().rdd.first()).toEqual(rowOf(0));
  expect(await sales()[toOutput]()).toMatchObject({ totalRows: 100, isUncounted: true });
  expect(await passes()).toBeLessThan(0.2);
});

test('a selective filter is collected, with its text', async () => {
  const found = await inOnePass(sales().where('id % 100000 = 3').collect());
  expect(found).toEqual(Array.from({ length: ROWS / 100_000 }, (_, i) => rowOf(i * 100_000 + 3)));
});

test('groups that are in every split are aggregated', async () => {
  const expected = Array.from({ length: GROUPS }, (_, shop) => ({ shop, total: 0, note: '' }));
  for (const { shop, cents, note } of allRows()) {
    expected[shop].total += cents;
    if (note > expected[shop].note) expected[shop].note = note;
  }
  const grouped = sales().groupBy('shop').agg(F.sum('cents').alias('total'), F.max('note').alias('note'));
  expect(await inOnePass(grouped.orderBy('shop').collect())).toEqual(expected);
});

test('a displayed aggregate is counted from its shuffle', async () => {
  const shown = await inOnePass(sales().groupBy('shop').agg(F.max('note'))[toOutput]());
  expect(shown.totalRows).toBe(GROUPS);
});

test('distinct values are counted', async () => {
  expect(await inOnePass(sales().select('shop').distinct().count())).toBe(GROUPS);
});

test('the top rows are found', async () => {
  const top = await inOnePass(sales().orderBy(F.desc('cents')).limit(20_000).collect());
  expect(top.map(({ cents }) => cents)).toEqual([...centsOf().sort().reverse().subarray(0, 20_000)]);
});

test('summary is exact', async () => {
  const cents = centsOf().sort();
  const rows = await sales().summary('count', '25%', '50%', '75%').collect();
  const quartiles = [1, 2, 3].map((quarter) => cents[(quarter * ROWS) / 4 - 1]);
  expect(rows.map((row) => Number(row.cents))).toEqual([ROWS, ...quartiles]);
  expect(await passes()).toBeLessThan(2.15);
});

test('a sample is collected, and a split is complete', async () => {
  const sample = await inOnePass(sales().sample(0.01, { seed: 1 }).collect());
  expect(sample.length / ROWS).toBeCloseTo(0.01, 3);
  expect(sample).toEqual(sample.map(({ id }) => rowOf(id)));
  const parts = sales().randomSplit([0.8, 0.2], 1);
  expect(sum(await Promise.all(parts.map((part) => part.count())))).toBe(ROWS);
});

test.each(['left', 'right'])('a small table on the %s is joined', async (side) => {
  const shops = spark.createDataFrame([{ shop: 7, name: 'seven' }]);
  const joined = side === 'left' ? shops.join(sales(), 'shop') : sales().join(shops, 'shop');
  expect(await inOnePass(joined.collect())).toHaveLength(ROWS / GROUPS);
});

test('a subquery over as large a source is broadcast if it turns out small', async () => {
  const query = `SELECT count(*) AS n FROM range(40000000)
    WHERE id IN (SELECT id + 1 FROM range(40000000) WHERE id % 1000 = 0)`;
  expect(await spark.sql(query).first()).toEqual({ n: 40_000 });
});

test('reduceByKey combines as it goes', async () => {
  const keys = 150_000;
  const pairs = sc.range(0, 9_000_000, 1, 60).map((n) => [n % 150_000, n]);
  const totals = await pairs.reduceByKey((a, b) => a + b).collect();
  expect(totals).toHaveLength(keys);
  expect(totals.filter(([key, total]) => total !== 60 * key + (keys * 59 * 60) / 2)).toEqual([]);
  await expect.poll(() => manager.log.jobs.at(-1).stages.map(({ name }) => name)).toContain('Combine partial results');
});

test('a table is saved and read back', async () => {
  await inOnePass(sales().write.saveAsTable('sales', { mode: 'overwrite' }));
  const last = await spark.table('sales').agg(F.count('*').alias('n'), F.max_by('note', 'id').alias('note')).first();
  expect(last).toEqual({ n: ROWS, note: rowOf(ROWS - 1).note });
});

test('a displayed table is paged, sorted, filtered and summarised', async () => {
  const { rows, count, summary } = responderOf(await sales()[toOutput]());
  const run = (action, read) => session.run(action, read);
  const cells = (id) => Object.values(rowOf(id));
  expect(await rows({ start: 100, count: 1 }, run)).toEqual([cells(100)]);
  expect(await passes()).toBeLessThan(0.2);
  expect(await count({}, run)).toBe(ROWS);
  expect(await rows({ start: 2_000_000, count: 1 }, run)).toEqual([cells(2_000_000)]);
  expect(await passes()).toBeLessThan(1.3);
  const order = { column: 0, descending: true };
  expect(await rows({ start: 5000, count: 1, order }, run)).toEqual([cells(ROWS - 5001)]);
  expect(await summary({ column: 1 }, run)).toMatchObject({ distinct: GROUPS });
  expect(await summary({ column: 3 }, run)).toMatchObject({ nulls: 0, hasTooManyValues: true });
});

test('a full sort is refused before the file has been read', async () => {
  const sorted = sales().orderBy('cents').write.saveAsTable('sorted');
  await expect(sorted).rejects.toThrow(/has to be in memory at once.*limit\(n\)/);
  expect(await passes()).toBeLessThan(0.8);
});
