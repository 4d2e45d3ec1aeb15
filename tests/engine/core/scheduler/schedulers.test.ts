import { describe, expect, test } from 'vitest';
import { tasksToSendAhead } from '../../../../src/engine/core/scheduler/priority.ts';
import { Simulation } from '../../../support/simulation.ts';
import { iterated, numbers } from '../driver/toy-operators.ts';

/** Simulated time for 20 supersteps of equal tasks, after a first job from which speeds can be learnt. */
async function simulatedTime({ tasks, taskMs = 50, ...cluster }) {
  const simulation = new Simulation({ executors: 4, taskMs: () => taskMs, ...cluster });
  const source = numbers([], { partitions: tasks, length: 4 });
  await simulation.run(() => simulation.session.run(source));
  await simulation.run(() => simulation.session.run(iterated([source], { rounds: 20, inPlace: false })));
  const { start, end } = simulation.log.jobs.at(-1);
  return { time: end - start, simulation };
}

async function timeUnderBoth(setting) {
  const priority = await simulatedTime({ ...setting, scheduler: 'priority' });
  const roundRobin = await simulatedTime({ ...setting, scheduler: 'round-robin' });
  return priority.time / roundRobin.time;
}

describe('priority against round-robin, on a fake clock', () => {
  test('with one of four executors four times slower and a task for each, it takes two task times, not four', async () => {
    expect(await timeUnderBoth({ tasks: 4, slowdown: [1, 1, 1, 4] })).toBeCloseTo(0.5, 1);
  });

  const settings = [[], [1, 1, 1, 4], [1, 1.5, 2, 3]].flatMap((slowdown) =>
    [1, 3, 4, 8, 16, 64].flatMap((tasks) => [1, 50].map((taskMs) => ({ slowdown, tasks, taskMs }))),
  );
  test.each(settings)('it is no slower with $tasks tasks of $taskMs ms and slowdowns $slowdown', async (setting) => {
    expect(await timeUnderBoth(setting)).toBeLessThan(1.03);
  });
});

test.each(['priority', 'round-robin'])('%s runs tasks where their blocks are', async (scheduler) => {
  const { simulation } = await simulatedTime({ tasks: 8, scheduler });
  const [made, used] = simulation.log.jobs.map((job) => job.stages.at(-1).tasks);
  const owners = new Map(made.map(({ partition, executor }) => [partition, executor]));
  expect(used.filter(({ partition, executor }) => owners.get(partition) !== executor)).toEqual([]);
});

test('speeds are learnt from tasks alone, when probes show no difference', async () => {
  const simulation = new Simulation({ executors: 2, taskMs: () => 50 });
  simulation.executors.get(2).slowdown = 4;
  await simulation.run(() =>
    simulation.session.run(iterated([numbers([], { partitions: 2, length: 4 })], { rounds: 20, inPlace: false })),
  );
  const { stages } = simulation.log.jobs[0];
  expect(stages[0].tasks.map(({ executor }) => executor).sort((a, b) => a - b)).toEqual([1, 2]);
  expect(stages.at(-1).tasks.map(({ executor }) => executor)).toEqual([1, 1]);
});

test('small tasks of an iterative stage reach each executor in one message', async () => {
  const { simulation } = await simulatedTime({ tasks: 16, taskMs: 0.5 });
  const before = simulation.messages;
  const source = numbers([], { partitions: 16, length: 4 });
  await simulation.run(() => simulation.session.run(iterated([source], { rounds: 100, inPlace: false })));
  expect((simulation.messages - before) / 100).toBeLessThan(4.5);
});

describe('a busy executor is sent ahead', () => {
  const waiting = Array.from({ length: 10 }, (_, partition) => ({ partition, weight: 1 }));
  const countFor = (executor) =>
    tasksToSendAhead(waiting, { speed: 1, runningWeight: 1, others: 1, batchWeight: 100, ...executor }).length;

  test('as many tasks as leave the others as much, within one message', () => {
    expect(countFor({})).toBe(4);
    expect(countFor({ others: 0 })).toBe(10);
    expect(countFor({ batchWeight: 0 })).toBe(1);
  });

  test('nothing if it is slow, or in a task as long as the rest', () => {
    expect(countFor({ speed: 0.5 })).toBe(0);
    expect(countFor({ runningWeight: 9 })).toBe(0);
  });
});
