import { KindlingError } from '../../engine/core/common/errors.ts';
import { isUrl } from '../../engine/core/host/download.ts';

export function urlOf(address: string): URL {
  return new URL(address, document.baseURI);
}

/** A published notebook's canonical address. In the app's own folder it is relative, and so the same on any host. */
export function normalizeAddress(given: string): string {
  const href = given && URL.canParse(given, document.baseURI) ? urlOf(given).href.split('#')[0] : '';
  if (!isUrl(href)) throw new KindlingError('That is not a web address. Give one that starts with https://.');
  const folder = urlOf('.').href;
  const path = href.slice(folder.length);
  return path && urlOf(`./${path}`).href === href && /^[\w-]+(\/|\.)/.test(path) ? path : href;
}

/** The app's own origin needs no consent, since cells can reach it anyway. */
export function isOwnHost(url: URL): boolean {
  return url.origin === location.origin;
}

export function fileBeside(address: string, name: string): URL {
  return new URL(`./${name.split('/').map(encodeURIComponent).join('/')}`, urlOf(address));
}
