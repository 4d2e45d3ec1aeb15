import '../operators.ts';
import { readBrowserFile } from '../../engine/core/host/browser-files.ts';
import { acceptBrowserPort, browserThreads } from '../../engine/core/host/browser-threads.ts';
import { runKernelThread } from '../../notebook/kernel/kernel-thread.ts';
import { lockDown } from '../../notebook/trust/lockdown.ts';
import executorUrl from './executor.ts?worker&url';

// Local mode keeps the only way to start a worker, and can start only executors, which lock themselves down too.
// The options have no prototype, so that no getter planted by a cell runs inside the constructor.
const KeptWorker = Worker;
const options = { __proto__: null, type: 'module', name: 'executor' } as WorkerOptions;
const executorScript = location.protocol === 'blob:' ? inheritingPolicy(executorUrl) : executorUrl;
lockDown();

/** A kernel is made from a blob when scripts come with no policy. A worker made from a blob inherits its maker's. */
function inheritingPolicy(url: string): string {
  return URL.createObjectURL(new Blob([`import ${JSON.stringify(url)};`], { type: 'text/javascript' }));
}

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
