import { readBrowserFile } from '../../engine/host/browser-host.ts';
import { acceptBrowserPort, browserThreads } from '../../engine/host/browser-threads.ts';
import { runKernelThread } from '../../notebook/kernel/kernel-thread.ts';
import { lockDown } from '../../notebook/trust/lockdown.ts';
import executorUrl from './executor.ts?worker&url';

// Local mode keeps the only way to start a worker, and can start only executors, which lock themselves down too.
// The options have no prototype, so that no getter planted by a cell runs inside the constructor.
const KeptWorker = Worker;
const options = { __proto__: null, type: 'module', name: 'executor' } as WorkerOptions;
lockDown();

runKernelThread(await acceptBrowserPort(), {
  ...browserThreads(() => new KeptWorker(executorUrl, options)),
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
