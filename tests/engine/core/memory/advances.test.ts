import { expect, test } from 'vitest';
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
