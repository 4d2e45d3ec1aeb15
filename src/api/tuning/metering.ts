import type { JobOutcome } from '../../engine/core/driver/driver.ts';
import type { MemoryUse } from '../../engine/core/memory/memory-manager.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { DataSize } from '../../engine/sampling/size.ts';
import type { Session } from '../session/session.ts';

/** What one action took. */
export interface JobCost {
  action: Plan;
  /** In milliseconds. */
  start: number;
  end: number;
  memory: JobOutcome['memory'];
  stages: number;
}

export function stagesOf(jobs: readonly JobCost[]): number {
  return jobs.reduce((total, { stages }) => total + stages, 0);
}

/** How far these jobs raised the memory in use, or the part of it that is allocated. */
export function growthOf(jobs: readonly JobCost[], part: keyof MemoryUse): number {
  return jobs.reduce((most, { memory }) => Math.max(most, memory.peak[part] - jobs[0].memory.before[part]), 0);
}

/** The data's bytes, plus the most that the jobs added. Data that is not kept is made by the jobs, and counted there. */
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
