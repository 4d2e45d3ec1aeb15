import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Thread } from '../../../engine/core/host/host.ts';
import { connect, type Remote } from '../../../engine/core/host/rpc.ts';
import { NODES_FOLDER, setPrivateFiles, type FileWriter } from './private-folder.ts';
import { defaultNodeNames, NO_STORAGE, type NodeAddress, type StorageHost, type StoreLock } from './storage-host.ts';

const LOCK_NAME = 'kindling-tables';

class NoStorageError extends KindlingError {
  override name = NO_STORAGE;
}

async function privateRoot(): Promise<FileSystemDirectoryHandle> {
  if (!isSecureContext) {
    throw new NoStorageError(
      'Tables cannot be saved or opened on this page, because a browser gives no private file system to plain HTTP. ' +
        'Open Kindling over HTTPS or on localhost, or write a file with df.write.parquet(name).',
    );
  }
  if (!navigator.storage?.getDirectory) {
    throw new NoStorageError(
      'Tables cannot be saved or opened here, because this browser has no private file system. ' +
        'Use a recent Safari, Firefox, Chrome or Edge, or write a file with df.write.parquet(name).',
    );
  }
  return navigator.storage.getDirectory().catch((error: Error) => {
    throw new NoStorageError(
      `This browser refuses Kindling its private file system (${error.message}), as some do in a private window. ` +
        'Use an ordinary window, and allow this site to store data.',
    );
  });
}

async function openNodes(create: boolean): Promise<NodeAddress[]> {
  const absent = (error: Error): undefined => {
    if (error.name !== 'NotFoundError') throw error;
  };
  const parent = await (await privateRoot()).getDirectoryHandle(NODES_FOLDER, { create }).catch(absent);
  const names = defaultNodeNames();
  const folders = await Promise.all(
    names.map(async (name) => parent?.getDirectoryHandle(name, { create }).catch(absent)),
  );
  return folders.flatMap((folder) => (folder ? [{ name: folder.name }] : []));
}

async function createNodes(): Promise<void> {
  await openNodes(true);
}

function lock(timeoutMs: number): Promise<StoreLock | undefined> {
  return new Promise((resolve) => {
    const hold = (): Promise<void> =>
      new Promise((release) => resolve({ check: async () => {}, release: async () => release() }));
    navigator.locks
      .request(LOCK_NAME, { signal: AbortSignal.timeout(timeoutMs) }, hold)
      .catch(() => resolve(undefined));
  });
}

/** Nine folders of the origin's private file system. The thread that writes for the page starts with the first write. */
export function browserStorage(startWriter: () => Promise<Thread>): StorageHost {
  let starting: Promise<{ writer: Remote<FileWriter> }> | undefined;
  setPrivateFiles({
    nodesFolder: async () => (await privateRoot()).getDirectoryHandle(NODES_FOLDER),
    async write(node, name, bytes) {
      starting ??= startWriter().then(({ port }) => ({ writer: connect<FileWriter>(port) }));
      starting.catch(() => (starting = undefined));
      await (await starting).writer.write(node, name, bytes);
    },
  });
  return { findNodes: () => openNodes(false), createNodes, replaceNodes: createNodes, lock };
}
