import { PYTHON_FOLDER } from '../../engine/python/folders.ts';
import { securityHeaders } from '../../notebook/trust/policies.ts';

interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

/** DOM and service worker types cannot be in one TypeScript program, so this declares the parts that are used. */
declare const self: {
  /** The build puts the list of its files here. */
  __WB_MANIFEST: { url: string; revision: string | null }[];
  registration: ServiceWorkerRegistration;
  clients: { matchAll(options: { includeUncontrolled: true }): Promise<{ url: string }[]> };
  skipWaiting(): Promise<void>;
  oninstall: (event: ExtendableEvent) => void;
  onactivate: (event: ExtendableEvent) => void;
  onmessage: (event: ExtendableEvent & MessageEvent) => void;
  onfetch: (event: ExtendableEvent & { request: Request; respondWith(response: Promise<Response>): void }) => void;
};

interface AppFile {
  url: string;
  /** The cache key: the URL and content hash, so that two versions of the app share their unchanged files. */
  key: string;
}

const { scope } = self.registration;
const PAGE = `${scope}index.html`;
const FILES = new Map(
  self.__WB_MANIFEST.map(({ url: path, revision }): [string, AppFile] => {
    const url = new URL(path, scope).href;
    return [url, { url, key: `${url}?${revision ?? 'named-by-hash'}` }];
  }),
);

/** An entry of the cache that says Python has been wanted here, so that every later version keeps it too. */
const PYTHON_MARK = `${scope}?keeps-python`;

const isPython = ({ url }: AppFile): boolean => url.startsWith(scope + PYTHON_FOLDER);

function fileAt(url: string): AppFile | undefined {
  const { origin, pathname } = new URL(url);
  return FILES.get(origin + pathname === scope ? PAGE : origin + pathname);
}

const openCache = (): Promise<Cache> => caches.open(`kindling ${scope}`);

/** By key. Python's threads and the offline copy ask for the same large files at once. */
const latestLoads = new Map<string, Promise<unknown>>();

function load(file: AppFile): Promise<Response> {
  const loading = Promise.resolve(latestLoads.get(file.key)).then(() => loadNow(file));
  latestLoads.set(
    file.key,
    loading.then(
      () => {},
      () => {},
    ),
  );
  return loading;
}

/** Serves a file from the cache, or else fetches and caches it. */
async function loadNow({ url, key }: AppFile): Promise<Response> {
  const cache = await openCache();
  const cached = await cache.match(key);
  if (cached) return cached;
  const fetched = await fetch(url, { cache: 'no-cache' });
  if (!fetched.ok) return fetched;
  // If the disk is full, the file is not cached but the page still loads.
  await cache.put(key, fetched.clone()).catch(() => {});
  return fetched;
}

async function precache(files: AppFile[]): Promise<void> {
  const cache = await openCache();
  for (const file of files) {
    await (await load(file)).body?.cancel();
    if (!(await cache.match(file.key))) throw new Error(`${file.url} could not be kept for use offline.`);
  }
}

/** Caches code before samples: after an update the host lacks the old code, which an open tab may still need. */
async function precacheAll(): Promise<void> {
  const keepsPython = await (await openCache()).match(PYTHON_MARK);
  const files = [...FILES.values()].filter((file) => keepsPython || !isPython(file));
  const isSample = ({ url }: AppFile): number => Number(url.startsWith(`${scope}samples/`));
  return precache(files.sort((a, b) => isSample(a) - isSample(b)));
}

async function keepPython(): Promise<void> {
  await (await openCache()).put(PYTHON_MARK, new Response());
  // An update that is already installed may have to start with no network.
  self.registration.waiting?.postMessage('complete-offline-copy');
  await precache([...FILES.values()].filter(isPython));
}

/** Activates a waiting update if only one tab is open. That tab reloads, but others would lose their files. */
async function takeOverIfAlone(): Promise<boolean> {
  const windows = await self.clients.matchAll({ includeUncontrolled: true });
  const isAlone = windows.filter(({ url }) => fileAt(url)?.url === PAGE).length <= 1;
  if (isAlone) await self.skipWaiting();
  return isAlone;
}

async function dropOtherVersions(): Promise<void> {
  const cache = await openCache();
  const wanted = new Set([PYTHON_MARK, ...[...FILES.values()].map(({ key }) => key)]);
  for (const request of await cache.keys()) if (!wanted.has(request.url)) await cache.delete(request);
}

function withSecurityHeaders(response: Response, pathname: string): Response {
  const headers = new Headers(response.headers);
  for (const [name, value] of Object.entries(securityHeaders(pathname))) headers.set(name, value);
  return new Response(response.body, { status: response.status, headers });
}

// A first visit waits for installation, so only the page is cached then. An update caches everything before it replaces
// the old copy. It then waits for the old version's tabs to close, since they would request worker scripts that it does
// not have.
self.oninstall = (event) => event.waitUntil(self.registration.active ? precacheAll() : precache([FILES.get(PAGE)!]));

self.onactivate = (event) => event.waitUntil(dropOtherVersions());

self.onmessage = (event) => {
  const copy = event.data === 'keep-python' ? keepPython : precacheAll;
  const work = event.data === 'take-over' ? takeOverIfAlone() : copy().then(() => true);
  event.waitUntil(work.catch(() => false).then((isDone) => event.ports[0]?.postMessage(isDone)));
};

self.onfetch = (event) => {
  const file = fileAt(event.request.url);
  if (!file || event.request.method !== 'GET') return;
  event.respondWith(load(file).then((response) => withSecurityHeaders(response, file.url)));
};
