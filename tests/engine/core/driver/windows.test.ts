import { expect, test } from 'vitest';
import { Simulation } from '../../../support/simulation.ts';

const MiB = 2 ** 20;
const [ROWS, PARTITIONS] = [3_000_000, 60];

/** Its 11 MiB are nearly three times the budget. */
const large = ({ spark }) => spark.range(0, ROWS, 1, PARTITIONS);
const simulate = (options = {}) => new Simulation({ memory: 4 * MiB, ...options });
const stagesOf = (simulation) => simulation.log.jobs.at(-1).stages;
const tasksOf = (simulation, name) =>
  stagesOf(simulation)
    .filter((stage) => stage.name === name)
    .flatMap(({ tasks }) => tasks);

test('a source larger than memory is read once, and each stage is one in the log', async () => {
  const simulation = simulate();
  expect(await simulation.run((api) => large(api).where('id % 1000 = 7').count())).toBe(ROWS / 1000);
  expect(stagesOf(simulation)).toMatchObject([
    { name: 'Range', status: 'succeeded', taskCount: PARTITIONS, tasksDone: PARTITIONS, parents: [] },
    { status: 'succeeded', taskCount: PARTITIONS, tasksDone: PARTITIONS, parents: [0] },
  ]);
  expect(simulation.leakedBytes()).toBe(0);
});

test('both sides of a union read each split while it is there', async () => {
  const simulation = simulate();
  const count = await simulation.run((api) => {
    const rows = large(api);
    return rows.where('id % 1000 = 1').union(rows.where('id % 500 = 2')).count();
  });
  expect(count).toBe(ROWS / 1000 + ROWS / 500);
  expect(tasksOf(simulation, 'Range')).toHaveLength(PARTITIONS);
});
