import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defaultNodeNames, NO_STORAGE, type NodeAddress, type StorageHost } from './storage-host.ts';

const NODES_FOLDER = 'nodes';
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
  return navigator.storage.getDirectory().catch((error: Error) => {
    throw new NoStorageError(
      `This browser refuses Kindling its private file system (${error.message}), as some do in a private window. ` +
        'Allow this site to store data, or write a file with df.write.parquet(name).',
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
  return folders.flatMap((folder) => (folder ? [{ name: folder.name, folder }] : []));
}

async function createNodes(): Promise<void> {
  await openNodes(true);
}

/** Nine folders of the origin's private file system. */
export const browserStorage: StorageHost = {
  findNodes: () => openNodes(false),
  createNodes,
  replaceNodes: createNodes,
  lock: (timeoutMs) =>
    new Promise((resolve) => {
      const hold = (): Promise<void> =>
        new Promise((release) => resolve({ check: async () => {}, release: async () => release() }));
      navigator.locks
        .request(LOCK_NAME, { signal: AbortSignal.timeout(timeoutMs) }, hold)
        .catch(() => resolve(undefined));
    }),
};
