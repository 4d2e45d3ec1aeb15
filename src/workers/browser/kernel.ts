import '../operators.ts';
import { readBrowserFile } from '../../engine/core/host/browser-files.ts';
import { acceptBrowserPort, browserThreads } from '../../engine/core/host/browser-threads.ts';
import { runKernelThread } from '../../notebook/kernel/kernel-thread.ts';
import executorUrl from './executor.ts?worker&url';
import { prepareForCells } from './prepare-for-cells.ts';
import { loaderBlobUrl, loaderUrl } from './worker-scripts.ts';

// Local mode keeps the only way to start a worker, and can start only executors, which lock themselves down too.
// The options have no prototype, so that no getter planted by a cell runs inside the constructor.
const KeptWorker = Worker;
const options = { __proto__: null, name: 'executor' } as WorkerOptions;
// A kernel is made from a blob when scripts come with no policy.
const executorScript =
  location.protocol === 'blob:' ? loaderBlobUrl(executorUrl) : loaderUrl(executorUrl, location.href);
await prepareForCells();

runKernelThread(await acceptBrowserPort(), {
  ...browserThreads(() => new KeptWorker(executorScript, options)),
  readFile: readBrowserFile,
  onUncaught(report) {
    addEventListener('unhandledrejection', (event) => {
      event.preventDefault();
      report(event.reason, 'rejection');
    });
    addEventListener('error', (event) => {
      event.preventDefault();
      report(event.error, 'exception');
    });
  },
});
