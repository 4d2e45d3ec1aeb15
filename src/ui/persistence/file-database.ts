import { openDB, type DBSchema, type IDBPDatabase, type IDBPObjectStore } from 'idb';
import { explainOpenFailure } from './newer-version.ts';

/**
 * The version of the stored format. Version 2 added `writer`, which the files of version 1 go without. Version 3 added
 * files that are read in place, and their handles.
 */
const DATABASE_VERSION = 3;

/** What is stored in place of the bytes of a file that stays on the user's disk: enough to know it again. */
export interface DiskFile {
  /** From the file or folder that was dropped, whose name it starts with. */
  path: string;
  size: number;
  lastModified: number;
  /** Its last bytes. */
  tail: ArrayBuffer;
}

export interface StoredFile {
  name: string;
  /** Changes whenever the content does. */
  version: string;
  content: Blob | DiskFile;
  /** Whether a cell wrote it. Otherwise the user added it. */
  isWritten: boolean;
  /** The id of the notebook that wrote it, where that is known. */
  writer?: string;
}

interface Schema extends DBSchema {
  files: { key: string; value: StoredFile };
  /** By the name under which a file or folder is listed: the handle of what was dropped, which may be a folder above it. */
  handles: { key: string; value: FileSystemHandle };
}

/** Connections are short-lived, so that none blocks a database upgrade by a later version. */
async function withDatabase<T>(use: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  const database = await openDB<Schema>('kindling-files', DATABASE_VERSION, {
    upgrade(database, oldVersion) {
      if (oldVersion < 1) database.createObjectStore('files', { keyPath: 'name' });
      if (oldVersion < 3) database.createObjectStore('handles');
    },
  }).catch((error: unknown) => {
    throw explainOpenFailure(error, 'the files');
  });
  return use(database).finally(() => database.close());
}

function startingWith(prefix: string): IDBKeyRange {
  return IDBKeyRange.bound(prefix, `${prefix}\uffff`);
}

/** The files whose names start with `prefix`. Rejects if they cannot be read. */
export function readStoredFiles(prefix = ''): Promise<StoredFile[]> {
  return withDatabase((database) => database.getAll('files', startingWith(prefix)));
}

export function readHandle(name: string): Promise<FileSystemHandle | undefined> {
  return withDatabase((database) => database.get('handles', name));
}

type FileTable = IDBPObjectStore<Schema, ('files' | 'handles')[], 'files', 'readwrite'>;

async function storedUnder(files: FileTable, name: string): Promise<StoredFile[]> {
  const [file, inside] = await Promise.all([files.get(name), files.getAll(startingWith(`${name}/`))]);
  return file ? [file, ...inside] : inside;
}

/**
 * Changes the file of that name, or the files below it, whole or not at all. `change` gives what is to be there, and may
 * refuse by throwing. Files that it passes through are not written again.
 */
export function replaceStored(
  name: string,
  change: (present: StoredFile[]) => StoredFile[],
  handle?: FileSystemHandle,
): Promise<void> {
  return withDatabase(async (database) => {
    const transaction = database.transaction(['files', 'handles'], 'readwrite');
    const [store, handles] = [transaction.objectStore('files'), transaction.objectStore('handles')];
    const replace = async (): Promise<unknown> => {
      const present = new Set(await storedUnder(store, name));
      const files = change([...present]);
      const names = new Set(files.map((file) => file.name));
      const added = files.filter((file) => !present.has(file)).map((file) => store.put(file));
      const removed = [...present].filter((old) => !names.has(old.name)).map((old) => store.delete(old.name));
      return Promise.all([...added, ...removed, handle ? handles.put(handle, name) : handles.delete(name)]);
    };
    await Promise.all([replace(), transaction.done]).catch((error: unknown) => {
      // When storage is full, the requests only say that they were aborted. The transaction knows why.
      throw transaction.error ?? error;
    });
  });
}
