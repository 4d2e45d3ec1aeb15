import type { ExecutorRecord, JobRecord, StageRecord, TaskRecord } from '../../engine/events/records.ts';
import { CATEGORY_COLORS } from '../palette.ts';

export interface Bar {
  job: JobRecord;
  stage: StageRecord;
  task: TaskRecord;
  /** Milliseconds from the start of the timeline. */
  from: number;
  to: number;
  color: string;
}

export interface Lane {
  executor: number;
  bars: Bar[];
  /** The greatest that it had during these tasks. */
  slowdown: number;
  /** Present if the executor ended while the jobs ran. */
  loss?: { at: number; cause: string };
}

/** The stages of one job that have the same name and fate, as the rounds of an iteration do. */
export interface StageGroup {
  job: JobRecord;
  name: string;
  status: StageRecord['status'];
  color: string;
  stages: number;
  taskCount: number;
  tasksDone: number;
  retried: number;
  lost: number;
  rows: number;
  bytesWritten: number;
  milliseconds: number;
}

export interface Timeline {
  milliseconds: number;
  lanes: Lane[];
  groups: StageGroup[];
  /** The early stages whose tasks the log no longer has, and how far into the timeline they reach. */
  rolledUp: { stages: number; tasks: number; until: number };
}

/** What some jobs did, from the log's records alone. `now` is where whatever still runs is drawn up to. */
export function buildTimeline(jobs: JobRecord[], executors: ExecutorRecord[], now: number): Timeline {
  const start = Math.min(...jobs.map((job) => job.start));
  const end = Math.max(...jobs.map((job) => job.end ?? now));
  const lanes = new Map<number, Lane>();
  const laneOf = (executor: number): Lane =>
    lanes.get(executor) ?? lanes.set(executor, { executor, bars: [], slowdown: 1 }).get(executor)!;

  for (const { id, start: born, end: died = Infinity, cause = '' } of executors) {
    if (born > end || died < start) continue;
    laneOf(id).loss = died <= end ? { at: died - start, cause } : undefined;
  }

  const colors = new Map<string, string>();
  const groups = new Map<string, StageGroup>();
  const rolledUp = { stages: 0, tasks: 0, until: 0 };
  for (const job of jobs) {
    rolledUp.stages += job.rolledUp?.stages ?? 0;
    rolledUp.tasks += job.rolledUp?.tasks ?? 0;
    rolledUp.until = Math.max(rolledUp.until, (job.rolledUp?.end ?? start) - start);
    for (const stage of job.stages) {
      const { name, status } = stage;
      if (status !== 'skipped' && !colors.has(name)) {
        colors.set(name, CATEGORY_COLORS[colors.size % CATEGORY_COLORS.length]);
      }
      const color = status === 'skipped' ? 'transparent' : colors.get(name)!;
      const key = `${job.id} ${status} ${name}`;
      if (!groups.has(key)) groups.set(key, { job, name, status, color, ...NO_WORK });
      addStage(groups.get(key)!, stage, end);
      for (const task of stage.tasks) {
        const lane = laneOf(task.executor);
        lane.bars.push({ job, stage, task, color, from: task.start - start, to: (task.end ?? end) - start });
        lane.slowdown = Math.max(lane.slowdown, task.slowdown);
      }
    }
  }
  return {
    milliseconds: end - start,
    lanes: [...lanes.values()].sort((a, b) => a.executor - b.executor),
    groups: [...groups.values()],
    rolledUp,
  };
}

const NO_WORK = {
  stages: 0,
  taskCount: 0,
  tasksDone: 0,
  retried: 0,
  lost: 0,
  rows: 0,
  bytesWritten: 0,
  milliseconds: 0,
};

function addStage(group: StageGroup, stage: StageRecord, end: number): void {
  group.stages++;
  group.taskCount += stage.taskCount;
  group.milliseconds += (stage.end ?? end) - stage.start;
  for (const task of stage.tasks) {
    if (task.attempt > 1) group.retried++;
    if (task.status === 'lost') group.lost++;
    if (task.status !== 'succeeded') continue;
    group.tasksDone++;
    group.rows += task.rows;
    group.bytesWritten += task.bytesWritten;
  }
}

/** The bar under a time, or else the nearest within `reach`, since a task can be thinner than a pixel. */
export function barAt({ bars }: Lane, time: number, reach: number): Bar | undefined {
  let nearest: Bar | undefined;
  let least = reach;
  for (const bar of bars) {
    const distance = Math.max(0, bar.from - time, time - bar.to);
    if (distance <= least) [nearest, least] = [bar, distance];
  }
  return nearest;
}
