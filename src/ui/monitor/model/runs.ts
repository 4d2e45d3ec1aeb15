import { noWork } from '../../../engine/core/events/job-folding.ts';
import type { JobRecord, StageGroup, Work } from '../../../engine/core/events/records.ts';
import { CATEGORY_COLORS } from '../../common/palette.ts';

/** The jobs of one run of a cell. A run that the page starts itself, such as to fetch a table's rows, has no cell. */
export interface Run {
  id: number;
  cell: string | undefined;
  jobs: JobRecord[];
}

const OUTSIDE_ANY_RUN = -Infinity;

export const isRunning = ({ status }: { status: string }): boolean => status === 'running';

/** Whether the job or any of its stages is running. Tasks can outlast a stopped job. */
export function isLive(job: JobRecord): boolean {
  return isRunning(job) || job.groups.some(isRunning);
}

/** Groups jobs into runs, in the order of each run's first job. */
export function runsOf(jobs: readonly JobRecord[]): Run[] {
  const runs = new Map<number, Run>();
  for (const job of jobs) {
    const { run: id = OUTSIDE_ANY_RUN, cell } = job.origin;
    if (!runs.has(id)) runs.set(id, { id, cell, jobs: [] });
    runs.get(id)!.jobs.push(job);
  }
  return [...runs.values()];
}

/** Chooses by run id and not by job order, since a stream keeps starting jobs after later cells have run. */
export function latestRun(runs: Run[]): Run | undefined {
  const ofCells = runs.filter(({ cell }) => cell !== undefined);
  return ofCells.reduce((latest, run) => (run.id > latest.id ? run : latest), ofCells[0]) ?? runs.at(-1);
}

export function durationOf({ start, end }: { start: number; end?: number }, now: number): number {
  return (end ?? now) - start;
}

/** The job to show by default: the running one, else the failed one, else the longest. */
export function mainJob(jobs: JobRecord[], now: number): JobRecord {
  return (
    jobs.findLast((job) => isRunning(job) && job.origin.stream === undefined) ??
    jobs.findLast(({ status }) => status === 'failed') ??
    jobs.reduce((longest, job) => (durationOf(job, now) > durationOf(longest, now) ? job : longest))
  );
}

export function totalWork(jobs: JobRecord[]): Work {
  const total = noWork();
  const names = Object.keys(total) as (keyof Work)[];
  for (const { work } of jobs) for (const name of names) total[name] += work[name];
  return total;
}

/** A cache key that changes whenever a view of these jobs would. */
export function revisionOf(jobs: JobRecord[], now: number): string {
  if (jobs.some(isLive)) return `live at ${now}`;
  return `${jobs[0]?.id} to ${jobs.at(-1)?.id}, ${jobs.reduce((total, job) => total + job.stages.length, 0)} stages`;
}

export type StageColors = ReadonlyMap<string, string>;

/** Stages of one name share a colour throughout a run. */
export function stageColors(jobs: JobRecord[]): StageColors {
  const groups = jobs.flatMap((job) => job.groups).filter(({ status }) => status !== 'skipped');
  const names = new Set(groups.map(({ name }) => name));
  return new Map([...names].map((name, i) => [name, CATEGORY_COLORS[i % CATEGORY_COLORS.length]]));
}

/** The total time of a group's stages, including the one that is running. */
export function groupTime(job: JobRecord, group: StageGroup, now: number): number {
  const running = isRunning(group) ? job.stages.findLast(({ id }) => id === group.lastStage) : undefined;
  return group.milliseconds + (running ? durationOf(running, now) : 0);
}

/** The size of a group's output in bytes, if a later stage has read it as a shuffle. */
export function shuffleWritten(job: JobRecord, { id }: StageGroup): number | undefined {
  for (const { inputs } of job.groups) {
    const bytes = inputs.find(({ group }) => group === id)?.shuffleBytes;
    if (bytes !== undefined) return bytes;
  }
  return undefined;
}
