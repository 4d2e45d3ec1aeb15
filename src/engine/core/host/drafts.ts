// A write fills a draft, which takes the place of what has its name only once it is complete.
import { KindlingError } from '../common/errors.ts';

/**
 * Undefined if the cell gave none, which leaves the choice to the host. `dynamic` overwrites only those subfolders that
 * the draft has files for.
 */
export type WriteMode = 'error' | 'overwrite' | 'append' | 'ignore' | 'dynamic' | undefined;

/** What a write adds to. */
export interface Existing {
  /** Present for a folder: the paths of its data files within it, in order. */
  files?: string[];
}

export interface Draft {
  /** Undefined unless the mode keeps some of what is there. */
  readonly existing: Existing | undefined;
  /** Empties the draft, and begins it with the first `keptBytes` of the existing file. It comes before any `add`. */
  start(shape: { isFolder: boolean; keptBytes: number }): Promise<void>;
  /** Adds to the end of one of a folder's files. A single file's `path` is empty. */
  add(path: string, chunks: Uint8Array<ArrayBuffer>[]): Promise<void>;
}

/** Calls `fill`, unless the mode refuses or ignores the write, and stores the draft if it succeeds. Says whether it did. */
export type WriteFile = (name: string, mode: WriteMode, fill: (draft: Draft) => Promise<void>) => Promise<boolean>;

/** Marks a complete folder, as in Spark. */
export const SUCCESS_MARKER = '_SUCCESS';

export function keepsRows(mode: WriteMode): boolean {
  return mode === 'append' || mode === 'dynamic';
}

export function withoutTrailingSlash(name: string): string {
  return name.replace(/(?<=[^/])\/+$/, '');
}

/** The subfolder of a file in a folder, with its last slash. */
export function subfolderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

/** Those of a folder's `present` files that a dynamic overwrite replaces. */
export function replacedBy(added: Iterable<string>, present: readonly string[]): string[] {
  const subfolders = new Set(Array.from(added, subfolderOf));
  return present.filter((path) => subfolders.has(subfolderOf(path)));
}

export function alreadyExists(name: string): KindlingError {
  return new KindlingError(`"${name}" already exists. Choose another name, or pass { mode: 'overwrite' }.`, {
    condition: 'PATH_ALREADY_EXISTS',
  });
}

export function changedMeanwhile(name: string): KindlingError {
  return new KindlingError(
    `"${name}" was changed by something else during this write, so nothing was added. Run it again.`,
  );
}
