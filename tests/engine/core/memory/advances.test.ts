import { expect, test } from 'vitest';
import { defineOperator } from '../../../../src/engine/core/driver/operator.ts';
import { defineTask } from '../../../../src/engine/core/executor/task.ts';
import { Simulation } from '../../../support/simulation.ts';

const MiB = 2 ** 20;
const PARTITIONS = 16;

/** Each partition takes 400 kB, which is more than an executor keeps between batches. */
const countLast = ({ spark }) =>
  spark
    .range(0, 100_000 * PARTITIONS, 1, PARTITIONS)
    .where('id >= 1599990')
    .count();

test('executors stop asking for memory once they have run a task of the kind', async () => {
  const simulation = new Simulation({ memory: 64 * MiB, taskMs: () => 20 });
  expect(await simulation.run(countLast)).toBe(10);
  expect(simulation.memoryRequests).toBeLessThan(PARTITIONS);
  expect(simulation.leakedBytes()).toBe(0);
  simulation.driver.dropKeptResults({ cached: false });
  simulation.memoryRequests = 0;
  await simulation.run(countLast);
  expect(simulation.memoryRequests).toBe(0);
});

const useScratch = defineTask(
  'advances.scratch',
  (task, _shared: unknown, bytes: number) => task.allocate('u8', bytes).length,
);

const scratchOf = defineOperator('advances.scratchOf', (job, _inputs: [], sizes: number[]) =>
  job.dataset({ name: 'Use scratch', task: useScratch, shared: undefined, partitions: sizes }),
);

const runWithScratch = (simulation: Simulation, sizes: number[]) =>
  simulation.run(() => simulation.session.run(scratchOf([], sizes)));

test.each([1, 2])('no task is refused for the advances of other tasks (%i executors)', async (executors) => {
  const simulation = new Simulation({ executors, memory: 64 * MiB, taskMs: () => 20 });
  const sizes = [1, 1, 1, 63.25, 1, 1, 1, 1].map((size) => size * MiB);
  expect(await runWithScratch(simulation, sizes)).toEqual(sizes);
  expect(simulation.leakedBytes()).toBe(0);
});

test('an order that cannot be sent gives its advance back', async () => {
  const simulation = new Simulation({ executors: 1, memory: 64 * MiB });
  await runWithScratch(simulation, [MiB]);
  const { usedBytes } = simulation.driver.memoryReport();
  const unsendable = defineOperator('advances.unsendable', (job, _inputs: [], _options: undefined) =>
    job.procedure(
      'Send a function',
      (procedure) => procedure.stage({ name: 'Use scratch', task: useScratch, shared: () => {}, partitions: [MiB] }),
      null,
    ),
  );
  await expect(simulation.run(() => simulation.session.run(unsendable([], undefined)))).rejects.toThrow('cloned');
  expect(simulation.driver.memoryReport().usedBytes).toBe(usedBytes);
});

test('the advances of orders that are stopped, or whose executor is lost, come back', async () => {
  for (const interrupt of [({ driver }) => driver.cancel(), (simulation) => simulation.kill(1)]) {
    const simulation = new Simulation({ memory: 64 * MiB, taskMs: () => 20 });
    simulation.after(50, () => interrupt(simulation));
    await runWithScratch(simulation, Array(PARTITIONS).fill(MiB)).catch(() => {});
    expect(simulation.attempts().some(({ status }) => status !== 'succeeded')).toBe(true);
    simulation.driver.dropKeptResults({ cached: true });
    expect(simulation.driver.memoryReport().usedBytes).toBeLessThan(0.6 * MiB);
  }
});
