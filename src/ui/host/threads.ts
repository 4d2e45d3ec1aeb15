import { browserThreads } from '../../engine/core/host/browser-threads.ts';
import type { ThreadHost } from '../../engine/core/host/host.ts';
import { WORKER_POLICY } from '../../notebook/trust/policies.ts';
import { pageThreads, WORKER_URLS, type WorkerRole } from '../../workers/browser/page-threads.ts';
import { loaderBlobUrl } from '../../workers/browser/worker-scripts.ts';

let chosen: Promise<ThreadHost<WorkerRole>> | undefined;

/** Starts the app's workers, always under the workers' content security policy. */
export const threads: ThreadHost<WorkerRole> = {
  async spawn(role) {
    chosen ??= scriptsBringPolicy().then((bringPolicy) => (bringPolicy ? pageThreads : framedThreads()));
    return (await chosen).spawn(role);
  },
};

async function scriptsBringPolicy(): Promise<boolean> {
  if (import.meta.env.DEV || navigator.serviceWorker?.controller) return true;
  const response = await fetch('worker.js', { method: 'HEAD' }).catch(() => undefined);
  return response?.headers.get('Content-Security-Policy') === WORKER_POLICY;
}

/**
 * With neither a service worker nor headers from the host, a worker loaded by URL has no policy at all. A worker
 * created from a blob inherits its creator's policy, so workers are created by an empty frame that has theirs.
 */
async function framedThreads(): Promise<ThreadHost<WorkerRole>> {
  const frame = Object.assign(document.createElement('iframe'), { src: 'worker-frame.html', hidden: true });
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
  if (!frame.contentDocument?.querySelector('meta[http-equiv]')) {
    throw new Error('Cells cannot run, since the host did not serve worker-frame.html, or forbids frames.');
  }
  const realm = frame.contentWindow as unknown as typeof globalThis;
  return browserThreads(
    (role) => new realm.Worker(loaderBlobUrl(new URL(WORKER_URLS[role], document.baseURI).href, realm), { name: role }),
  );
}
