import { fileURLToPath } from 'node:url';

/** The path of a file in the folder `shared`, beside the checkout. */
export function sharedFile(path: string) {
  return fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));
}

/** The path of a public data set. They are read in place, beside the checkout, since their terms forbid shipping them. */
export function sharedData(path: string) {
  return sharedFile(`data/${path}`);
}
