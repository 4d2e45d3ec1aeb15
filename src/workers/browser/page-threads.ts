import { browserThreads } from '../../engine/core/host/browser-threads.ts';
import driverUrl from './driver.ts?worker&url';
import executorUrl from './executor.ts?worker&url';
import kernelUrl from './kernel.ts?worker&url';
import pythonUrl from './python.ts?worker&url';
import { loaderUrl } from './worker-scripts.ts';
import writerUrl from './writer.ts?worker&url';

export const WORKER_URLS = {
  kernel: kernelUrl,
  driver: driverUrl,
  executor: executorUrl,
  python: pythonUrl,
  writer: writerUrl,
};

export type WorkerRole = keyof typeof WORKER_URLS;

/** How the page starts its workers. */
export const pageThreads = browserThreads(
  (role: WorkerRole) => new Worker(loaderUrl(WORKER_URLS[role], document.baseURI), { name: role }),
);
