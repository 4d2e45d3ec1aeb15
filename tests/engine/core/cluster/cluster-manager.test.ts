import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { closedGate } from '../../../support/mid-run.ts';
import { startSpark, useSpark } from '../../../support/spark.ts';

const { sc, spark, manager } = useSpark();
afterEach(() => spark.configure({ mode: 'client', executors: 2, slowdown: [] }));

const aliveIds = async () => (await spark.cluster.executors()).filter(({ alive }) => alive).map(({ id }) => id);
const attemptsOfLastJob = async () => (await spark.jobs()).at(-1).stages.flatMap((stage) => stage.tasks);

/** The executor of a task that is running now, in a stage whose name matches. */
function executorRunning(stageName) {
  return vi.waitFor(
    async () => {
      const stage = (await spark.jobs()).at(-1).stages.find(({ name }) => stageName.test(name));
      return stage.tasks.findLast(({ status }) => status === 'running').executor;
    },
    { interval: 5, timeout: 20_000 },
  );
}

describe.each(['client', 'cluster', 'local'])('in %s mode', (mode) => {
  test('an executor dies during the second of two repartitions, and no row is lost or doubled', async () => {
    await spark.configure({ mode });
    const gate = closedGate();
    const job = sc.range(10_000).repartition(5).mapPartitions(gate.pass).repartition(4).collect();
    const reader = await executorRunning(/mapPartitions/);
    const [{ executor: writer }] = await attemptsOfLastJob();
    for (const victim of new Set([writer, reader])) await spark.cluster.kill(victim);
    gate.open();
    expect((await job).sort((a, b) => a - b)).toEqual(Array.from({ length: 10_000 }, (_, i) => i));
    expect((await spark.cluster.executors()).find(({ id }) => id === writer).blocksLost).toBeGreaterThan(0);
    expect(await aliveIds()).toHaveLength(2);
    await spark.cluster.dropKeptResults();
  });

  test('a task that never ends is stopped, and the next job runs', async () => {
    await spark.configure({ mode });
    const endless = sc.range(4).map(() => {
      for (;;);
    });
    const failure = endless.count().catch((error) => error);
    await executorRunning(/map/);
    await manager.cancel();
    expect((await failure).name).toBe('CancelledError');
    expect(await sc.range(4).count()).toBe(4);
  });
});

test('executors are added and removed while a job runs', async () => {
  const gate = closedGate();
  const job = sc.range(0, 800, 1, 8).mapPartitions(gate.pass).sum();
  await executorRunning(/mapPartitions/);
  await spark.configure({ executors: 3 });
  await spark.configure({ executors: 1 });
  gate.open();
  expect(await job).toBe(319_600);
  expect(await aliveIds()).toHaveLength(1);
});

test('a task that ends its own thread is tried four times, on replacements', async () => {
  const job = sc.parallelize([1], 1).map(() => process.exit(1));
  await expect(job.count()).rejects.toThrow('lost its executor 4 times');
  const attempts = await attemptsOfLastJob();
  expect(attempts.map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4]);
  expect(new Set(attempts.map(({ executor }) => executor)).size).toBe(4);
});

test('a change of mode ends a running job with a message, and keeps what was defined', async () => {
  const cached = sc.range(10).cache();
  const failure = cached
    .mapPartitions(closedGate().pass)
    .count()
    .catch((error) => error);
  await executorRunning(/mapPartitions/);
  await spark.configure({ mode: 'cluster' });
  expect((await failure).message).toMatch(/the mode was changed/);
  expect(await cached.sum()).toBe(45);
});

test('a slowed executor is labelled so', async () => {
  await spark.configure({ slowdown: [1, 4] });
  const slowdowns = (await spark.cluster.executors()).filter(({ alive }) => alive).map(({ slowdown }) => slowdown);
  expect(slowdowns.sort((a, b) => a - b)).toEqual([1, 4]);
});

test('bad settings and unknown executors are named', async () => {
  await expect(spark.configure({ executor: 2 })).rejects.toThrow('Did you mean "executors"?');
  await expect(spark.configure({ memory: '9g' })).rejects.toThrow(`from '4m' to '4g'`);
  await expect(spark.cluster.kill(9999)).rejects.toThrow('no running executor 9999');
});

test('after spark.stop() the next action starts new executors', async () => {
  const before = await aliveIds();
  await spark.stop();
  expect(manager.log.executors.filter(({ alive }) => alive)).toEqual([]);
  expect(await sc.range(3).count()).toBe(3);
  expect(Math.min(...(await aliveIds()))).toBeGreaterThan(Math.max(...before));
});

test.each([
  ['succeeded', 'the application finished'],
  ['failed', 'the application failed'],
])('a shutdown that %s ends every executor and takes no more jobs', async (outcome, cause) => {
  const own = startSpark();
  onTestFinished(() => own.stop());
  await own.sc.range(3).count();
  await own.manager.shutDown(outcome);
  expect(own.manager.log.executors).toMatchObject([
    { alive: false, cause },
    { alive: false, cause },
  ]);
  await expect(own.sc.range(3).count()).rejects.toThrow(cause);
});

test('when the driver dies, its job fails, its executors end, and the next job gets a new cluster', async () => {
  const spawn = vi.spyOn(manager.host, 'spawn');
  onTestFinished(() => spawn.mockRestore());
  await spark.configure({ mode: 'cluster' });
  const [driver, ...executors] = spawn.mock.settledResults.map(({ value }) => value);
  const numbers = sc.range(0, 40, 1, 40).cache();
  const failure = numbers
    .mapPartitions(closedGate().pass)
    .count()
    .catch((error) => error);
  await executorRunning(/mapPartitions/);
  driver.terminate();
  expect((await failure).message).toMatch(/driver was lost/);
  expect(await Promise.all(executors.map(({ gone }) => gone))).toHaveLength(2);
  expect(await numbers.sum()).toBe(780);
  expect((await spark.jobs()).slice(-2).map(({ status }) => status)).toEqual(['cancelled', 'succeeded']);
});
