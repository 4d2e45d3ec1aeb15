import type { KindlingError } from '../common/errors.ts';
import type { FileRef } from './host.ts';

export const NOT_FOUND = { condition: 'PATH_NOT_FOUND' };
export const NO_DATA_FILES = { condition: 'UNABLE_TO_INFER_SCHEMA' };

export interface Entry {
  name: string;
  kind: 'file' | 'folder';
}

/** A host's files and folders, by the paths that users write. */
export interface FileTree {
  kindOf(path: string): Promise<Entry['kind'] | undefined>;
  /** Empty if there is no such folder. */
  list(folder: string): Promise<Entry[]>;
  openFile(path: string): Promise<FileRef>;
  /** One spelling for all the paths of a file or folder, from which the folders above it can be told. */
  resolve(path: string): string;
  /** The `content` of a folder or a pattern. */
  contentOf(name: string, parts: FileRef[]): FileRef['content'];
  missing(name: string): Promise<KindlingError>;
}
