// Files as a program's `open` and `os` use them: one at a time, and changed in place. Readers and writers use drafts.
import { KindlingError } from '../common/errors.ts';

export interface FileStatus {
  kind: 'file' | 'folder' | 'link';
  size: number;
  /** In milliseconds. */
  modified: number;
  /** Of a link. */
  target?: string;
}

export type FileChange =
  /** Makes the file if it is missing. */
  | { kind: 'resize'; size: number }
  | { kind: 'write'; position: number; bytes: Uint8Array<ArrayBuffer> }
  | { kind: 'makeFolder' | 'removeFile' | 'removeFolder' }
  | { kind: 'rename'; to: string };

/** Absolute paths with slashes, as a program sees them. */
export interface Places {
  /** The folder that names start from. */
  start: string;
  home: string;
  temporary: string;
  /** False in a browser, where nothing lies outside these folders. */
  isDisk: boolean;
}

/** Names are those that readers take, without patterns. The empty name is the folder that names start from. */
export interface FileAccess {
  places(): Promise<Places>;
  /** It does not follow a link. */
  status(name: string): Promise<FileStatus | undefined>;
  list(folder: string): Promise<string[]>;
  /** Gives fewer bytes where the file ends. */
  read(name: string, start: number, end: number): Promise<Uint8Array>;
  change(name: string, change: FileChange): Promise<void>;
  /** Resolves once what was written is stored. That also happens unasked, but a failure then reaches nobody. */
  flush(): Promise<void>;
}

/** Its `name` is POSIX's for the failure, such as `ENOENT`. The message is empty unless it says more than that. */
export function accessError(code: string, message = ''): KindlingError {
  return Object.assign(new KindlingError(message), { name: code });
}

/** The names that a change affects. */
export function namesChangedBy(name: string, change: FileChange): string[] {
  return change.kind === 'rename' ? [name, change.to] : [name];
}
