import { existsSync, mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { lockFiles } from '../../../src/io/locking/disk-lock.ts';
import { storageIn } from '../../../src/io/tables/nodes/disk-storage.ts';
import { expireLocks, openStore, scratchNodes } from '../../support/storage.ts';

function lockPaths() {
  const { folder } = scratchNodes();
  return ['a', 'b', 'c'].map((name) => join(folder, name));
}

test('a lock is renewed, and keeps others out until it is released', async () => {
  const paths = lockPaths();
  const lock = (await lockFiles(paths, 0))!;
  utimesSync(paths[0], 0, 0);
  await vi.waitUntil(() => statSync(paths[0]).mtimeMs > 0, 10_000);
  expect(await lockFiles(paths.toReversed(), 50)).toBeUndefined();
  await lock.release();
  expect(paths.filter(existsSync)).toEqual([]);
});

test('of several that take over a stale lock at once, one holds it at a time', async () => {
  const paths = lockPaths();
  let holders = 0;
  async function hold() {
    const lock = (await lockFiles(paths, 30_000))!;
    expect(++holders).toBe(1);
    await new Promise((wake) => setTimeout(wake, 10));
    holders--;
    await lock.release();
  }
  for (let round = 0; round < 10; round++) {
    // Earlier releases left a folder as the lock of a collection.
    for (const path of paths) mkdirSync(path);
    for (const path of paths) utimesSync(path, 0, 0);
    await Promise.all([hold(), hold(), hold(), hold()]);
  }
});

test("a holder that lost the store's lock cannot commit, and leaves its successor's alone", async () => {
  const nodes = scratchNodes();
  const host = storageIn(nodes.folder);
  await host.createNodes();
  const first = (await host.lock(0))!;
  expireLocks(nodes);
  const second = (await host.lock(0))!;
  await expect(first.check()).rejects.toThrow(/lost its lock/);
  await first.release();
  await second.check();
  await second.release();
});

test("an earlier release's lock is respected while it is renewed, and then removed", async () => {
  const nodes = scratchNodes();
  const { save } = openStore(nodes);
  await save('t', [{ id: 0 }]);
  writeFileSync(join(nodes.node(2), 'lock.0123456789ab.4242.0b8e6f0c-5d3a-4c1e-9f27-6a1d2c3b4e5f'), '');
  await expect(save('u', [{ id: 0 }])).rejects.toThrow(/Another tab or process/);
  expireLocks(nodes);
  await save('u', [{ id: 0 }]);
  expect(readdirSync(nodes.node(2)).filter((name) => name.startsWith('lock.'))).toEqual([]);
});
