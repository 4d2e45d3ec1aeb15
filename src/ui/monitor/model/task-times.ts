import type { JobRecord, StageGroup, TaskRecord } from '../../../engine/core/events/records.ts';
import { findOutliers, timeOf, type Outliers } from './skew.ts';

const BINS = 24;
const MAX_TASKS_LISTED = 200;

/** The distribution of the durations of a stage's finished tasks, in milliseconds. */
export interface TaskTimes extends Outliers {
  count: number;
  /** The minimum, the three quartiles and the maximum, each by nearest rank. */
  quartiles: [number, number, number, number, number];
  /** A histogram with equal bins from 0 to the maximum. */
  bins: number[];
  /** Longest first. */
  longest: TaskRecord[];
  byExecutor: { executor: number; tasks: number; milliseconds: number; rows: number }[];
}

const cache = new WeakMap<StageGroup, { revision: string; times: TaskTimes | undefined }>();

/** Covers only the tasks that the log has not rolled up. */
export function taskTimesOf(job: JobRecord, group: StageGroup): TaskTimes | undefined {
  const revision = `${group.work.tasksDone} ${job.rolledUp?.stages}`;
  if (cache.get(group)?.revision !== revision) {
    const rounds = job.stages
      .filter((stage) => stage.group === group.id)
      .map(({ tasks }) => tasks.filter(({ status }) => status === 'succeeded'));
    cache.set(group, { revision, times: summarize(rounds) });
  }
  return cache.get(group)!.times;
}

function summarize(rounds: TaskRecord[][]): TaskTimes | undefined {
  const tasks = rounds.flat();
  if (tasks.length === 0) return undefined;
  const times = new Float64Array(tasks.length);
  const byExecutor = new Map<number, TaskTimes['byExecutor'][number]>();
  tasks.forEach((task, i) => {
    const { executor, rows } = task;
    times[i] = timeOf(task);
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
  const shortestListed = times[Math.max(0, times.length - MAX_TASKS_LISTED)];
  return {
    count: tasks.length,
    quartiles: [at(0), at(0.25), median, at(0.75), max],
    bins,
    longest: tasks
      .filter((task) => timeOf(task) >= shortestListed)
      .sort((a, b) => timeOf(b) - timeOf(a))
      .slice(0, MAX_TASKS_LISTED),
    ...findOutliers(rounds),
    byExecutor: [...byExecutor.values()].sort((a, b) => a.executor - b.executor),
  };
}
