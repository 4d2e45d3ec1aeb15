// What each engine does with a workload. Kindling's cell holds the source of these functions, so they import nothing.
import type { Workload } from '../harness/analytics.ts';
import type { Timing } from '../harness/suite.ts';

/** By query. A value is the checksums of the answer. */
export type Timings = Record<string, Timing<number[]>>;

export interface Engine {
  /** Reads a CSV file into memory. */
  load(table: string, input: Workload['tables'][string]): Promise<unknown>;
  /** Computes every row and column of a query, and keeps them as the table `answer`. */
  materialize(sql: string): Promise<unknown>;
  /** Forgets the answer, and all else that could help the next run. */
  forget(): Promise<unknown>;
  firstRow(sql: string): Promise<Record<string, unknown>>;
}

export async function timeWorkload(engine: Engine, { tables, queries, runs }: Workload): Promise<Timings> {
  for (const [table, input] of Object.entries(tables)) await engine.load(table, input);
  const timings: Timings = {};
  for (const [name, sql] of Object.entries(queries)) {
    const times: number[] = [];
    for (let run = 0; run <= runs; run++) {
      await engine.forget();
      const start = performance.now();
      await engine.materialize(sql);
      times.push(performance.now() - start);
    }
    const terms = Object.keys(await engine.firstRow('SELECT * FROM answer LIMIT 1')).map(
      (column) => `CAST(${column.startsWith('name') ? `substr(${column}, 3)` : column} AS DOUBLE)`,
    );
    // The products with the first column show whether each value is in the right row.
    const sums = terms.map((term, i) => `sum(${term}) AS sum${i}, sum(${term} * ${terms[0]}) AS product${i}`);
    const checksums = await engine.firstRow(`SELECT count(*) AS row_count, ${sums.join()} FROM answer`);
    const median = times.slice(1).sort((a, b) => a - b)[runs >> 1];
    timings[name] = { first: times[0], median, value: Object.values(checksums).map(Number) };
  }
  return timings;
}

/** Either build of DuckDB, given a function that runs a statement and gives its rows. */
export function duckDbEngine(run: (sql: string) => Promise<Record<string, unknown>[]>): Engine {
  return {
    load: (table, { path }) => run(`CREATE TABLE ${table} AS FROM read_csv('${path}')`),
    materialize: (sql) => run(`CREATE TABLE answer AS ${sql}`),
    forget: () => run('DROP TABLE IF EXISTS answer'),
    firstRow: async (sql) => (await run(sql))[0],
  };
}

/** The source of a cell that sets `timings` to Kindling's. */
export function kindlingCell(workload: Workload): string {
  return `let answer
    const tables = []
    const engine = {
      async load(table, { name }) {
        const rows = spark.read.csv(name).cache()
        tables.push(rows)
        rows.createOrReplaceTempView(table)
      },
      async materialize(sql) {
        answer = spark.sql(sql).cache()
        await answer.count()
        answer.createOrReplaceTempView('answer')
      },
      async forget() {
        await answer?.unpersist()
        await spark.cluster.dropKeptResults()
        // That also forgets the columns of the tables' files, which no engine is timed on finding.
        for (const rows of tables) await rows.count()
      },
      firstRow: (sql) => spark.sql(sql).first(),
    }
    const timings = await (${timeWorkload.toString()})(engine, ${JSON.stringify(workload)})`;
}
