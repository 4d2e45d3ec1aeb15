import { readBrowserFile } from '../../engine/core/host/browser-files.ts';
import type { FileStore, ThreadHost } from '../../engine/core/host/host.ts';
import { browserLog } from '../../io/documents/browser-log.ts';
import type { ServiceHost } from '../../io/services.ts';
import { listenInBrowser } from '../../io/sockets/browser-socket.ts';
import { browserStorage } from '../../io/tables/nodes/browser-storage.ts';
import type { WorkerRole } from './page-threads.ts';

/** Only Chromium tells the device's memory. */
const ASSUMED_DEVICE_GIB = 4;

export function browserHost(
  threads: ThreadHost<WorkerRole>,
  files: FileStore,
  requireConsent: (url: URL) => Promise<void>,
  packages: ServiceHost['packages'],
): ServiceHost {
  const { deviceMemory = ASSUMED_DEVICE_GIB } = navigator as { deviceMemory?: number };
  return {
    ...threads,
    files,
    readFile: readBrowserFile,
    loadOperators: () => import('../operators.ts'),
    storage: browserStorage(() => threads.spawn('writer')),
    documents: { log: browserLog },
    listenToSocket: listenInBrowser(requireConsent),
    packages,
    cores: navigator.hardwareConcurrency,
    deviceMemoryBytes: deviceMemory * 2 ** 30,
    sharesMemory: globalThis.crossOriginIsolated && typeof SharedArrayBuffer === 'function',
  };
}
