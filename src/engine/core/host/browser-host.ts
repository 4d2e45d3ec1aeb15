import { KindlingError } from '../common/errors.ts';
import { browserStorage } from '../../../io/tables/nodes/browser-storage.ts';
import { browserLog } from '../../../io/documents/browser-log.ts';
import { listenInBrowser } from '../../../io/sockets/browser-socket.ts';
import type { FileStore, Host, ReadFile, ThreadHost } from './host.ts';

/** Only Chromium tells the device's memory. */
const ASSUMED_DEVICE_GIB = 4;

export function browserHost(threads: ThreadHost, files: FileStore, requireConsent: (url: URL) => Promise<void>): Host {
  const { deviceMemory = ASSUMED_DEVICE_GIB } = navigator as { deviceMemory?: number };
  return {
    ...threads,
    files,
    storage: browserStorage,
    documents: { log: browserLog },
    listenToSocket: listenInBrowser(requireConsent),
    cores: navigator.hardwareConcurrency,
    deviceMemoryBytes: deviceMemory * 2 ** 30,
    sharesMemory: globalThis.crossOriginIsolated,
  };
}

export const readBrowserFile: ReadFile = async ({ name, content }, start, end) => {
  try {
    return new Uint8Array(await (content as Blob).slice(start, end).arrayBuffer());
  } catch {
    throw new KindlingError(`"${name}" can no longer be read: it was changed or removed. Add it again.`);
  }
};
