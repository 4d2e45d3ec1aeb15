import { availableParallelism, totalmem } from 'node:os';
import type { StorageHost } from '../storage/nodes/storage-host.ts';
import type { FileStore, Host } from './host.ts';
import { nodeThreads } from './node-threads.ts';

export function nodeHost(workersFolder: URL, files: FileStore, storage: StorageHost): Host {
  return {
    ...nodeThreads(workersFolder),
    files,
    storage,
    cores: availableParallelism(),
    deviceMemoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    sharesMemory: true,
  };
}
