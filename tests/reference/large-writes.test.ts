// Writes of more than the memory budget holds, and what is left when one is cut short.
import { createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { createGunzip } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, onTestFinished, test, vi } from 'vitest';
import { useSpark } from '../support/spark.ts';

const BUDGET = 64 * 2 ** 20;
const ROWS = 6_000_000;

const { spark, addFile, folder, manager } = useSpark({ memory: BUDGET });
const table = spark.range(0, ROWS, 1, 120).selectExpr('id', 'id % 3 AS k', 'xxhash64(id) AS hash');
const drafts = () => readdirSync(folder).filter((name) => name.endsWith('.tmp'));

async function totalsIn(pattern: string) {
  const connection = await (await DuckDBInstance.create()).connect();
  const sql = `SELECT count(*), sum(id), count(*) FILTER (k <> id % 3) FROM '${join(folder, pattern)}'`;
  return (await connection.runAndReadAll(sql)).getRowsJS()[0].map(Number);
}

/** Calls `act` in place of the third addition to a draft, and then makes that addition unless it threw. */
function midway(act: () => unknown) {
  const { writeFile } = fs;
  let additions = 0;
  const spy = vi.spyOn(fs, 'writeFile').mockImplementation(async (...args) => {
    if (Array.isArray(args[1]) && ++additions === 3) await act();
    return writeFile(...args);
  });
  syncBuiltinESMExports();
  onTestFinished(() => (spy.mockRestore(), syncBuiltinESMExports()));
  return () => additions;
}

test('a partitioned table larger than memory is whole, though an executor is lost', async () => {
  const additions = midway(async () => manager.kill((await manager.executors()).find(({ alive }) => alive)!.id));
  await table.write.partitionBy('k').parquet('large', { compression: 'none' });
  expect(additions()).toBeGreaterThan(3);
  expect(3 * statSync(join(folder, 'large/k=0/part-00000.parquet')).size).toBeGreaterThan(BUDGET);
  expect(await totalsIn('large/*/*.parquet')).toEqual([ROWS, (ROWS * (ROWS - 1)) / 2, 0]);
});

test('so is gzipped text', async () => {
  await spark.range(0, 100_000, 1, 50).selectExpr("repeat('x', 999) AS line").write.text('lines.gz');
  let size = 0;
  for await (const chunk of createReadStream(join(folder, 'lines.gz')).pipe(createGunzip())) size += chunk.length;
  expect(size).toBe(100_000_000);
});

test.each([
  ['Stop', () => manager.cancel(), /stop|cancel/i],
  [
    'a full disk',
    () => Promise.reject(Object.assign(new Error('ENOSPC'), { syscall: 'write' })),
    /not written \(ENOSPC/,
  ],
])('after %s the old file is intact, and nothing else is left', async (_, fault, message) => {
  addFile('old.csv', 'id,k,hash\n1,1,1\n');
  midway(fault);
  await expect(table.write.mode('append').csv('old.csv')).rejects.toThrow(message);
  expect([readFileSync(join(folder, 'old.csv'), 'utf8'), drafts()]).toEqual(['id,k,hash\n1,1,1\n', []]);
});

test('a write starts afresh when a late row changes the type of a column that it reads', async () => {
  const lines = 700_000;
  addFile('late.csv', `n,text\n${`1,${'x'.repeat(100)}\n`.repeat(lines)}1.5,x\n`);
  await spark.read.csv('late.csv').select('n').write.mode('overwrite').csv('late.csv');
  expect(readFileSync(join(folder, 'late.csv'), 'utf8') === `n\n${'1.0\n'.repeat(lines)}1.5\n`).toBe(true);
});
