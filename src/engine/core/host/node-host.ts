import { availableParallelism, totalmem } from 'node:os';
import type { DocumentHost } from '../../../io/documents/host.ts';
import type { StorageHost } from '../../../io/tables/nodes/storage-host.ts';
import { listenInNode } from '../../../io/sockets/node-socket.ts';
import type { FileStore, Host } from './host.ts';
import { nodeThreads } from './node-threads.ts';

export function nodeHost(workersFolder: URL, files: FileStore, storage: StorageHost, documents: DocumentHost): Host {
  return {
    ...nodeThreads(workersFolder),
    files,
    storage,
    documents,
    listenToSocket: listenInNode,
    cores: availableParallelism(),
    deviceMemoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    sharesMemory: true,
  };
}
