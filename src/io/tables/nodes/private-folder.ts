import { draftOf, type Folder } from './folder.ts';

/** In the root of the origin's private file system. It holds a folder for each node. */
export const NODES_FOLDER = 'nodes';

/** Methods that every browser has for private files, but that TypeScript's DOM types lack. */
interface PrivateFileHandle extends FileSystemFileHandle {
  move(folder: FileSystemDirectoryHandle, name: string): Promise<void>;
  createSyncAccessHandle(): Promise<{
    truncate(size: number): void;
    write(bytes: Uint8Array, options: { at: number }): number;
    flush(): void;
    close(): void;
  }>;
}

export interface FileWriter {
  /** Creates or overwrites a file of a node, and flushes it. */
  write(node: string, name: string, bytes: Uint8Array): void | Promise<void>;
}

/** How one thread reaches the nodes. */
export interface PrivateFiles extends FileWriter {
  nodesFolder(): Promise<FileSystemDirectoryHandle>;
}

let files: PrivateFiles;

export function setPrivateFiles(access: PrivateFiles): void {
  files = access;
}

/**
 * Sets a worker up. Await it before any code of a cell can run there: such code could intercept the root's handle, and
 * with it whatever else the origin stores. A failure is kept for whoever uses a node.
 */
export async function keepNodesFolder(): Promise<void> {
  const open = async (): Promise<FileSystemDirectoryHandle> =>
    (await navigator.storage.getDirectory()).getDirectoryHandle(NODES_FOLDER, { create: true });
  const opened = open();
  await opened.catch(() => {});
  setPrivateFiles({ nodesFolder: () => opened, write: writeInWorker });
}

async function openNode(node: string): Promise<FileSystemDirectoryHandle> {
  return (await files.nodesFolder()).getDirectoryHandle(node);
}

async function openFile(node: string, name: string, options?: { create: true }): Promise<PrivateFileHandle> {
  return (await openNode(node)).getFileHandle(name, options) as Promise<PrivateFileHandle>;
}

/** In Chromium, `createSyncAccessHandle` never settles if the file's handle is garbage-collected meanwhile. */
const filesBeingOpened = new Set<PrivateFileHandle>();

export async function writeInWorker(node: string, name: string, bytes: Uint8Array): Promise<void> {
  const file = await openFile(node, name, { create: true });
  filesBeingOpened.add(file);
  const handle = await file.createSyncAccessHandle().finally(() => filesBeingOpened.delete(file));
  try {
    handle.truncate(0);
    // In a private window, Chromium gives a nonsensical count when it is full, and throws nothing.
    if (handle.write(bytes, { at: 0 }) !== bytes.length)
      throw new DOMException('The write was cut short.', 'QuotaExceededError');
    handle.flush();
  } finally {
    handle.close();
  }
}

/** A node in the origin's private file system. Reading locks nothing, so it never hinders another tab. */
export function privateFolder(node: string): Folder {
  const read = async (name: string): Promise<File> => (await openFile(node, name)).getFile();
  return {
    list: async () => Array.fromAsync((await openNode(node)).keys()),
    read: async (name) => new Uint8Array(await (await read(name)).arrayBuffer()),
    async readInto(name, target) {
      const file = await read(name);
      if (file.size !== target.length) return false;
      target.set(new Uint8Array(await file.arrayBuffer()));
      return true;
    },
    create: async (name, bytes) => files.write(node, name, bytes),
    async publish(name, bytes) {
      await files.write(node, draftOf(name), bytes);
      await (await openFile(node, draftOf(name))).move(await openNode(node), name);
    },
    async mark(name) {
      await openFile(node, name, { create: true });
    },
    remove: async (name) => (await openNode(node)).removeEntry(name),
  };
}
