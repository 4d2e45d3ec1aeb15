import { availableParallelism, totalmem } from 'node:os';
import type { FileStore, Host } from './host.ts';
import { nodeThreads } from './node-threads.ts';

export function nodeHost(workersFolder: URL, files: FileStore): Host {
  return {
    ...nodeThreads(workersFolder),
    files,
    cores: availableParallelism(),
    deviceMemoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    sharesMemory: true,
  };
}
