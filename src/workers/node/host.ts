import { availableParallelism, totalmem } from 'node:os';
import type { FileStore } from '../../engine/core/host/host.ts';
import { readNodeFile } from '../../engine/core/host/node-files.ts';
import { nodeThreads } from '../../engine/core/host/node-threads.ts';
import type { DocumentHost } from '../../io/documents/host.ts';
import { nodeWheels } from '../../io/packages/node-wheels.ts';
import { PackageLoader } from '../../io/packages/package-loader.ts';
import type { ServiceHost } from '../../io/services.ts';
import { listenInNode } from '../../io/sockets/node-socket.ts';
import type { StorageHost } from '../../io/tables/nodes/storage-host.ts';

export function nodeHost(
  workersFolder: URL,
  files: FileStore,
  storage: StorageHost,
  documents: DocumentHost,
  wheels = nodeWheels(workersFolder),
): ServiceHost {
  const packages = new PackageLoader(wheels);
  return {
    ...nodeThreads(workersFolder),
    files,
    readFile: readNodeFile,
    loadOperators: () => import('../operators.ts'),
    storage,
    documents,
    listenToSocket: listenInNode,
    packages: async () => packages,
    cores: availableParallelism(),
    deviceMemoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    sharesMemory: true,
  };
}
