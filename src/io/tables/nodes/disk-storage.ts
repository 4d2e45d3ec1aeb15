import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { lockFiles, STALE_LOCK_MS } from '../../locking/disk-lock.ts';
import { describeFailure } from './folder.ts';
import { defaultNodeNames, type NodeAddress, type StorageHost, type StoreLock } from './storage-host.ts';

/** The name has the form that earlier releases look for, so they respect this lock too. */
const LOCK_FILE = 'lock.0.0.0';

async function makeFolder(path: string, recursive: boolean): Promise<void> {
  await mkdir(path, { recursive }).catch(({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'EEXIST') return;
    throw new KindlingError(`The storage node ${path} cannot be made (${message}). Check its path and its disk.`);
  });
}

async function checkDistinct(nodes: { name: string; folder: string }[]): Promise<NodeAddress[]> {
  const paths = await Promise.all(nodes.map(({ folder }) => realpath(folder).catch(() => folder)));
  const repeated = paths.findIndex((path, i) => paths.indexOf(path) < i);
  if (repeated < 0) return nodes;
  const names = `"${nodes[paths.indexOf(paths[repeated])].name}" and "${nodes[repeated].name}"`;
  throw new KindlingError(`The storage nodes ${names} are one folder. Give each node a folder of its own.`);
}

/** Earlier releases lock with a file for each process, `lock.HOST.PID.RANDOM`. This removes those that are stale. */
async function hasOlderLock(folder: string): Promise<boolean> {
  for (const name of await readdir(folder)) {
    if (!name.startsWith('lock.') || name === LOCK_FILE) continue;
    if (Date.now() - (await stat(join(folder, name))).mtimeMs < STALE_LOCK_MS) return true;
    await rm(join(folder, name));
  }
  return false;
}

/** The lock is on every node, since the nodes are all that two processes are sure to share. */
async function lockNodes(nodes: NodeAddress[], timeoutMs: number): Promise<StoreLock | undefined> {
  const folders = nodes.map(({ folder }) => folder as string);
  const paths = folders.map((folder) => join(folder, LOCK_FILE));
  const lock = await lockFiles(paths, timeoutMs).catch((error: unknown) => {
    throw new KindlingError(`The storage nodes cannot be changed, because ${describeFailure(error)}.`);
  });
  if (!lock) return undefined;
  const olderLocks = await Promise.all(folders.map((folder) => hasOlderLock(folder).catch(() => false)));
  if (olderLocks.includes(true)) return lock.release().then(() => undefined);
  return {
    async check() {
      if (await lock.renew()) return;
      throw new KindlingError(
        'This process lost its lock on the storage nodes, perhaps while it was suspended. Try again.',
      );
    },
    release: () => lock.release(),
  };
}

function withLock(host: Omit<StorageHost, 'lock'>): StorageHost {
  return { ...host, lock: async (timeoutMs) => lockNodes(await host.findNodes(), timeoutMs) };
}

/** The nodes are the folders, and links to folders, in `dataFolder/nodes`. Nine are created if there are none. */
export function storageIn(dataFolder: string): StorageHost {
  const parent = resolve(dataFolder, 'nodes');

  async function names(): Promise<string[]> {
    const entries = await readdir(parent, { withFileTypes: true }).catch(({ code, message }: NodeJS.ErrnoException) => {
      if (code === 'ENOENT') return [];
      throw new KindlingError(`The storage nodes in ${parent} cannot be listed (${message}). Check --data-dir.`);
    });
    return entries
      .filter((entry) => (entry.isDirectory() || entry.isSymbolicLink()) && !/^\.|^lost\+found$/.test(entry.name))
      .map(({ name }) => name)
      .sort(new Intl.Collator('en', { numeric: true }).compare);
  }

  async function makeAll(folder: string, wanted: string[]): Promise<void> {
    for (const name of wanted) await makeFolder(join(folder, name), true);
  }

  return withLock({
    findNodes: async () => checkDistinct((await names()).map((name) => ({ name, folder: join(parent, name) }))),
    async createNodes() {
      if (existsSync(parent)) return (await names()).length > 0 ? undefined : makeAll(parent, defaultNodeNames());
      // Create all nine atomically, or another process could take the first few for a set that the user chose.
      const draft = `${parent}.draft`;
      try {
        await makeAll(draft, defaultNodeNames());
        await rename(draft, parent);
      } catch (error) {
        if (!existsSync(parent)) throw error;
        await rm(draft, { recursive: true, force: true, maxRetries: 3 });
      }
    },
    async replaceNodes(size) {
      const present = await names();
      const unused = defaultNodeNames(size).filter((name) => !present.includes(name));
      await makeAll(parent, unused.slice(0, Math.max(0, size - present.length)));
    },
  });
}

/** Folders that the user named. One that has vanished may be on an unmounted disk, so it is never made again. */
export function storageOn(folders: string[]): StorageHost {
  const nodes = folders.map((name) => ({ name, folder: resolve(name) }));
  return withLock({
    findNodes: () => checkDistinct(nodes),
    async createNodes() {
      for (const { folder } of nodes) await makeFolder(folder, false);
    },
    replaceNodes: async () => {},
  });
}
