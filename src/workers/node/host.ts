import { availableParallelism, totalmem } from 'node:os';
import type { FileStore } from '../../engine/core/host/host.ts';
import { readNodeFile } from '../../engine/core/host/node-files.ts';
import { nodeThreads } from '../../engine/core/host/node-threads.ts';
import type { DocumentHost } from '../../io/documents/host.ts';
import type { ServiceHost } from '../../io/services.ts';
import { listenInNode } from '../../io/sockets/node-socket.ts';
import type { StorageHost } from '../../io/tables/nodes/storage-host.ts';

export function nodeHost(
  workersFolder: URL,
  files: FileStore,
  storage: StorageHost,
  documents: DocumentHost,
): ServiceHost {
  return {
    ...nodeThreads(workersFolder),
    files,
    readFile: readNodeFile,
    loadOperators: () => import('../operators.ts'),
    storage,
    documents,
    listenToSocket: listenInNode,
    cores: availableParallelism(),
    deviceMemoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    sharesMemory: true,
  };
}
