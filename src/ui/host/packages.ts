import { KindlingError } from '../../engine/core/common/errors.ts';
import { LOCK_FILE } from '../../engine/python/folders.ts';
import { PackageLoader } from '../../io/packages/package-loader.ts';
import { HOSTED_FOLDER, type Wheel } from '../../io/packages/wheel-store.ts';
import { requireConsent } from './url-access.ts';

const CACHE_NAME = 'kindling-python-packages';

const hostedUrl = ({ name }: Wheel): URL => new URL(`${HOSTED_FOLDER}/${name}`, document.baseURI);

/** A wheel can be fetched again, so blocked or full storage does not keep it from being used now. */
async function inCache<T>(use: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  try {
    return await use(await caches.open(CACHE_NAME));
  } catch {
    return undefined;
  }
}

export async function isKept(wheel: Wheel): Promise<boolean> {
  return (await inCache((cache) => cache.match(hostedUrl(wheel)))) !== undefined;
}

/** Python's packages, kept in the browser's cache storage, where updates of the app leave them alone. */
export const packageLoader = new PackageLoader({
  async readLockFile() {
    const response = await fetch(LOCK_FILE);
    if (response.ok) return response.json();
    throw new KindlingError(`The list of packages could not be read: the server answered ${response.status}.`);
  },
  readKept: (wheel) => inCache(async (cache) => (await cache.match(hostedUrl(wheel)))?.blob()),
  async readHosted(wheel) {
    const response = await fetch(hostedUrl(wheel), { cache: 'no-cache' }).catch(() => undefined);
    // Some hosts answer every unknown address with their front page.
    return response?.ok && !response.headers.get('Content-Type')?.includes('html') ? response.blob() : undefined;
  },
  keep: (wheel, content) => inCache((cache) => cache.put(hostedUrl(wheel), new Response(content))),
  requireConsent: (url, name) =>
    requireConsent(url, `Python, to import ${name},`).catch(() => {
      throw new KindlingError(
        `This site does not provide it, and downloading it from ${url.host} was not allowed. ` +
          'Reload the page to be asked again.',
      );
    }),
});
