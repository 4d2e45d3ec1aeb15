import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { WORKERS_FOLDER } from './spark.ts';
import { expireLocks, NINE, openStore, scratchNodes } from './storage.ts';

const CLI = fileURLToPath(new URL('cli.js', WORKERS_FOLDER));
const ROWS = 1_000_000;
let notebooks = 0;

/** `kindling run` of one cell, in `folder`. */
export function runCell(folder: string, source: string, flags: string[] = [], nodeArgs: string[] = []) {
  const file = `book-${++notebooks}.md`;
  writeFileSync(join(folder, file), `\`\`\`ts\n${source}\n\`\`\`\n`);
  const child = spawn(process.execPath, [...nodeArgs, CLI, 'run', file, '--executors', '1', ...flags], { cwd: folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { child, ended: ended.then(([stdout, stderr, [code, signal]]) => ({ stdout, stderr, code, signal })) };
}

const tableOf = (value: number) => `spark.range(${ROWS}).selectExpr('id', '${value} AS version')`;

export const KILLED_OPERATIONS = {
  overwrite: `await ${tableOf(2)}.write.saveAsTable('t', { mode: 'overwrite' })`,
  encode: "await spark.storage.encode('t')",
  repair: 'await spark.storage.repair()',
};

/** Preloaded, it never lets a table's new entry get its name, so that even a late signal comes before the commit. */
const HOLD_COMMIT = `import fs from 'node:fs/promises';
const { rename } = fs;
fs.rename = (from, to) => (to.endsWith('.entry') ? new Promise(() => setInterval(() => {}, 1000)) : rename(from, to));`;

/** Sends SIGKILL as soon as the operation has touched `count` files with that suffix, and checks what is left. */
export async function killDuring(operation: keyof typeof KILLED_OPERATIONS, suffix: string, count: number) {
  const nodes = scratchNodes();
  const { spark, storage, manager } = openStore(nodes);
  await spark.range(ROWS).selectExpr('id', '1 AS version').write.saveAsTable('t');
  if (operation === 'repair') {
    await storage.encode('t');
    for (const node of [1, 2, 3]) nodes.filesOn(node, '.piece').forEach((path) => writeFileSync(path, 'damaged'));
  }

  // A slow executor gives the signal time to arrive between two tasks' writes.
  const source = `await spark.configure({ slowdown: [${suffix === '.piece' ? 4 : 1}] })\n${KILLED_OPERATIONS[operation]}\nwhile (true) {}`;
  const hold = suffix === '.piece' ? ['--import', `data:text/javascript,${encodeURIComponent(HOLD_COMMIT)}`] : [];
  const { child, ended } = runCell(nodes.folder, source, ['--data-dir', '.'], hold);
  const touched = new Set<string>();
  const noteFile = (path: string) => {
    if (path.endsWith(suffix) && touched.add(path).size === count) child.kill('SIGKILL');
  };
  const watchers = NINE.map((node) => watch(nodes.node(node), (_, name) => noteFile(join(nodes.node(node), name!))));
  expect((await ended).signal).toBe('SIGKILL');
  for (const watcher of watchers) watcher.close();
  const wasLocked = nodes.files().some((path) => path.includes('/lock.'));
  expireLocks(nodes);

  const summary = () => spark.sql('SELECT version, count(*) AS n, sum(id) AS total FROM t GROUP BY version').collect();
  const found = await summary();
  expect(found).toEqual([
    { version: expect.toBeOneOf(operation === 'overwrite' ? [1, 2] : [1]), n: ROWS, total: (ROWS * (ROWS - 1)) / 2 },
  ]);
  await (operation === 'repair' ? storage.repair() : manager.services.storage.finishMaintenance());
  expect(await storage.status('t')).toMatchObject({ damaged: 0, storedBytes: nodes.bytes() });
  await spark.cluster.dropKeptResults();
  expect(await summary()).toEqual(found);
  return { wasLocked, version: found[0].version };
}
