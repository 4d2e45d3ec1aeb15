import { expect, test } from 'vitest';
import { Simulation } from '../../../support/simulation.ts';

const MiB = 2 ** 20;
const [ROWS, PARTITIONS] = [1_200_000, 60];

/** Its 4.6 MiB are over twice the budget. */
const large = ({ spark }) => spark.range(0, ROWS, 1, PARTITIONS);
const simulate = (options = {}) => new Simulation({ memory: 2 * MiB, ...options });
const stagesOf = (simulation) => simulation.log.jobs.at(-1).stages;
const sourceTasks = (simulation) => stagesOf(simulation).flatMap(({ name, tasks }) => (name === 'Range' ? tasks : []));
const kept = (simulation) => simulation.driver.memoryReport().datasets;

test('a source larger than memory is read once, and each stage is one in the log', async () => {
  const simulation = simulate();
  expect(await simulation.run((api) => large(api).where('id % 1000 = 7').count())).toBe(ROWS / 1000);
  expect(stagesOf(simulation)).toMatchObject([
    { name: 'Range', status: 'succeeded', taskCount: PARTITIONS, tasksDone: PARTITIONS, parents: [] },
    { status: 'succeeded', taskCount: PARTITIONS, tasksDone: PARTITIONS, parents: [0] },
  ]);
  expect(simulation.leakedBytes()).toBe(0);
});

test('no executor waits for the end of a window', async () => {
  const simulation = simulate({ taskMs: ({ partition }) => (partition % 7 === 0 ? 30 : 10) });
  await simulation.run((api) => large(api).where('id < 0').count());
  const busy = simulation.attempts().reduce((total, { start, end }) => total + end - start, 0);
  const { start, end } = simulation.log.jobs.at(-1);
  expect(busy / (2 * (end - start))).toBeGreaterThan(0.95);
});

test('both sides of a union read each split while it is there', async () => {
  const simulation = simulate();
  const count = await simulation.run((api) => {
    const rows = large(api);
    return rows.where('id % 1000 = 1').union(rows.where('id % 500 = 2')).count();
  });
  expect(count).toBe(ROWS / 1000 + ROWS / 500);
  expect(sourceTasks(simulation)).toHaveLength(PARTITIONS);
});

test('a scan leaves other results in memory, and its own first splits for the next', async () => {
  const simulation = simulate({ memory: 3 * MiB });
  const [cached, other] = [simulation.api.spark.range(1, 50_000).cache(), simulation.api.spark.range(2, 50_000)];
  const scan = (api) => large(api).where('id < 0').count();
  await simulation.run(() => Promise.all([cached, other].map((rows) => rows.where('id > 5').count())));
  await simulation.run(scan);
  expect(kept(simulation).filter(({ partitions }) => partitions === 4)).toHaveLength(2);
  await simulation.run(scan);
  const partitions = sourceTasks(simulation).map(({ partition }) => partition);
  expect(Math.min(...partitions)).toBeGreaterThan(5);
});

test('the small result of a long scan outlasts newer results that are cheap to make again', async () => {
  const simulation = simulate();
  const { spark } = simulation.api;
  const few = large(simulation.api).where('id % 1000 = 7').rdd.toDF();
  await simulation.run(() => few.where('id > 5').count());
  for (let start = 1; start <= 10; start++)
    await simulation.run(() => spark.range(start, 100_000).where('id < 0').count());
  expect(await simulation.run(() => few.where('id > 7').count())).toBe(ROWS / 1000 - 1);
  expect(sourceTasks(simulation)).toHaveLength(0);
});

test('a cache of more than fits keeps a part, and not at the cost of another cache', async () => {
  const simulation = simulate({ memory: 3 * MiB });
  const small = simulation.api.spark.range(1, 50_000).cache();
  const rows = large(simulation.api).selectExpr('id + 1 AS next').cache();
  await simulation.run(() => small.where('id > 5').count());
  for (let pass = 0; pass < 2; pass++) expect(await simulation.run(() => rows.where('next <= 9').count())).toBe(9);
  expect(sourceTasks(simulation).length).toBeLessThan(PARTITIONS - 5);
  expect(kept(simulation).filter(({ cached, partitions }) => cached && partitions === 4)).toHaveLength(1);
});

test('a task that is refused memory runs again beside fewer others', async () => {
  const simulation = simulate({ executors: 6, memory: 2.625 * MiB });
  const widened = (api) => large(api).selectExpr('id / 2 AS a', 'id / 3 AS b', 'id / 5 AS c', 'id / 7 AS d').rdd;
  expect(
    await simulation.run((api) =>
      widened(api)
        .mapPartitions(() => [1])
        .count(),
    ),
  ).toBe(PARTITIONS);
  expect(simulation.attempts().some(({ status }) => status === 'failed')).toBe(true);
});

test('jobs that combine partial results give way to each other and to what is read ahead', async () => {
  const simulation = simulate({ executors: 4, memory: 2.5 * MiB });
  const totalOver = ({ spark, F }, groups) => {
    const grouped = spark.range(0, 300_000, 1, 15).groupBy(F.expr(`id % ${groups}`));
    return grouped
      .agg(F.sum('id').alias('ids'), F.avg('id').alias('mean'))
      .agg(F.sum('ids').alias('all'), F.min('mean'));
  };
  const totals = await simulation.run((api) =>
    Promise.all([9001, 9002].map((groups) => totalOver(api, groups).first())),
  );
  expect(totals.map(({ all }) => all)).toEqual([44_999_850_000, 44_999_850_000]);
  expect(simulation.attempts().some(({ status }) => status === 'failed')).toBe(true);
  expect(simulation.leakedBytes()).toBe(0);
});

test.each([1, 2, 3])('the first bad partition is reported, and the rest is not read (seed %i)', async (seed) => {
  const simulation = simulate({ seed, executors: 3 });
  const failing = (api) => large(api).where(`id > 100000 AND CAST(CONCAT('x', id) AS INT) > 0`).count();
  await expect(simulation.run(failing)).rejects.toThrow('x100001');
  expect(sourceTasks(simulation).length).toBeLessThan(PARTITIONS / 3);
  expect(stagesOf(simulation).map(({ status }) => status)).toEqual(['cancelled', 'failed']);
});

test('a sort of more than fits is refused early, and the advice works', async () => {
  const simulation = simulate();
  const sorted = simulation.api.spark.range(0, 20 * ROWS, 1, 20 * PARTITIONS).orderBy('id');
  await expect(simulation.run(() => sorted.collect())).rejects.toThrow(/of its 1,200 partitions.*limit\(n\)/);
  expect(sourceTasks(simulation).length).toBeLessThan(PARTITIONS);
  expect(simulation.leakedBytes()).toBe(0);
  const least = (api) => large(api).orderBy(api.F.desc('id')).limit(2).collect();
  expect(await simulation.run(least)).toEqual([{ id: ROWS - 1 }, { id: ROWS - 2 }]);
});

test('a few rows of each split do not keep its text', async () => {
  const simulation = simulate({ memory: 4 * MiB });
  const rows = await simulation.run(({ spark }) => {
    const named = spark.range(0, 100_000, 1, 40).selectExpr('id', `CONCAT(id, REPEAT('x', 60)) AS name`).cache();
    return named.where('id % 2500 = 1').collect();
  });
  expect(rows.map(({ name }) => name)).toEqual(Array.from({ length: 40 }, (_, i) => 2500 * i + 1 + 'x'.repeat(60)));
});
