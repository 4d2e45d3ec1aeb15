export { countOf, formatCount } from '../../engine/core/common/format.ts';

const THREE_DIGITS = { maximumSignificantDigits: 3 };

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 9.95) return `${milliseconds.toFixed(1)} ms`;
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** For labels and legends, where three significant digits are enough. */
export function formatRoughly(value: number): string {
  return value.toLocaleString('en-US', Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : THREE_DIGITS);
}

export function formatTime(time: number, timeStyle: 'short' | 'medium' = 'short'): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle });
}

/** Like `formatDuration`, but down to microseconds, which is all that some tasks take. */
export function formatTaskTime(milliseconds: number): string {
  return milliseconds < 0.9995 ? `${Math.round(milliseconds * 1000)} µs` : formatDuration(milliseconds);
}
