import { expect, test } from 'vitest';
import { convergenceOf } from '../../../../src/ui/monitor/model/convergence.ts';
import { liveExecutors } from '../../../../src/ui/monitor/model/executors.ts';
import { shuffleWritten } from '../../../../src/ui/monitor/model/runs.ts';
import { dependenciesOf, layOutStages } from '../../../../src/ui/monitor/model/stage-graph.ts';
import { useSpark } from '../../../support/spark.ts';

const { spark, sc, manager } = useSpark();
const { log } = manager;
const lastJob = async () => (await spark.jobs()).at(-1);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

test('a join is a fork of two shuffles, which a second action skips', async () => {
  const joined = sc
    .range(1000)
    .map((n) => [n, n])
    .join(sc.range(10).map((n) => [n, -n]));
  await joined.count();
  const job = await lastJob();
  const [left, right, join] = job.groups;
  expect(
    dependenciesOf(job.groups)
      .map(({ from, to }) => [from, to])
      .sort(([a], [b]) => a - b),
  ).toEqual([
    [left.id, join.id],
    [right.id, join.id],
  ]);
  const written = [left, right].map((group) => shuffleWritten(job, group));
  expect(Math.max(...written)).toBeGreaterThan(10 * Math.min(...written));
  expect(join.work.shuffleRead).toBe(sum(written));
  expect(shuffleWritten(job, join)).toBeUndefined();

  await joined.keys().collect();
  const { groups } = await lastJob();
  expect(groups.map(({ status }) => status)).toEqual(['skipped', 'skipped', 'succeeded']);
  expect(dependenciesOf(groups)).toHaveLength(2);
});

test('reading a cached partition is no shuffle', async () => {
  const cached = sc
    .range(100)
    .map((n) => -n)
    .cache();
  await cached.count();
  expect((await lastJob()).work).toMatchObject({ stages: 2, shuffleRead: 0 });
  cached.unpersist();
});

test('the rounds of PageRank roll up into one loop that follows from the file, with a falling residual', async () => {
  await spark.read.graph('samples/flights/routes.csv').pageRank({ maxIter: 12 }).vertices.count();
  const job = (await spark.jobs()).findLast(({ iterations }) => iterations.length > 0);
  const repeated = job.groups.filter(({ work }) => work.stages === 12);
  const { nodes, loops, edges } = layOutStages(job.groups);
  const ancestorsOf = (id) => edges.filter(({ to }) => to === id).flatMap(({ from }) => [from, ...ancestorsOf(from)]);
  const names = ancestorsOf(repeated.at(-1).id).map((id) => job.groups.find((group) => group.id === id).name);
  expect(names).toEqual(expect.arrayContaining(['PageRank: start', expect.stringContaining('routes.csv')]));
  expect(job.groups.filter(({ inputs }) => inputs.length === 0)).toMatchObject([
    { name: expect.stringMatching(/^Open/) },
  ]);
  for (const { from, to } of edges) expect(nodes.get(from).top).toBeLessThan(nodes.get(to).top);
  expect(loops.has(repeated[0].procedure.id)).toBe(true);

  const [{ rounds, figures }] = convergenceOf(job);
  expect([rounds, figures[0].title, figures[0].points.length]).toEqual([12, 'Residual', 12]);
  // Each round shrinks it by the damping factor at least.
  expect(figures[0].points[11][1]).toBeLessThan(figures[0].points[0][1] * 0.85 ** 11);
});

test('the stages that only some rounds of a converged PageRank have are drawn in the same loop', async () => {
  await spark.read.graph('samples/flights/routes.csv').pageRank().vertices.count();
  const job = (await spark.jobs()).findLast(({ iterations }) => iterations.length > 0);
  const { nodes, loops, edges } = layOutStages(job.groups);
  const [update, jump] = ['update', 'jump ahead'].map((step) =>
    job.groups.find(({ name }) => name === `PageRank: ${step}`),
  );
  expect(jump.procedure.id).toBe(update.procedure.id);
  expect(loops.has(update.procedure.id)).toBe(true);
  for (const { from, to } of edges) expect(nodes.get(from).top).toBeLessThan(nodes.get(to).top);
  expect(convergenceOf(job)).toMatchObject([{ rounds: update.work.stages }]);
});

test("the log's blocks agree with the driver's own accounting through pins, a loss and evictions", async () => {
  async function datasets() {
    const report = await spark.cluster.memory();
    await manager.flushEvents();
    const logged = [...log.memory.datasets.values()].map(({ name, keeping, holdings }) => ({
      name,
      cached: keeping === 'pinned',
      partitions: sum(holdings.map(({ blocks }) => blocks)),
      bytes: sum(holdings.map(({ bytes }) => bytes)),
    }));
    expect(logged).toEqual(expect.arrayContaining(report.datasets));
    expect(logged).toHaveLength(report.datasets.length);
    expect(sum(log.memory.holdings.map(({ bytes }) => bytes))).toBe(sum(logged.map(({ bytes }) => bytes)));
    return logged;
  }
  const pinned = sc
    .parallelize([...Array(800).keys()], 8)
    .map((n) => `${n}`)
    .cache();
  await pinned.count();
  expect((await datasets()).filter(({ cached }) => cached)).toMatchObject([{ partitions: 8 }]);

  const [victim] = liveExecutors(log, 'priority').sort((a, b) => b.blocks - a.blocks);
  await spark.cluster.kill(victim.id);
  await datasets();
  expect(sum(log.memory.drops.map(({ cause, blocks }) => (cause === 'lost' ? blocks : 0)))).toBe(victim.blocks);
  expect(liveExecutors(log, 'priority').map(({ speed }) => speed)).toContain(1);

  pinned.unpersist();
  expect((await datasets()).filter(({ cached }) => cached)).toEqual([]);

  await spark.range(1_000_000).count();
  await spark.range(1_000_000).groupBy().sum('id').collect();
  const before = sum((await datasets()).map(({ partitions }) => partitions));
  await spark.configure({ memory: '4m' });
  const after = sum((await datasets()).map(({ partitions }) => partitions));
  expect(after).toBeLessThan(before);
  expect(log.memory.blocksEvicted).toBe(before - after);
});
