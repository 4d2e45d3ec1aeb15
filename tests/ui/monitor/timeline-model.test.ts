import { expect, test } from 'vitest';
import { EventLog } from '../../../src/engine/events/event-log.ts';
import { barAt, buildTimeline } from '../../../src/ui/monitor/timeline-model.ts';

const stage = { job: 1, stage: 2 };
const ended = (partition, status, start, end) => ({ partition, status, start, end, rows: 5, bytesWritten: 8 });

/** Executor 1 dies with a task, which the slowed executor 2 runs again. */
function logWithLoss() {
  const log = new EventLog();
  log.append([
    { time: 0, type: 'executor-added', executor: 1 },
    { time: 0, type: 'executor-added', executor: 2 },
    { time: 0, type: 'executor-slowed', executor: 2, slowdown: 4 },
    { time: 100, type: 'job-started', job: 1, name: 'count', origin: {} },
    { time: 100, type: 'stage-skipped', job: 1, stage: 1, name: 'Read', taskCount: 4 },
    { time: 100, type: 'stage-started', ...stage, name: 'Count', taskCount: 1, parents: [] },
    { time: 101, type: 'tasks-launched', ...stage, executor: 1, tasks: [{ partition: 0, attempt: 1 }] },
    { time: 110, type: 'tasks-ended', ...stage, executor: 1, tasks: [ended(0, 'lost', 101, 110)] },
    { time: 110, type: 'executor-lost', executor: 1, cause: 'it was killed', blocksLost: 0 },
    { time: 111, type: 'tasks-launched', ...stage, executor: 2, tasks: [{ partition: 0, attempt: 2 }] },
  ]);
  return log;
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
      { executor: 1, slowdown: 1, loss: { at: 10 }, bars: [{ from: 1, to: 10, task: { status: 'lost' } }] },
      { executor: 2, slowdown: 4, loss: undefined, bars: [{ from: 12, to: 30, task: { attempt: 2 } }] },
    ],
    groups: [
      { name: 'Read', status: 'skipped', tasksDone: 0 },
      { name: 'Count', status: 'succeeded', tasksDone: 1, lost: 1, retried: 1, rows: 5 },
    ],
  });
});
