const DEFAULT_NODE_COUNT = 9;

/** The name of the error from a host that has no storage at all. */
export const NO_STORAGE = 'NoStorageError';

/** The way to one storage node, from any thread. It leads nowhere else. */
export interface NodeAddress {
  name: string;
  folder: string | FileSystemDirectoryHandle;
}

/** The right to change the store, which one tab or process has at a time. It ends with its holder. */
export interface StoreLock {
  /** Throws if the lock was taken away, because its holder seemed dead. */
  check(): Promise<void>;
  release(): Promise<void>;
}

/** What the table store needs from the browser or from Node. Its methods reject with a message fit to show. */
export interface StorageHost {
  /** It creates nothing. A node that it gives may prove unreachable. */
  findNodes(): Promise<NodeAddress[]>;
  /** Makes the folders of a store that is about to be used for the first time. */
  createNodes(): Promise<void>;
  /** Makes empty folders for those that have vanished from a store of `size` nodes, where that is safe. */
  replaceNodes(size: number): Promise<void>;
  /** Undefined if another tab or process still has it after that time. */
  lock(timeoutMs: number): Promise<StoreLock | undefined>;
}

export function defaultNodeNames(count = DEFAULT_NODE_COUNT): string[] {
  return Array.from({ length: count }, (_, i) => `node-${i + 1}`);
}
