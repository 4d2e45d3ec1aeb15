/** Cells and peers hand over their figures as a line of JSON after this word. */
export const RESULT_MARKER = 'BENCH_RESULT';

export function parseResult<T>(output: string): T {
  const json = new RegExp(`${RESULT_MARKER} (.*)`).exec(output)?.[1];
  if (!json) throw new Error(`The run reported no result:\n${output}`);
  return JSON.parse(json) as T;
}

/** What a process reported, and the most memory that it had resident. */
export interface Measured<T> {
  result: T;
  peakBytes: number;
}
