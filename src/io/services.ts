import { ClusterManager } from '../engine/core/cluster/cluster-manager.ts';
import type { ClusterOptions } from '../engine/core/cluster/settings.ts';
import type { Host } from '../engine/core/host/host.ts';
import { PACKAGE_SERVICE } from '../engine/python/package-requests.ts';
import type { DocumentHost } from './documents/host.ts';
import { DocumentService } from './documents/service.ts';
import type { PackageLoader } from './packages/package-loader.ts';
import { packageService } from './packages/package-service.ts';
import type { ListenToSocket } from './sockets/reconnection.ts';
import { socketService } from './sockets/socket-service.ts';
import type { StorageHost } from './tables/nodes/storage-host.ts';
import { StorageService } from './tables/service.ts';

/** What the core and its services need from the browser or from Node. */
export interface ServiceHost extends Host {
  readonly storage: StorageHost;
  readonly documents: DocumentHost;
  readonly listenToSocket: ListenToSocket;
  /** Gives the same loader each time. */
  readonly packages: () => Promise<PackageLoader>;
}

export type ClusterWithServices = ClusterManager<{ storage: StorageService }>;

/** A cluster manager with saved tables, `spark.db`, WebSockets and Python's packages. */
export function createCluster(host: ServiceHost, options?: ClusterOptions): ClusterWithServices {
  return new ClusterManager(host, options, (cluster) => ({
    storage: new StorageService(host.storage, cluster),
    documents: new DocumentService(host.documents),
    sockets: socketService(host.listenToSocket),
    [PACKAGE_SERVICE]: packageService(host.packages),
  }));
}
