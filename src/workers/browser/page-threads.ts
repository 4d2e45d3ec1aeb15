import { browserThreads } from '../../engine/host/browser-threads.ts';
import driverUrl from './driver.ts?worker&url';
import executorUrl from './executor.ts?worker&url';
import kernelUrl from './kernel.ts?worker&url';

const URLS = { kernel: kernelUrl, driver: driverUrl, executor: executorUrl };

/** How the page starts its workers. */
export const pageThreads = browserThreads((role) => new Worker(URLS[role], { type: 'module', name: role }));
