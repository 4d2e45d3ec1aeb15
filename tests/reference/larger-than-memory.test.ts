import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { toOutput } from '../../src/api/outputs/output.ts';
import { responderOf } from '../../src/api/outputs/questions.ts';
import { useSpark } from '../support/spark.ts';

const { spark, F, sc, ALS, Graph, folder, manager, session } = useSpark({ memory: '96m' });
const [ROWS, GROUPS] = [1_600_000, 50_000];
const path = join(folder, 'sales.csv');

const rowOf = (id) => ({
  id,
  shop: (id * 7) % GROUPS,
  cents: (id * 7919) % 1_000_003,
  note: `order-${id}-${'x'.repeat(70)}`,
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

/**
 * A refusal of memory lets go of the splits under way and halves the window, from four to two and then to one. Timing
 * decides whether that happens, but it cannot cost more than this, however long the file is.
 */
const MAX_SPLITS_LET_GO = 4 + 2;

function bytesParsedBy({ stages }) {
  const parsing = stages.filter(({ name }) => name.startsWith('Parse')).flatMap(({ tasks }) => tasks);
  const wasRefused = stages.some(({ tasks }) => tasks.some(({ status }) => status === 'failed'));
  const parsed = parsing.filter(({ status }) => status === 'succeeded');
  const again = parsed.filter((task, i) => parsed.findIndex(({ partition }) => partition === task.partition) < i);
  const excused = wasRefused ? again.slice(0, MAX_SPLITS_LET_GO) : [];
  return sum(parsed.filter((task) => !excused.includes(task)).map(({ bytesRead }) => bytesRead));
}

/** How many times over this test has read the file. */
async function passes() {
  await expect.poll(() => manager.log.jobs.every(({ status }) => status !== 'running')).toBe(true);
  return sum(manager.log.jobs.slice(firstJob).map(bytesParsedBy)) / statSync(path).size;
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
  const rows = await sales().select('cents').summary('count', '25%', '50%', '75%').collect();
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

const SHOPS = `(VALUES (7), (7), (-1), (NULL)) shops(wanted)`;
const EACH = ROWS / GROUPS;

test.each([
  [`${SHOPS} LEFT JOIN sales ON wanted = shop`, 2 * EACH + 2, 2 * EACH],
  [`sales RIGHT JOIN ${SHOPS} ON wanted = shop AND cents > -wanted`, 2 * EACH + 2, 2 * EACH],
  [`${SHOPS} FULL JOIN sales ON wanted = shop`, ROWS + EACH + 2, ROWS + EACH],
  [`range(-3, ${GROUPS}) shops(wanted) LEFT JOIN sales ON wanted = shop`, ROWS + 3, ROWS],
])('the large side streams in %s', async (from, rows, notes) => {
  sales().createOrReplaceTempView('sales');
  const counted = await spark.sql(`SELECT count(*) AS rows, count(note) AS notes FROM ${from}`).first();
  expect(counted).toEqual({ rows, notes });
});

test('a small table is tested against a large subquery', async () => {
  sales().createOrReplaceTempView('sales');
  const notes = spark.createDataFrame([{ text: rowOf(ROWS - 1).note }, { text: 'none' }]);
  notes.createOrReplaceTempView('notes');
  const found = spark.sql('SELECT * FROM notes WHERE text IN (SELECT note FROM sales)');
  expect(await inOnePass(found.collect())).toEqual([{ text: rowOf(ROWS - 1).note }]);
  const others = notes.join(sales().select(F.col('note').alias('text')), 'text', 'anti');
  expect(await others.collect()).toEqual([{ text: 'none' }]);
});

test('jobs that fit only one at a time are not refused for running together', async () => {
  const steps = [1, 2, 3];
  const greatest = (step) =>
    spark.range(0, 2_000_000).selectExpr(`id * ${step} + 0.5D AS x`).coalesce(1).agg(F.max('x').alias('x')).first();
  expect(await Promise.all(steps.map(greatest))).toEqual(steps.map((step) => ({ x: 1_999_999 * step + 0.5 })));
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
  await inOnePass(sales().write.saveAsTable('saved', { mode: 'overwrite' }));
  const last = await spark.table('saved').agg(F.count('*').alias('n'), F.max_by('note', 'id').alias('note')).first();
  expect(last).toEqual({ n: ROWS, note: rowOf(ROWS - 1).note });
});

test('a displayed table is paged, sorted, filtered and summarised', async () => {
  const { rows, count, summary } = responderOf(await sales()[toOutput]());
  const run = (action, read) => session.run(action, read);
  const cells = (id) => Object.values(rowOf(id));
  expect(await rows({ start: 100, count: 1 }, run)).toEqual([cells(100)]);
  expect(await passes()).toBeLessThan(0.2);
  expect(await count({}, run)).toBe(ROWS);
  expect(await rows({ start: 1_300_000, count: 1 }, run)).toEqual([cells(1_300_000)]);
  expect(await passes()).toBeLessThan(1.3);
  const order = { column: 0, descending: true };
  expect(await rows({ start: 5000, count: 1, order }, run)).toEqual([cells(ROWS - 5001)]);
  expect(await summary({ column: 1 }, run)).toMatchObject({ distinct: GROUPS });
  expect(await summary({ column: 3 }, run)).toMatchObject({ nulls: 0, hasTooManyValues: true });
});

test('a displayed sort is filtered, though its key is not shown', async () => {
  const { rows } = responderOf(await sales().orderBy(F.desc('id')).select('note', 'shop')[toOutput]());
  const filter = [{ column: 1, operator: '=', text: '7' }];
  const page = await rows({ start: 1, count: 2, filter }, (action, read) => session.run(action, read));
  expect(page).toEqual([2, 3].map((back) => [rowOf(ROWS - back * GROUPS + 1).note, 7]));
});

test('a graph or a model that cannot fit is refused early, with advice that works', async () => {
  const edges = sales().selectExpr('note AS src', 'note AS dst');
  await expect(Graph.fromEdges(edges).sample(0.01).edges.count()).rejects.toThrow('fromEdges(edges.sample(0.01))');
  expect((await Graph.fromEdges(edges.sample(0.01)).edges.count()) / ROWS).toBeCloseTo(0.01, 2);
  const ratings = spark.range(1e10).selectExpr('id DIV 10 AS user', 'id % 7 AS item', '1 AS rating');
  await expect(ALS.fit(ratings)).rejects.toThrow('sample(0.01, { by: "user" })');
});

test('a full sort is refused before the file has been read', async () => {
  const sorted = sales().orderBy('cents').write.saveAsTable('sorted');
  await expect(sorted).rejects.toThrow(/has to be in memory at once.*limit\(n\)/);
  expect(await passes()).toBeLessThan(0.8);
});
