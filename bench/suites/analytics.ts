import { QUERIES, workloadOf } from '../harness/analytics.ts';
import { inChromium } from '../harness/chromium.ts';
import { timeInDuckDb, timeInDuckDbWasm } from '../harness/duckdb.ts';
import type { Row, Suite } from '../harness/suite.ts';
import { kindlingCell, type Timings } from '../peers/analytics.ts';

/** Sums of doubles depend on their order. */
const TOLERANCE = 1e-9;

const PEERS = { DuckDB: timeInDuckDb, 'DuckDB-Wasm': timeInDuckDbWasm };

function agree(ours: number[], theirs: number[]): boolean {
  return ours.length === theirs.length && ours.every((sum, i) => Math.abs(sum - theirs[i]) <= TOLERANCE * sum);
}

function geometricMean(values: number[]): number {
  return values.reduce((product, value) => product * value) ** (1 / values.length);
}

/** A row for each query. Each engine has the tables in memory, and keeps every row of each answer. */
async function compare(queries: Record<string, string>): Promise<Row[]> {
  const workload = workloadOf(queries);
  const ours = await inChromium<Timings>(`${kindlingCell(workload)}\nreport(timings)`);
  const rows = Object.entries(ours).map(([work, { median, first }]): Row => ({
    work,
    'median ms': median,
    'first ms': first,
  }));
  for (const [peer, time] of Object.entries(PEERS)) {
    Object.entries(await time(workload)).forEach(([work, { median, value }], i) => {
      if (!agree(ours[work].value, value))
        throw new Error(`"${work}" has the checksums ${ours[work].value.join()}, and in ${peer} ${value.join()}.`);
      rows[i][`${peer} ms`] = median;
      rows[i][`Kindling / ${peer}`] = ours[work].median / median;
    });
  }
  return rows;
}

export const cases: Suite = {
  async queries() {
    const rows = [...(await compare({ ...QUERIES.groups, ...QUERIES.windows })), ...(await compare(QUERIES.joins))];
    const ratios = Object.keys(PEERS).map((peer) => `Kindling / ${peer}`);
    const means = ratios.map((ratio) => [ratio, geometricMean(rows.map((row) => row[ratio] as number))]);
    return [...rows, { work: 'Geometric mean', ...Object.fromEntries(means) }];
  },
};
