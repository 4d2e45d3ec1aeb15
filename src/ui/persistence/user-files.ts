import { openDB, type DBSchema, type IDBPDatabase, type IDBPObjectStore } from 'idb';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { newCellId } from '../../notebook/cell.ts';
import { Store } from '../common/store.ts';
import { explainOpenFailure } from './newer-version.ts';
import { retryWithoutResults } from './notebook-store.ts';

/** The version of the stored format. Version 2 added `writer`, which the files of version 1 go without. */
const DATABASE_VERSION = 2;

interface StoredFile {
  name: string;
  /** Changes whenever the content does. */
  version: string;
  content: Blob;
  /** Whether a cell wrote it. Otherwise the user added it. */
  isWritten: boolean;
  /** The id of the notebook that wrote it, where that is known. */
  writer?: string;
}

export type NewFile = Omit<StoredFile, 'version'>;

export interface UserFile extends StoredFile {
  /** Present while the file exists only in this tab: it is being saved, or `failure` says why saving failed. */
  unsaved?: { failure?: string };
}

interface Schema extends DBSchema {
  files: { key: string; value: StoredFile };
}

/** Sorted by name. Other tabs share the database, so this is only as recent as the last `refreshFiles`. */
export const userFiles = new Store<UserFile[]>([]);

/** By the name of the file or folder. They hide what is stored under that name. */
const unsavedFiles = new Map<string, UserFile[]>();

/** Connections are short-lived, so that none blocks a database upgrade by a later version. */
async function withDatabase<T>(use: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  const database = await openDB<Schema>('kindling-files', DATABASE_VERSION, {
    upgrade(database, oldVersion) {
      if (oldVersion === 0) database.createObjectStore('files', { keyPath: 'name' });
    },
  }).catch((error: unknown) => {
    throw explainOpenFailure(error, 'the files');
  });
  return use(database).finally(() => database.close());
}

function setUserFiles(files: UserFile[]): void {
  const stored = [...groupFiles(files)].flatMap(([name, group]) => (unsavedFiles.has(name) ? [] : group));
  userFiles.set([...stored, ...[...unsavedFiles.values()].flat()].sort((a, b) => a.name.localeCompare(b.name)));
}

/** Rejects if the stored files cannot be read. */
export function readStoredFiles(): Promise<UserFile[]> {
  return withDatabase((database) => database.getAll('files'));
}

export async function refreshFiles(): Promise<void> {
  // A failure is ignored here: if storage is blocked, each file reports that when it is added.
  setUserFiles(await readStoredFiles().catch(() => []));
}

type FileTable<Mode extends IDBTransactionMode> = IDBPObjectStore<Schema, ['files'], 'files', Mode>;

async function storedUnder(files: FileTable<'readonly' | 'readwrite'>, name: string): Promise<StoredFile[]> {
  const [file, inside] = await Promise.all([
    files.get(name),
    // "." is the character after "-".
    files.getAll(IDBKeyRange.bound(`${name}/part-`, `${name}/part.`, false, true)),
  ]);
  const parts = inside.filter((part) => !part.isWritten && tableNameOf(part.name) === name);
  return [...(file ? [file] : []), ...parts.sort((a, b) => a.name.localeCompare(b.name))];
}

function unsavedUnder(name: string): UserFile[] | undefined {
  const part = unsavedFiles.get(tableNameOf(name))?.find((other) => other.name === name);
  return part ? [part] : unsavedFiles.get(name);
}

/**
 * The file of that name, or the parts of that folder in order. A failed read throws, or the caller might overwrite a
 * file that it thinks absent. Blocked storage is empty.
 */
export async function findFiles(name: string): Promise<UserFile[]> {
  try {
    return (
      unsavedUnder(name) ?? (await withDatabase((database) => storedUnder(database.transaction('files').store, name)))
    );
  } catch (error) {
    if (toErrorData(error).name === 'SecurityError') return [];
    throw error;
  }
}

/** Replaces all that is stored under `name`, whole or not at all. `check` sees what that is, and may refuse by throwing. */
function replaceStored(name: string, files: StoredFile[], check?: (present: UserFile[]) => void): Promise<void> {
  return withDatabase(async (database) => {
    const transaction = database.transaction('files', 'readwrite');
    const { store } = transaction;
    const replace = async (): Promise<unknown> => {
      const present = await storedUnder(store, name);
      check?.(unsavedUnder(name) ?? present);
      const added = files.map((file) => store.put(file));
      const names = new Set(files.map((file) => file.name));
      const removed = present.filter((old) => !names.has(old.name)).map((old) => store.delete(old.name));
      return Promise.all([...added, ...removed]);
    };
    await Promise.all([replace(), transaction.done]).catch((error: unknown) => {
      // When storage is full, the requests only say that they were aborted. The transaction knows why.
      throw transaction.error ?? error;
    });
  });
}

function withVersion(file: NewFile): StoredFile {
  return { ...file, version: newCellId() };
}

/** Stores a file or a folder's parts. If `check` refuses or saving fails, this rejects and nothing has changed. */
export async function storeFiles(name: string, files: NewFile[], check: (present: UserFile[]) => void): Promise<void> {
  await retryWithoutResults(() => replaceStored(name, files.map(withVersion), check));
  unsavedFiles.delete(name);
  await refreshFiles();
}

/**
 * Adds a file or a folder's parts in place of what has that name. They are readable immediately, and for the life of
 * the tab even if saving fails. Resolves once they are saved, or with the error message.
 */
export async function addUserFiles(name: string, files: NewFile[]): Promise<string | undefined> {
  const stored = files.map(withVersion);
  const saving = stored.map((file) => ({ ...file, unsaved: {} }));
  unsavedFiles.set(name, saving);
  setUserFiles(userFiles.get());
  const failure = await retryWithoutResults(() => replaceStored(name, stored)).catch((error: unknown) => {
    const { name: kind, message } = toErrorData(error);
    return message || kind;
  });
  if (unsavedFiles.get(name) === saving) {
    if (failure)
      unsavedFiles.set(
        name,
        stored.map((file) => ({ ...file, unsaved: { failure } })),
      );
    else unsavedFiles.delete(name);
  }
  await refreshFiles();
  return failure || undefined;
}

/** Deletes a file, or a folder with its parts. */
export async function deleteFiles(name: string): Promise<void> {
  const wasUnsaved = unsavedFiles.delete(name);
  await replaceStored(name, []).catch((error: unknown) => {
    if (!wasUnsaved) throw error;
  });
  await refreshFiles();
}

export function isSavingFiles(): boolean {
  return [...unsavedFiles.values()].some(([{ unsaved }]) => !unsaved?.failure);
}

// A folder of part files, as Spark writes, is stored part by part, under names such as `best.csv/part-00000.csv`.

/** The name under which a file is read: that of its folder, if it is a part. */
function tableNameOf(name: string): string {
  return /^(.+)\/part-[^/]+$/.exec(name)?.[1] ?? name;
}

/** Each file by itself, and the parts of each added folder together. */
export function groupFiles<F extends Pick<NewFile, 'name' | 'isWritten'>>(files: readonly F[]): Map<string, F[]> {
  return Map.groupBy(files, ({ name, isWritten }) => (isWritten ? name : tableNameOf(name)));
}

/** The files as they are listed for the user, with the parts of each folder combined into one entry. */
export function withFolders(files: readonly UserFile[]): (UserFile & { parts?: number })[] {
  return Array.from(groupFiles(files), ([name, parts]) => {
    if (parts[0].name === name) return parts[0];
    return { ...parts[0], name, content: new Blob(parts.map(({ content }) => content)), parts: parts.length };
  });
}

/** Whether source code has a file's name as a string literal. */
export function mentionsFile(source: string, name: string): boolean {
  return ["'", '"', '`'].some((quote) => source.includes(quote + name + quote));
}
