import { formatDuration } from '../common/format.ts';

/** A task may take only microseconds. */
export function formatTaskTime(milliseconds: number): string {
  return milliseconds < 0.9995 ? `${Math.round(milliseconds * 1000)} µs` : formatDuration(milliseconds);
}
