import { fileURLToPath } from 'node:url';

/** The path of a public data set. They are read in place, beside the checkout, since their terms forbid shipping them. */
export function sharedData(path: string) {
  return fileURLToPath(new URL(`../../../shared/data/${path}`, import.meta.url));
}
