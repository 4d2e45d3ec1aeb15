import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { lockFolders } from './disk-lock.ts';
import { defaultNodeNames, type NodeAddress, type StorageHost } from './storage-host.ts';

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

function withLock(host: Omit<StorageHost, 'lock'>): StorageHost {
  return {
    ...host,
    lock: async (timeoutMs) =>
      lockFolders(
        (await host.findNodes()).map(({ folder }) => folder as string),
        timeoutMs,
      ),
  };
}

/** The folders in `dataFolder/nodes`, and links to folders: nine new ones if there is none. */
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
      // All nine appear at once, or another process could take the first few for the user's choice.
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
