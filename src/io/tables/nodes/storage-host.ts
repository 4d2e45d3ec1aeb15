const DEFAULT_NODE_COUNT = 9;

/** The name of the error from a host that has no storage at all. */
export const NO_STORAGE = 'NoStorageError';

/** Lets any thread reach one storage node, and nothing outside it. */
export interface NodeAddress {
  name: string;
  /** Its path on a disk. In a browser the name is enough, and Safari could not send a folder's handle to a worker. */
  folder?: string;
}

/** The exclusive lock for changing the store. It does not outlast the tab or process that holds it for long. */
export interface StoreLock {
  /** Throws if the lock was taken over because its holder seemed dead. */
  check(): Promise<void>;
  release(): Promise<void>;
}

/** What the table store needs from the browser or from Node. Its methods reject with a message fit to show. */
export interface StorageHost {
  /** Creates nothing. A node that it returns may prove unreachable. */
  findNodes(): Promise<NodeAddress[]>;
  /** Makes the folders of a store that is about to be used for the first time. */
  createNodes(): Promise<void>;
  /** Makes empty folders for those that have vanished from a store of `size` nodes, where that is safe. */
  replaceNodes(size: number): Promise<void>;
  /** Undefined if another tab or process still holds the lock after the timeout. */
  lock(timeoutMs: number): Promise<StoreLock | undefined>;
}

export function defaultNodeNames(count = DEFAULT_NODE_COUNT): string[] {
  return Array.from({ length: count }, (_, i) => `node-${i + 1}`);
}
