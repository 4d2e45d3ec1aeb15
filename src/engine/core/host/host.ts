import { KindlingError } from '../common/errors.ts';
import type { Fingerprinted } from '../common/fingerprint.ts';
import type { WriteFile } from './drafts.ts';
import { accessError, type FileAccess } from './file-access.ts';

export type ThreadRole = 'kernel' | 'driver' | 'executor' | 'python';

export interface Thread {
  readonly port: MessagePort;
  /** Resolves, with the cause, once the thread and those it started can no longer touch shared memory. */
  readonly gone: Promise<string>;
  terminate(): void;
}

/** One version of a file. Its fingerprint changes when the file does, and with it the key of every result made from it. */
export interface FileRef extends Fingerprinted {
  /** As the user wrote it, for messages. */
  readonly name: string;
  readonly size: number;
  /** A path on the command line. */
  readonly content: Blob | string;
  /** Of a folder, a pattern or a list: its data files at any depth, in order. `size` is then their total. */
  readonly parts?: readonly FileRef[];
  /** Of a pattern: the end of its name, after the folders that are no pattern. */
  readonly pattern?: string;
  /** Of a part: the folder that was named or matched, or else the part's own. */
  readonly root?: string;
}

/** The user's files. `open` and `write` reject with a message fit to show. */
export interface FileStore {
  open(name: string): Promise<FileRef>;
  write: WriteFile;
  access(): Promise<FileAccess>;
}

/** What any thread needs from the browser or from Node. */
export interface ThreadHost<Role = ThreadRole> {
  /** Resolves once the thread's script has loaded. */
  spawn(role: Role): Promise<Thread>;
}

/** Bytes `start` up to `end` of a file. */
export type ReadFile = (file: FileRef, start: number, end: number) => Promise<Uint8Array>;

/** What the main thread needs from the browser or from Node. */
export interface Host extends ThreadHost {
  readonly files: FileStore;
  readonly readFile: ReadFile;
  /** Registers every operator on this thread, for a driver in client mode. The page's first paint does without them. */
  loadOperators(): Promise<unknown>;
  readonly cores: number;
  readonly deviceMemoryBytes: number;
  /** False on a page that is not cross-origin isolated, or whose browser has no shared memory. */
  readonly sharesMemory: boolean;
}

export const SAMPLES_PREFIX = 'samples/';

export function isSample(name: string): boolean {
  return `${name}/`.startsWith(SAMPLES_PREFIX);
}

export function refuseSamples(name: string): void {
  if (isSample(name))
    throw accessError(
      'EROFS',
      `"${name}" cannot be changed: the folder samples is the bundled data. Use another name.`,
    );
}

/** A file written under one of these names could never be read back. */
export function checkWritable(name: string): void {
  if (name.startsWith('~/'))
    throw new KindlingError(`"${name}" cannot be written, since only a shell knows "~". Spell the folder out.`);
  // One letter is a drive of Windows.
  const hasScheme = /^[a-z][a-z\d+.-]+:\//i.test(name);
  if (name.trim() !== '' && !name.startsWith(SAMPLES_PREFIX) && !hasScheme) return;
  throw new KindlingError(
    `"${name}" cannot be written: samples and URLs are only read. Give a file name, such as "result.csv".`,
  );
}
