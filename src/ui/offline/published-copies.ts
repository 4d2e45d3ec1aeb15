// Copies of the data beside published notebooks, for use offline. Each can be downloaded again, so no failure here is an error.

export const MAX_COPY_BYTES = 100 * 2 ** 20;

const CACHE_PREFIX = 'kindling-published ';
const EDITION_HEADER = 'Kindling-Edition';

/** Each notebook, by its URL, has a cache of its own. Plain HTTP and blocked storage have none. */
async function inCache<T>(notebook: URL, use: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  try {
    return await use(await caches.open(CACHE_PREFIX + notebook.href));
  } catch {
    return undefined;
  }
}

export function readCopy(notebook: URL, file: URL): Promise<Blob | undefined> {
  return inCache(notebook, async (cache) => (await cache.match(file))?.blob());
}

/** Which text of the notebook the copy was made for. Undefined if there is no copy. */
export function editionOfCopy(notebook: URL, file: URL): Promise<string | undefined> {
  return inCache(notebook, async (cache) => (await cache.match(file))?.headers.get(EDITION_HEADER) ?? undefined);
}

export function keepCopy(notebook: URL, file: URL, content: Blob, edition: string): Promise<void> {
  return inCache(notebook, async (cache) => {
    // An outdated copy must go even if the new one does not fit.
    await cache.delete(file);
    if (content.size > MAX_COPY_BYTES) return;
    await cache.put(file, new Response(content, { headers: { [EDITION_HEADER]: edition } }));
  });
}

export async function deleteCopiesExcept(listNotebooks: () => Promise<URL[]>): Promise<void> {
  try {
    // A notebook is stored before its cache is made, so in this order no new cache looks abandoned.
    const names = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX));
    if (names.length === 0) return;
    const wanted = new Set((await listNotebooks()).map(({ href }) => CACHE_PREFIX + href));
    for (const name of names) if (!wanted.has(name)) await caches.delete(name);
  } catch {
    // They go the next time.
  }
}
