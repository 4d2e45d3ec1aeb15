import type { JobRecord, StageGroup, TaskRecord } from '../../../engine/core/events/records.ts';

const BINS = 24;

/** A stage is skewed if its longest task takes this many times the median, and at least `SKEWED_MS` longer. */
const SKEWED_RATIO = 3;
const SKEWED_MS = 20;

/** The distribution of the durations of a stage's finished tasks, in milliseconds. */
export interface TaskTimes {
  count: number;
  /** The minimum, the three quartiles and the maximum, each by nearest rank. */
  quartiles: [number, number, number, number, number];
  /** A histogram with equal bins from 0 to the maximum. */
  bins: number[];
  slowest: TaskRecord;
  /** The maximum divided by the median, if the stage is skewed. */
  skew: number | undefined;
  byExecutor: { executor: number; tasks: number; milliseconds: number; rows: number }[];
}

const cache = new WeakMap<StageGroup, { revision: string; times: TaskTimes | undefined }>();

/** Covers only the tasks that the log has not rolled up. */
export function taskTimesOf(job: JobRecord, group: StageGroup): TaskTimes | undefined {
  const revision = `${group.work.tasksDone} ${job.rolledUp?.stages}`;
  if (cache.get(group)?.revision !== revision) {
    const tasks = job.stages.filter((stage) => stage.group === group.id).flatMap((stage) => stage.tasks);
    cache.set(group, { revision, times: summarize(tasks.filter(({ status }) => status === 'succeeded')) });
  }
  return cache.get(group)!.times;
}

function summarize(tasks: TaskRecord[]): TaskTimes | undefined {
  if (tasks.length === 0) return undefined;
  const times = new Float64Array(tasks.length);
  const byExecutor = new Map<number, TaskTimes['byExecutor'][number]>();
  let slowest = 0;
  tasks.forEach(({ executor, start, end, rows }, i) => {
    times[i] = Math.max(0, end! - start);
    if (times[i] > times[slowest]) slowest = i;
    if (!byExecutor.has(executor)) byExecutor.set(executor, { executor, tasks: 0, milliseconds: 0, rows: 0 });
    const share = byExecutor.get(executor)!;
    share.tasks++;
    share.milliseconds += times[i];
    share.rows += rows;
  });
  times.sort();
  const at = (share: number): number => times[Math.max(0, Math.ceil(share * times.length) - 1)];
  const [median, max] = [at(0.5), at(1)];
  const bins = Array.from({ length: BINS }, () => 0);
  for (const time of times) bins[Math.min(BINS - 1, Math.floor((time / (max || 1)) * BINS))]++;
  const isSkewed = max >= SKEWED_RATIO * median && max - median >= SKEWED_MS;
  return {
    count: tasks.length,
    quartiles: [at(0), at(0.25), median, at(0.75), max],
    bins,
    slowest: tasks[slowest],
    skew: isSkewed ? max / median : undefined,
    byExecutor: [...byExecutor.values()].sort((a, b) => a.executor - b.executor),
  };
}
