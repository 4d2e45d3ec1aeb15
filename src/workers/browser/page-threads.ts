import { browserThreads } from '../../engine/core/host/browser-threads.ts';
import driverUrl from './driver.ts?worker&url';
import executorUrl from './executor.ts?worker&url';
import kernelUrl from './kernel.ts?worker&url';

export const WORKER_URLS = { kernel: kernelUrl, driver: driverUrl, executor: executorUrl };

/** How the page starts its workers. */
export const pageThreads = browserThreads((role) => new Worker(WORKER_URLS[role], { type: 'module', name: role }));
