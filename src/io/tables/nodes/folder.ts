import { diskFolder } from './disk-folder.ts';
import { privateFolder } from './private-folder.ts';
import type { NodeAddress } from './storage-host.ts';

/** The files of one storage node. */
export interface Folder {
  list(): Promise<string[]>;
  read(name: string): Promise<Uint8Array<ArrayBuffer>>;
  /** Says whether the file has exactly the length of `target`, which may be shared memory. */
  readInto(name: string, target: Uint8Array): Promise<boolean>;
  /** Writes a file under a name that was never used, and flushes it. For executors: `bytes` may be shared memory. */
  create(name: string, bytes: Uint8Array): Promise<void>;
  /** Makes or replaces a file at one stroke, by way of a draft. */
  publish(name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  /** Makes an empty file, whose name says it all. That usually works on a full disk too. */
  mark(name: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export function folderOf({ folder }: NodeAddress): Folder {
  return typeof folder === 'string' ? diskFolder(folder) : privateFolder(folder);
}

/** Completes "because ...". */
export function describeFailure(error: unknown): string {
  const { code, name, message } = error as NodeJS.ErrnoException;
  if (name === 'QuotaExceededError') return 'this browser has no room left for this site';
  return code === 'ENOSPC' || code === 'EDQUOT' ? 'the disk is full' : `of this error: ${message}`;
}
