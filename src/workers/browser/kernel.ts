import '../operators.ts';
import { readBrowserFile } from '../../engine/core/host/browser-files.ts';
import { acceptBrowserPort, browserThreads } from '../../engine/core/host/browser-threads.ts';
import { runKernelThread } from '../../notebook/kernel/kernel-thread.ts';
import executorUrl from './executor.ts?worker&url';
import { prepareForCells } from './prepare-for-cells.ts';
import pythonUrl from './python.ts?worker&url';
import { loaderBlobUrl, loaderUrl } from './worker-scripts.ts';

// This keeps the only way to start a worker. It starts only Python and local mode's executors, which lock themselves down too.
// The options have no prototype, so that no getter planted by a cell runs inside the constructor.
const KeptWorker = Worker;
const optionsFor = (name: string): WorkerOptions => ({ __proto__: null, name }) as WorkerOptions;
// A kernel is made from a blob when scripts come with no policy.
const scriptFor = (url: string): string =>
  location.protocol === 'blob:' ? loaderBlobUrl(url) : loaderUrl(url, location.href);
const executorScript = scriptFor(executorUrl);
const pythonScript = scriptFor(pythonUrl);
await prepareForCells();

runKernelThread(await acceptBrowserPort(), {
  ...browserThreads(
    (role: string) => new KeptWorker(role === 'python' ? pythonScript : executorScript, optionsFor(role)),
  ),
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
