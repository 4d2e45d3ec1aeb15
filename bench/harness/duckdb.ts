import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance, type DuckDBConnection } from '@duckdb/node-api';
import { chromium } from '@playwright/test';
import { build, preview, type InlineConfig } from 'vite';
import { CHROMIUM_ARGUMENTS, findChromium } from '../../tooling/chromium.ts';
import { duckDbEngine, timeWorkload, type Timings } from '../peers/analytics.ts';
import type { Workload } from './analytics.ts';

/** Native DuckDB on two threads. */
export async function withDuckDb<T>(use: (connection: DuckDBConnection) => Promise<T>): Promise<T> {
  const instance = await DuckDBInstance.create(':memory:', {
    threads: '2',
    enable_external_file_cache: 'false',
    autoinstall_known_extensions: 'false',
  });
  try {
    return await use(await instance.connect());
  } finally {
    instance.closeSync();
  }
}

export function timeInDuckDb(workload: Workload): Promise<Timings> {
  return withDuckDb((duckDb) => {
    const engine = duckDbEngine(async (sql) => (await duckDb.runAndReadAll(sql)).getRowObjects());
    return timeWorkload(engine, workload);
  });
}

/** Builds `bench/peers/duckdb-wasm`, and runs the workload there in a fresh Chromium. */
export async function timeInDuckDbWasm(workload: Workload): Promise<Timings> {
  const outDir = mkdtempSync(join(tmpdir(), 'kindling-bench-'));
  const config: InlineConfig = {
    configFile: false,
    logLevel: 'error',
    root: fileURLToPath(new URL('../peers/duckdb-wasm', import.meta.url)),
    build: { outDir },
    preview: { host: '127.0.0.1', port: 0 },
  };
  await build(config);
  const server = await preview(config);
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_ARGUMENTS });
  try {
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls!.local[0]);
    await page.locator('input').setInputFiles(Object.values(workload.tables).map(({ path }) => path));
    return await page.evaluate((sent) => window.timeInDuckDbWasm(sent), workload);
  } finally {
    await browser.close();
    await server.close();
    rmSync(outDir, { recursive: true });
  }
}
