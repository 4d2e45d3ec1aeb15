import type { Measured } from './result.ts';

/** Milliseconds. `median` is of the runs after the first. */
export interface Timing<T = unknown> {
  first: number;
  median: number;
  /** What the last run gave, for comparing answers. */
  value: T;
}

/** One line of the report. */
export type Row = Record<string, string | number | undefined>;

/** One measurement. `npm run bench -- graph/triangles` runs the case `triangles` of the suite `graph`. */
export type Case = () => Promise<Row[]>;

/** What a file in `bench/suites` exports as `cases`. */
export type Suite = Record<string, Case>;

/** The usual line: Kindling's times, and for each peer its median and how many times slower it is. */
export function timingRow(work: string, kindling: Timing, peers: Record<string, Timing | undefined> = {}): Row {
  const row: Row = { work, 'median ms': kindling.median, 'first ms': kindling.first };
  for (const [name, peer] of Object.entries(peers)) {
    row[`${name} ms`] = peer?.median ?? 'not installed';
    row[`${name} / Kindling`] = peer && peer.median / kindling.median;
  }
  return row;
}

/** The line under those: each process's peak memory, over all the work above. */
export function peakRow(kindling: Measured<unknown>, peers: Record<string, Measured<unknown> | undefined>): Row {
  const megabytes = ({ peakBytes }: Measured<unknown>): string => `${Math.round(peakBytes / 1e6)} MB`;
  const row: Row = { work: 'Peak process memory', 'median ms': megabytes(kindling) };
  for (const [name, peer] of Object.entries(peers)) row[`${name} ms`] = peer && megabytes(peer);
  return row;
}
