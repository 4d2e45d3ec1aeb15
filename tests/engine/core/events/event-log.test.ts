import { expect, test } from 'vitest';
import { EventLog } from '../../../../src/engine/core/events/event-log.ts';
import { Simulation } from '../../../support/simulation.ts';
import { failing, iterated, numbers } from '../driver/toy-operators.ts';

const LIMITS = { jobs: 3, tasks: 50, stagesPerJob: 10, iterationsPerJob: 8, deadExecutors: 2 };

function smallLogSimulation() {
  const simulation = new Simulation({ taskMs: () => 10 });
  simulation.log = new EventLog(LIMITS);
  return simulation;
}

test('old supersteps roll up, and no task or millisecond goes missing', async () => {
  const simulation = smallLogSimulation();
  const plan = iterated([numbers([], { partitions: 4, length: 1 })], { rounds: 99, inPlace: false });
  await simulation.run(() => simulation.session.run(plan));
  const [{ stages, rolledUp, work, groups }] = simulation.log.jobs;
  expect(stages).toHaveLength(10);
  expect(rolledUp).toMatchObject({ stages: 90, tasks: 360 });
  expect(work).toMatchObject({ stages: 100, tasksDone: 400 });
  expect(groups.map((group) => group.work.stages)).toEqual([1, 99]);
  expect(Object.values(rolledUp.busyMilliseconds).reduce((a, b) => a + b)).toBeCloseTo(3600);
});

test('the newest jobs and tasks are the ones kept', async () => {
  const simulation = smallLogSimulation();
  for (let length = 1; length <= 6; length++) {
    await simulation.run(() => simulation.session.run(numbers([], { partitions: 20, length })));
  }
  expect(simulation.log.jobs.map(({ id, stages }) => [id, stages.length])).toEqual([
    [4, 0],
    [5, 1],
    [6, 1],
  ]);
});

test('a thinned convergence chart keeps its first and its latest rounds', () => {
  const log = new EventLog(LIMITS);
  log.append([{ type: 'job-started', job: 1, name: 'loop', origin: {}, time: 0 }]);
  for (let iteration = 1; iteration <= 100; iteration++) {
    log.append([{ type: 'iteration-ended', job: 1, name: 'loop', iteration, figures: {}, time: iteration }]);
  }
  const kept = log.jobs[0].iterations.map(({ iteration }) => iteration);
  expect(kept.length).toBeLessThanOrEqual(8);
  expect([kept[0], kept.at(-1)]).toEqual([1, 100]);
});

test('tasks that a failed batch never reached are not shown', async () => {
  const simulation = new Simulation({ executors: 1, taskMs: () => 0.1 });
  await expect(simulation.run(() => simulation.session.run(failing([], { partitions: 9, bad: [3] })))).rejects.toThrow(
    '3',
  );
  expect(simulation.attempts().map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'succeeded', 'failed']);
});

test("a stream's oldest kept job says that earlier ones were dropped, and other jobs stay", () => {
  const log = new EventLog();
  for (let job = 1; job <= 101; job++) {
    log.append([
      { type: 'job-started', job, name: 'batch', origin: job === 1 ? {} : { stream: 7 }, time: job },
      { type: 'job-ended', job, status: 'succeeded', time: job },
    ]);
  }
  expect(log.jobs.slice(0, 2).map(({ id }) => id)).toEqual([1, 42]);
  expect(log.jobs.filter(({ followsDropped }) => followsDropped).map(({ id }) => id)).toEqual([42]);
});
