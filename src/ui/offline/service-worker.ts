import { securityHeaders } from '../../notebook/trust/policies.ts';

interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

/** The DOM's types and a service worker's cannot be in one program, so this is the little that is used. */
declare const self: {
  /** The build puts the list of its files here. */
  __WB_MANIFEST: { url: string; revision: string | null }[];
  registration: ServiceWorkerRegistration;
  oninstall: (event: ExtendableEvent) => void;
  onactivate: (event: ExtendableEvent) => void;
  onmessage: (event: ExtendableEvent & MessageEvent) => void;
  onfetch: (event: ExtendableEvent & { request: Request; respondWith(response: Promise<Response>): void }) => void;
};

interface AppFile {
  url: string;
  /** Its URL with its hash, so that two versions share the files that they have in common. */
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

const openCache = (): Promise<Cache> => caches.open(`kindling ${scope}`);

/** From the offline copy, or else from the host and into the copy. */
async function load({ url, key }: AppFile): Promise<Response> {
  const cache = await openCache();
  const kept = await cache.match(key);
  if (kept) return kept;
  const fetched = await fetch(url, { cache: 'no-cache' });
  if (!fetched.ok) return fetched;
  // A full disk costs the offline copy, and not the page.
  await cache.put(key, fetched.clone()).catch(() => {});
  return fetched;
}

async function keep(files: AppFile[]): Promise<void> {
  const cache = await openCache();
  for (const file of files) {
    await (await load(file)).body?.cancel();
    if (!(await cache.match(file.key))) throw new Error(`${file.url} could not be kept for use offline.`);
  }
}

async function dropOtherVersions(): Promise<void> {
  const cache = await openCache();
  const wanted = new Set([...FILES.values()].map(({ key }) => key));
  for (const request of await cache.keys()) if (!wanted.has(request.url)) await cache.delete(request);
}

function withSecurityHeaders(response: Response, pathname: string): Response {
  const headers = new Headers(response.headers);
  for (const [name, value] of Object.entries(securityHeaders(pathname))) headers.set(name, value);
  return new Response(response.body, { status: response.status, headers });
}

// A first visit waits for this, so it takes only the page. An update has to be whole before it replaces a whole copy.
// It then waits for the old version's tabs to close, since they would ask for workers that it no longer has.
self.oninstall = (event) => event.waitUntil(keep(self.registration.active ? [...FILES.values()] : [FILES.get(PAGE)!]));

self.onactivate = (event) => event.waitUntil(dropOtherVersions());

self.onmessage = (event) => event.waitUntil(keep([...FILES.values()]).then(() => event.ports[0].postMessage('done')));

self.onfetch = (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const file = FILES.get(origin + pathname === scope ? PAGE : origin + pathname);
  if (!file || event.request.method !== 'GET') return;
  event.respondWith(load(file).then((response) => withSecurityHeaders(response, pathname)));
};
