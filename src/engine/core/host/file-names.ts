// What a reader is given is one string in plans, in messages and on the sample dial, even if it is a list.
import { isUrl } from './download.ts';

export function nameOfList(names: readonly string[]): string {
  return names.length === 1 ? names[0] : JSON.stringify(names);
}

/** The names of a list, or else the one name. */
export function namesInList(name: string): string[] {
  if (!name.startsWith('["')) return [name];
  try {
    return (JSON.parse(name) as unknown[]).map(String);
  } catch {
    return [name];
  }
}

/** For messages, in which a long list would bury the cause. */
export function shortName(name: string): string {
  const [first, ...others] = namesInList(name);
  return others.length === 0 ? first : `${first} and ${others.length === 1 ? others[0] : `${others.length} more`}`;
}

/** Whether it has the signs of a pattern. A file may still have that very name. */
export function looksLikePattern(name: string): boolean {
  return !isUrl(name) && /[*?[{]/.test(name);
}

/** As in Spark, these are markers, checksums and unfinished files. `_id=1` is a partition. */
export function isHidden(entry: string): boolean {
  return entry.startsWith('.') || (entry.startsWith('_') && !entry.includes('=')) || entry.endsWith('._COPYING_');
}

/** Whether a name to write ends in a `key=value` folder, as `sales/year=2024` does and `rate=0.1.csv` does not. */
export function namesPartition(name: string): boolean {
  return /(^|\/)[^/=]+=[^/]*\/*$/.test(name) && !/\.[a-z][a-z\d]*$/i.test(name);
}

/** The empty folder is the one that names start from. */
export function childOf(folder: string, entry: string): string {
  return folder === '' || folder.endsWith('/') ? folder + entry : `${folder}/${entry}`;
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') === 0 ? 1 : Math.max(0, path.lastIndexOf('/')));
}

export function lastSegmentOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The same for `a/b`, `./a/b` and `a//b/`. */
export function segmentsOf(path: string): string[] {
  return path.split('/').filter((segment) => segment !== '' && segment !== '.');
}
