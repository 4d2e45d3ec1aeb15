// Python has absolute paths, and the hosts have the names that readers take.
import type { Places } from '../../../engine/core/host/file-access.ts';
import { childOf } from '../../../engine/core/host/file-names.ts';

const WINDOWS_DRIVE = /^\/([a-z]:)(?:\/|$)/i;

/** Undefined for a path at which a browser has nothing. There `/tmp` is the folder `tmp` among the user's files. */
export function nameAt({ start, temporary, isDisk }: Places, path: string): string | undefined {
  const isWithin = (folder: string): boolean => `${path}/`.startsWith(childOf(folder, ''));
  if (isWithin(start)) return path.slice(childOf(start, '').length);
  if (isDisk) return WINDOWS_DRIVE.test(start) ? path.replace(WINDOWS_DRIVE, '$1/') : path;
  return isWithin(temporary) ? path.slice(1) : undefined;
}

export function pathOf({ start }: Places, name: string): string {
  if (WINDOWS_DRIVE.test(`/${name}`)) return `/${name}`;
  return name.startsWith('/') ? name : childOf(start, name);
}
