import type { MemoryUse } from '../../engine/core/memory/memory-manager.ts';
import { countPairs, type DataSize, measureGraph, measureTable } from '../../engine/sampling/size.ts';
import { itemColumnOf } from '../../engine/sampling/source.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import { Graph } from '../graph/graph.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';
import type { JobCost, Session } from '../session/session.ts';
import type { Data } from './samples.ts';

export function stagesOf(jobs: readonly JobCost[]): number {
  return jobs.reduce((total, { stages }) => total + stages, 0);
}

/** The peak growth during these jobs of the memory in use, or of its allocated part. */
export function growthOf(jobs: readonly JobCost[], part: keyof MemoryUse): number {
  return jobs.reduce((max, { memory }) => Math.max(max, memory.peak[part] - jobs[0].memory.before[part]), 0);
}

/** The data's bytes, plus the jobs' peak growth. Data that is not kept is computed by the jobs, and counted there. */
export function bytesTakenBy(jobs: readonly JobCost[], data: DataSize): number {
  return (data.isKept ? data.bytes : 0) + growthOf(jobs, 'used');
}

/** Adds to `jobs` every action that ends during `work`. */
export async function recordingJobs<T>(session: Session, jobs: JobCost[], work: () => T | Promise<T>): Promise<T> {
  const record = (job: JobCost): void => void jobs.push(job);
  session.jobWatchers.add(record);
  try {
    return await work();
  } finally {
    session.jobWatchers.delete(record);
  }
}

interface LoadCost {
  full: DataSize;
  /** The time that only the first job spends on loading. Undefined if the data was already loaded. */
  loadSeconds: number | undefined;
  /** The time that each job spends recomputing uncached data, such as a join. Samples are cached, which hides it. */
  recomputeSeconds: number;
}

export async function sizeOf(data: Data): Promise<DataSize> {
  if (data instanceof Graph) return sessionOf(data).run(measureGraph([planOf(data)], null));
  if (data instanceof DataFrame) return sessionOf(data).run(measureTable([planOf(data)], null));
  return { rows: await data.count(), bytes: 0, isKept: planOf<unknown>(data).cached };
}

/** A tenth of the users may have rated half of the items, and some work grows with those. Undefined for other tables. */
async function itemsIn(data: DataFrame): Promise<number | undefined> {
  const column = await sessionOf(data).run(itemColumnOf([planOf(data)], null));
  return column === undefined
    ? undefined
    : data
        .select(`\`${column.replaceAll('`', '``')}\``)
        .distinct()
        .count();
}

/** What a job's work may grow with, besides the rows and vertices. */
export async function shapeOf(data: Data): Promise<Pick<DataSize, 'items' | 'pairs'>> {
  if (data instanceof Graph) return { pairs: await sessionOf(data).run(countPairs([planOf(data)], null)) };
  return data instanceof DataFrame ? { items: await itemsIn(data) } : {};
}

async function timeSizing(data: Data): Promise<{ size: DataSize; seconds: number; jobs: JobCost[] }> {
  const jobs: JobCost[] = [];
  const start = performance.now();
  const size = await recordingJobs(sessionOf(data), jobs, () => sizeOf(data));
  return { size, seconds: (performance.now() - start) / 1000, jobs };
}

/** What the data costs before the job begins. This is measured at full size, not extrapolated. */
export async function measureLoading(data: Data): Promise<LoadCost> {
  const first = await timeSizing(data);
  const again = await timeSizing(data);
  // Data that is not kept is never all in memory at once.
  const bytes = first.size.isKept ? first.size.bytes : growthOf(again.jobs, 'used');
  return {
    full: { ...first.size, bytes, ...(await shapeOf(data)) },
    loadSeconds: stagesOf(first.jobs) > stagesOf(again.jobs) ? Math.max(0, first.seconds - again.seconds) : undefined,
    recomputeSeconds: first.size.isKept ? 0 : again.seconds,
  };
}
