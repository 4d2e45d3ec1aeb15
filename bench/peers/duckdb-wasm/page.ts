// DuckDB-Wasm's usual build, which has one thread, on the files of the page's input.
import { AsyncDuckDB, DuckDBDataProtocol, VoidLogger } from '@duckdb/duckdb-wasm';
import workerUrl from '@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url';
import moduleUrl from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url';
import type { Workload } from '../../harness/analytics.ts';
import { duckDbEngine, timeWorkload, type Timings } from '../analytics.ts';

async function timeInDuckDbWasm(workload: Workload): Promise<Timings> {
  const database = new AsyncDuckDB(new VoidLogger(), new Worker(workerUrl));
  await database.instantiate(new URL(moduleUrl, location.href).href);
  const { files } = document.querySelector('input')!;
  for (const [i, { path }] of Object.values(workload.tables).entries())
    await database.registerFileHandle(path, files![i], DuckDBDataProtocol.BROWSER_FILEREADER, true);
  const connection = await database.connect();
  await connection.query('SET autoinstall_known_extensions = false; SET autoload_known_extensions = false');
  const run = async (sql: string): Promise<Record<string, unknown>[]> =>
    (await connection.query(sql)).toArray().map((row) => row.toJSON());
  return timeWorkload(duckDbEngine(run), workload);
}

declare global {
  interface Window {
    timeInDuckDbWasm: typeof timeInDuckDbWasm;
  }
}

window.timeInDuckDbWasm = timeInDuckDbWasm;
