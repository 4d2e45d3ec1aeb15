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
