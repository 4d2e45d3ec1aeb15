import type { Plan } from '../../engine/plan/plan.ts';
import type { Session } from '../session.ts';

/** What one action took. */
export interface JobCost {
  action: Plan;
  /** In milliseconds. */
  start: number;
  end: number;
  /** The engine's memory in use when it began, and the most at any time until it ended. */
  startBytes: number;
  peakBytes: number;
}

/** How far these jobs raised the memory in use. */
export function workingBytesOf(jobs: readonly JobCost[]): number {
  return jobs.reduce((most, { peakBytes }) => Math.max(most, peakBytes - jobs[0].startBytes), 0);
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
