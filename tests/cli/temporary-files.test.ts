import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeWhole } from '../../src/engine/core/host/node-files.ts';
import { removeAbandonedFiles, withTemporaryFile } from '../../src/engine/core/host/temporary-files.ts';
import { fileLog } from '../../src/io/documents/file-log.ts';
import { startCli } from '../support/cli.ts';

/** Preloaded, it holds each write just before its temporary file is flushed or gets its name. */
const HOLD_WRITES = `const fs = require('node:fs/promises');
  const { open } = fs;
  fs.open = (path, flags) => (flags === 'r+' ? fs.rename() : open(path, flags));
  fs.rename = () => new Promise(() => { console.log('held'); setInterval(() => {}, 1000); });
  require('node:module').syncBuiltinESMExports();`;

function newFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const temporaryIn = (folder: string) => readdirSync(folder).filter((name) => name.endsWith('.tmp'));

async function startHeld(folder: string, source: string, args: string[]) {
  writeFileSync(join(folder, 'hold.cjs'), HOLD_WRITES);
  writeFileSync(join(folder, 'book.md'), `\`\`\`ts\n${source}\n\`\`\`\n`);
  const running = startCli(folder, args, ['--require', './hold.cjs']);
  onTestFinished(() => void running.child.kill('SIGKILL'));
  await once(running.child.stdout, 'data');
  return running;
}

const startBlank = (folder: string) =>
  startHeld(folder, '// BEGIN SOLUTION\n1\n// END SOLUTION', ['blank', 'book.md', '--out', 'copy.md']);

test('a signal removes the files of a write and of a download', async () => {
  const [folder, systemFolder] = [newFolder(), newFolder()];
  const server = createServer((_, response) => response.end('a\n1\n')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  vi.stubEnv('TMPDIR', systemFolder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const source = `await spark.read.csv('http://127.0.0.1:${(server.address() as AddressInfo).port}/a.csv').write.csv('b.csv')`;
  const { child, exited } = await startHeld(folder, source, ['run', 'book.md', '--executors', '1']);
  const counts = () => [temporaryIn(folder).length, readdirSync(systemFolder).length];
  expect(counts()).toEqual([1, 1]);
  child.kill('SIGHUP');
  child.kill('SIGTERM');
  await exited;
  expect(counts()).toEqual([0, 0]);
});

test("a later write removes a killed writer's file, but not a live writer's or the user's", async () => {
  const folder = newFolder();
  const live = await startBlank(folder);
  const [liveFile] = temporaryIn(folder);
  const killed = await startBlank(folder);
  killed.child.kill('SIGKILL');
  await killed.exited;
  const usersOwn = ['.kindling-notes.tmp', 'data.tmp'];
  for (const name of usersOwn) writeFileSync(join(folder, name), '');
  expect(temporaryIn(folder)).toHaveLength(4);
  await writeWhole(join(folder, 'other'), new Blob(['1']));
  expect(temporaryIn(folder).sort()).toEqual([liveFile, ...usersOwn].sort());
  live.child.kill('SIGINT');
  expect(await live.exited).toEqual([null, 'SIGINT']);
  expect(temporaryIn(folder).sort()).toEqual(usersOwn);
});

test("a folder stays while a dead owner's child runs, and another machine's file until it is a day old", async () => {
  const machine = await withTemporaryFile(
    newFolder(),
    async (path) => /kindling-(\w{12})-\d+-\w+\.tmp$/.exec(path)![1],
  );
  const folder = newFolder();
  const unusedPid = 2 ** 30;
  const [shared, alone, recent, old] = [machine, machine, 'a'.repeat(12), 'a'.repeat(12)].map(
    (owner, i) => `kindling-${owner}-${unusedPid}-${String(i).repeat(16)}.tmp`,
  );
  for (const name of [shared, alone, recent, old]) mkdirSync(join(folder, name));
  writeFileSync(join(folder, shared, `.process-${process.pid}`), '');
  writeFileSync(join(folder, alone, `.process-${unusedPid}`), '');
  utimesSync(join(folder, old), new Date(0), new Date(Date.now() - 25 * 3600_000));
  await removeAbandonedFiles(folder);
  expect(readdirSync(folder).sort()).toEqual([shared, recent].sort());
});

test("reading a collection removes a killed writer's draft", async () => {
  const root = newFolder();
  const log = fileLog(root);
  await log.append('c', { after: 0, record: Uint8Array.of(1), keepFrom: 1 });
  const folder = join(root, readdirSync(root)[0]);
  writeFileSync(join(folder, 'draft'), 'half');
  expect((await log.read('c', 0)).records).toEqual([Uint8Array.of(1)]);
  expect(readdirSync(folder).sort()).toEqual(['1.record', 'name.json']);
});
