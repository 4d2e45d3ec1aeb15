/** The files of one storage node. */
export interface Folder {
  list(): Promise<string[]>;
  read(name: string): Promise<Uint8Array<ArrayBuffer>>;
  /** Reads a file into `target`, which may be shared memory. False unless their lengths are equal. */
  readInto(name: string, target: Uint8Array): Promise<boolean>;
  /** Writes a file under a name that is not in use, and flushes it. For executors: `bytes` may be shared memory. */
  create(name: string, bytes: Uint8Array): Promise<void>;
  /** Creates a file atomically, by renaming a draft. Older Safari refuses if the name is taken. */
  publish(name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  /** Creates an empty marker file, which usually succeeds even on a full disk. */
  mark(name: string): Promise<void>;
  remove(name: string): Promise<void>;
}

/** A failure to write, worded to follow "because". */
export function describeFailure(error: unknown): string {
  const { code, name, message } = error as NodeJS.ErrnoException;
  if (name === 'QuotaExceededError') return 'this browser has no room left for this site';
  return code === 'ENOSPC' || code === 'EDQUOT' ? 'the disk is full' : `of this error: ${message}`;
}

export function draftOf(name: string): string {
  return `${name}.draft`;
}
