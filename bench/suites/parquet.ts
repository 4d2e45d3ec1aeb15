import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { withTab, type Tab } from '../harness/chromium.ts';
import { withDuckDb } from '../harness/duckdb.ts';
import { INPUTS_FOLDER, type Input } from '../harness/inputs.ts';
import { timingRow, type Row, type Suite, type Timing } from '../harness/suite.ts';

const ROWS = 5_000_000;
const RUNS = 3;

const ORDERS = `SELECT i AS id, (hash(i) % 100000)::INT AS customer, (hash(i + 1) % 1000)::INT AS item,
  hash(i + 2) % 100000 / 100 AS price, 'city ' || hash(i + 3) % 50 AS city, 'code-' || hash(i + 4) % 1000000 AS code,
  hash(i + 5) % 2 = 0 AS paid, DATE '2020-01-01' + (hash(i + 6) % 1000)::INT AS due,
  TIMESTAMP '2020-01-01' + to_seconds((hash(i + 7) % 100000000)::BIGINT) AS placed FROM range(${ROWS}) r(i)`;

/** Each column is decoded, and little else is done with it. */
const EVERY_COLUMN = `SELECT count(*) AS n FROM FILE WHERE id + customer + item + price >= 0 AND city != code
  AND (paid OR due > DATE '2021-01-01' OR placed > TIMESTAMP '2021-01-01')`;

/** DuckDB writes the file, unless an earlier run has. */
async function ordersInput(fileName: string, options: string): Promise<Input> {
  const path = join(INPUTS_FOLDER, fileName);
  if (!existsSync(path)) {
    mkdirSync(INPUTS_FOLDER, { recursive: true });
    await withDuckDb((duckDb) => duckDb.run(`COPY (${ORDERS}) TO '${path}.tmp' (${options})`));
    renameSync(`${path}.tmp`, path);
  }
  return { name: fileName, path };
}

async function timedInDuckDb(duckDb: DuckDBConnection, sql: string): Promise<Timing<number>> {
  const times: number[] = [];
  let value = 0;
  for (let run = 0; run <= RUNS; run++) {
    const start = performance.now();
    value = Number((await duckDb.runAndReadAll(sql)).getRows()[0][0]);
    times.push(performance.now() - start);
  }
  return { first: times[0], median: times.slice(1).sort((a, b) => a - b)[RUNS >> 1], value };
}

async function addFiles({ page }: Tab, inputs: Input[]): Promise<void> {
  await page.getByRole('button', { name: 'Files', exact: true }).click();
  await page.getByLabel('Add files').setInputFiles([...new Set(inputs.map(({ path }) => path))]);
  for (const { name } of inputs)
    await page.getByRole('listitem').filter({ hasText: name }).first().waitFor({ timeout: 0 });
  await page.keyboard.press('Escape');
}

/** From the file's bytes to the answer, with nothing kept from the run before. */
function measure(queries: [work: string, input: Input, sql: string][]): Promise<Row[]> {
  return withTab(async (tab) => {
    await addFiles(
      tab,
      queries.map(([, input]) => input),
    );
    const rows: Row[] = [];
    for (const [work, { name, path }, sql] of queries) {
      const ours = await tab.run<Timing<number>>(`spark.read.load('${name}').createOrReplaceTempView('orders')
        const query = async () => (await spark.sql(${JSON.stringify(sql.replace('FILE', 'orders'))}).first()).n
        report(await timed(query, { runs: ${RUNS}, before: () => spark.cluster.dropKeptResults() }))`);
      const theirs = await withDuckDb((duckDb) => timedInDuckDb(duckDb, sql.replace('FILE', `'${path}'`)));
      if (ours.value !== theirs.value) throw new Error(`${work} gave ${ours.value}, and DuckDB ${theirs.value}.`);
      rows.push(timingRow(work, ours, { DuckDB: theirs }));
    }
    return rows;
  });
}

const snappy = (): Promise<Input> => ordersInput('orders.parquet', 'FORMAT parquet');

export const cases: Suite = {
  async read() {
    const orders = await snappy();
    return measure([
      ['5M rows, all 9 columns', orders, EVERY_COLUMN],
      ['One column', orders, 'SELECT sum(item) AS n FROM FILE'],
      [
        'A filter that keeps 1%',
        orders,
        'SELECT sum(length(code)) AS n FROM FILE WHERE id BETWEEN 3000000 AND 3049999',
      ],
      [
        'All columns, Zstandard',
        await ordersInput('orders-zstd.parquet', 'FORMAT parquet, COMPRESSION zstd'),
        EVERY_COLUMN,
      ],
      [
        'All columns, one row group',
        await ordersInput('orders-whole.parquet', `FORMAT parquet, ROW_GROUP_SIZE ${ROWS}`),
        EVERY_COLUMN,
      ],
      ['All columns, as CSV', await ordersInput('orders.csv', 'FORMAT csv'), EVERY_COLUMN],
    ]);
  },

  async write() {
    const { name, path } = await snappy();
    const ours = await withTab(async (tab) => {
      await addFiles(tab, [{ name, path }]);
      return tab.run<Timing>(`const orders = spark.read.parquet('${name}').cache()
        await orders.count()
        report(await timed(() => orders.write.parquet('copy.parquet', { mode: 'overwrite' }), { runs: ${RUNS} }))`);
    });
    const copy = join(INPUTS_FOLDER, 'orders-copy.parquet');
    const theirs = await withDuckDb(async (duckDb) => {
      await duckDb.run(`CREATE TABLE orders AS FROM '${path}'`);
      return timedInDuckDb(duckDb, `COPY orders TO '${copy}'`);
    });
    rmSync(copy);
    return [timingRow('Write 5M rows of 9 columns from memory', ours, { DuckDB: theirs })];
  },
};
