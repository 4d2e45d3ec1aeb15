import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventLog } from '../../../../src/engine/core/events/event-log.ts';
import { taskTimesOf } from '../../../../src/ui/monitor/model/task-times.ts';
import { panned, ticksOf, zoomed } from '../../../../src/ui/monitor/model/time-window.ts';
import { barAt, buildTimeline, strokesOf, withoutIdleLanes } from '../../../../src/ui/monitor/model/timeline.ts';
import { numbers } from '../../../engine/core/driver/toy-operators.ts';
import { Simulation } from '../../../support/simulation.ts';

const stage = { job: 1, stage: 2 };
const ended = (partition, status, start, end) => ({ partition, status, start, end, rows: 0, bytesWritten: 0 });

/** Executor 1 dies with a task, which the slowed executor 2 runs again. */
function logWithLoss() {
  const log = new EventLog();
  log.append([
    { time: 0, type: 'executor-added', executor: 1 },
    { time: 0, type: 'executor-added', executor: 2 },
    { time: 0, type: 'executor-slowed', executor: 2, slowdown: 4 },
    { time: 100, type: 'job-started', job: 1, name: 'count', origin: {} },
    { time: 100, type: 'stage-skipped', job: 1, stage: 1, name: 'Read', taskCount: 4, parents: [] },
    { time: 100, type: 'stage-started', ...stage, name: 'Count', taskCount: 1, parents: [1], shuffles: [] },
    { time: 101, type: 'tasks-launched', ...stage, executor: 1, tasks: [{ partition: 0, attempt: 1 }] },
    { time: 110, type: 'tasks-ended', ...stage, executor: 1, tasks: [ended(0, 'lost', 101, 110)] },
    { time: 110, type: 'executor-lost', executor: 1, cause: 'it was killed', blocksLost: 0 },
    { time: 111, type: 'tasks-launched', ...stage, executor: 2, tasks: [{ partition: 0, attempt: 2 }] },
  ]);
  return log;
}

/** The log of one stage whose tasks take these times. */
async function logOfTasks(times: number[], executors: number) {
  let next = 0;
  const simulation = new Simulation({ executors, taskMs: () => times[next++] });
  await simulation.run(() => simulation.session.run(numbers([], { partitions: times.length, length: 1 })));
  return simulation.log;
}

test('a running task reaches up to now', () => {
  const { jobs, executors } = logWithLoss();
  const { lanes, milliseconds } = buildTimeline(jobs, executors, 125);
  expect(milliseconds).toBe(25);
  expect(lanes[1].bars).toMatchObject([{ from: 11, to: 25 }]);
  expect(barAt(lanes[1], 9, 3)).toBe(lanes[1].bars[0]);
  expect(barAt(lanes[1], 7, 3)).toBeUndefined();
});

test('a finished timeline shows its losses, retries and slowdowns, whatever the cluster does later', () => {
  const log = logWithLoss();
  log.append([
    { time: 130, type: 'tasks-ended', ...stage, executor: 2, tasks: [ended(0, 'succeeded', 112, 130)] },
    { time: 130, type: 'stage-ended', ...stage, status: 'succeeded' },
    { time: 131, type: 'job-ended', job: 1, status: 'succeeded' },
    { time: 200, type: 'executor-slowed', executor: 2, slowdown: 1 },
    { time: 200, type: 'executor-added', executor: 3 },
    { time: 300, type: 'executor-lost', executor: 2, cause: 'it was killed', blocksLost: 1 },
  ]);
  expect(buildTimeline(log.jobs, log.executors, 999)).toMatchObject({
    milliseconds: 31,
    lanes: [
      { executor: 1, slowdown: 1, loss: { at: 10 }, marked: [{ from: 1, to: 10, task: { status: 'lost' } }] },
      { executor: 2, slowdown: 4, loss: undefined, marked: [{ from: 12, to: 30, task: { attempt: 2 } }] },
    ],
  });
  expect(log.jobs[0].work).toMatchObject({ stages: 2, skipped: 1, tasksDone: 1, lost: 1, retried: 1 });
});

test('a large cluster leaves out its idle lanes, but for one that had been slowed', () => {
  const log = logWithLoss();
  log.append([
    ...[3, 4, 5].map((executor) => ({ time: 0, type: 'executor-added' as const, executor })),
    { time: 50, type: 'executor-slowed', executor: 4, slowdown: 8 },
    { time: 131, type: 'job-ended', job: 1, status: 'succeeded' },
    { time: 200, type: 'executor-slowed', executor: 5, slowdown: 8 },
  ]);
  const { lanes } = withoutIdleLanes(buildTimeline(log.jobs, log.executors, 999));
  expect(lanes).toMatchObject([{ executor: 1 }, { executor: 2 }, { executor: 4, slowdown: 8, bars: [] }]);
});

test('at any zoom each task in view is in one stroke, a wide one in its own, and strokes are few', async () => {
  const times = Array.from({ length: 3000 }, (_, i) => (i % 500 === 250 ? 40 : 0.01 * (i % 7)));
  const { jobs, executors } = await logOfTasks(times, 2);
  const { lanes, milliseconds } = buildTimeline(jobs, executors, Infinity);
  expect(lanes.flatMap(({ bars }) => bars)).toHaveLength(3000);
  const share = fc.integer({ min: 0, max: 999 }).map((n) => n / 1000);
  const property = fc.property(share, share, fc.constantFrom(...lanes), (start, depth, { bars }) => {
    const from = start * milliseconds;
    const to = from + milliseconds / 1000 ** depth;
    const pixel = (to - from) / 100;
    const strokes = strokesOf(bars, { from, to }, 100);
    const inView = bars.filter((bar) => bar.to >= from && bar.from <= to);
    const drawn = strokes.flatMap(({ bar, count }) => bars.slice(bars.indexOf(bar), bars.indexOf(bar) + count));
    expect(drawn.filter((bar) => bar.from <= to).map(({ task }) => task.partition)).toEqual(
      inView.map(({ task }) => task.partition),
    );
    for (const bar of inView.filter((each) => each.to - each.from > 1.01 * pixel)) {
      expect(strokes.find((stroke) => stroke.bar === bar).width).toBeCloseTo((bar.to - bar.from) / pixel);
    }
    expect(strokes.length).toBeLessThanOrEqual(204);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('the spread of task times finds the straggler', async () => {
  const [job] = (await logOfTasks([10, 20, 30, 40, 400, 45, 60, 70], 1)).jobs;
  const times = taskTimesOf(job, job.groups[0]);
  expect(times.quartiles.map(Math.round)).toEqual([10, 20, 40, 60, 400]);
  expect(times.slow.ratio).toBeCloseTo(10);
  expect(times.longest[0].partition).toBe(4);
  expect([...times.bins.slice(0, 5), times.bins.at(-1)]).toEqual([1, 2, 2, 1, 1, 1]);

  const [even] = (await logOfTasks([40, 50, 60, 70], 2)).jobs;
  expect(taskTimesOf(even, even.groups[0]).slow).toBeUndefined();
});

test('a zoom keeps the time under the pointer, and no move leaves the timeline', () => {
  expect(zoomed({ from: 0, to: 100 }, 4, 0.2, 100)).toEqual({ from: 15, to: 40 });
  expect(zoomed({ from: 15, to: 40 }, 1 / 8, 0.5, 100)).toBeUndefined();
  expect(panned({ from: 15, to: 40 }, -1, 100)).toEqual({ from: 0, to: 25 });
  expect(panned({ from: 15, to: 40 }, Infinity, 100)).toEqual({ from: 75, to: 100 });
  const labels = (from, to) => ticksOf({ from, to }, 4).map(({ label }) => label);
  expect(labels(0, 130)).toEqual(['0 ms', '50 ms', '100 ms']);
  expect(labels(5000.9, 5003.5)).toEqual(['5.001 s', '5.002 s', '5.003 s']);
});
