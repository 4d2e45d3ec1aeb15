import { Store } from '../common/store.ts';

const RELOAD_GUARD = 'kindling-reloaded';
const ACTIVATION_TIMEOUT_MS = 20_000;

export const offlineState = new Store<'incomplete' | 'ready' | 'update-ready'>('incomplete');

export const isPythonKept = new Store(false);

/**
 * Makes the service worker control the page. It adds the headers for cross-origin isolation and the workers' content
 * security policy. That takes one reload on a first visit and after a hard reload. Resolves when the app should start,
 * isolated or not.
 */
export async function registerServiceWorker(): Promise<void> {
  if (import.meta.env.DEV) return;
  try {
    const { serviceWorker } = navigator;
    const hasReloaded = sessionStorage.getItem(RELOAD_GUARD) !== null;
    sessionStorage.removeItem(RELOAD_GUARD);
    const registering = serviceWorker.register('service-worker.js').then(watchForUpdates);
    // Registration fails when offline, but the installed service worker still serves the page.
    registering.catch(() => {});
    if (serviceWorker.controller || hasReloaded) return;
    const timeout = new Promise((_, reject) => setTimeout(reject, ACTIVATION_TIMEOUT_MS));
    await Promise.race([registering.then(() => serviceWorker.ready), timeout]);
    sessionStorage.setItem(RELOAD_GUARD, '');
  } catch {
    // Plain HTTP, or a browser that blocks service workers or storage. The page shows a notice of the consequences.
    return;
  }
  location.reload();
  await new Promise(() => {});
}

function postToWorker(
  worker: ServiceWorker | null | undefined,
  command: 'complete-offline-copy' | 'keep-python' | 'take-over',
): Promise<boolean> {
  const { port1, port2 } = new MessageChannel();
  worker?.postMessage(command, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }: MessageEvent<boolean>) => resolve(data)));
}

/** Has the service worker cache the files that the app has not loaded yet, and resume after a lost connection. */
export function completeOfflineCopy(): void {
  addEventListener('online', completeOfflineCopy);
  void postToWorker(navigator.serviceWorker?.controller, 'complete-offline-copy').then(
    (isDone) => isDone && offlineState.get() === 'incomplete' && offlineState.set('ready'),
  );
}

/** Adds Python to the offline copy, now and in every later version. It resumes after a lost connection. */
export async function keepPython(): Promise<void> {
  const worker = navigator.serviceWorker?.controller;
  if (!worker || isPythonKept.get()) return;
  if (await postToWorker(worker, 'keep-python')) isPythonKept.set(true);
  else addEventListener('online', () => void keepPython(), { once: true });
}

/** Reloads the page as the new version. Returns false instead while the app is open in another tab. */
export async function applyUpdate(): Promise<boolean> {
  const { serviceWorker } = navigator;
  const { waiting } = await serviceWorker.ready;
  if (waiting) {
    const replaced = new Promise((resolve) => serviceWorker.addEventListener('controllerchange', resolve));
    if (!(await postToWorker(waiting, 'take-over'))) return false;
    await replaced;
  }
  location.reload();
  return true;
}

function watchForUpdates(registration: ServiceWorkerRegistration): void {
  const check = (): void => {
    if (registration.waiting && navigator.serviceWorker.controller) offlineState.set('update-ready');
    registration.installing?.addEventListener('statechange', check, { once: true });
  };
  registration.addEventListener('updatefound', check);
  check();
}
