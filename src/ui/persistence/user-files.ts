import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { newCellId } from '../../notebook/cell.ts';
import { Store } from '../common/store.ts';
import { explainOpenFailure } from './newer-version.ts';

/** The version of the stored format. */
const DATABASE_VERSION = 1;

interface StoredFile {
  name: string;
  /** Changes whenever the content does. */
  version: string;
  content: Blob;
  /** Whether a cell wrote it. Otherwise the user added it. */
  isWritten: boolean;
}

export interface UserFile extends StoredFile {
  /** Present while the file exists only in this tab: it is being saved, or `failure` says why saving failed. */
  unsaved?: { failure?: string };
}

interface Schema extends DBSchema {
  files: { key: string; value: StoredFile };
}

/** Sorted by name. Other tabs share the database, so this is only as recent as the last `refreshFiles`. */
export const userFiles = new Store<UserFile[]>([]);

const unsavedFiles = new Map<string, UserFile>();

/** Connections are short-lived, so that none blocks a database upgrade by a later version. */
async function withDatabase<T>(use: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  const database = await openDB<Schema>('kindling-files', DATABASE_VERSION, {
    upgrade: (created) => void created.createObjectStore('files', { keyPath: 'name' }),
  }).catch((error: unknown) => {
    throw explainOpenFailure(error, 'the files');
  });
  return use(database).finally(() => database.close());
}

function setUserFiles(files: UserFile[]): void {
  const byName = new Map([...files, ...unsavedFiles.values()].map((file) => [file.name, file]));
  userFiles.set([...byName.values()].sort((a, b) => a.name.localeCompare(b.name)));
}

/** Rejects if the stored files cannot be read. */
export function readStoredFiles(): Promise<UserFile[]> {
  return withDatabase((database) => database.getAll('files'));
}

export async function refreshFiles(): Promise<void> {
  // A failure is ignored here: if storage is blocked, each file reports that when it is added.
  setUserFiles(await readStoredFiles().catch(() => []));
}

/** A failed read throws, or the caller might overwrite a file that it thinks absent. Blocked storage is empty. */
export async function findFile(name: string): Promise<UserFile | undefined> {
  try {
    return unsavedFiles.get(name) ?? (await withDatabase((database) => database.get('files', name)));
  } catch (error) {
    if (toErrorData(error).name === 'SecurityError') return undefined;
    throw error;
  }
}

/** The file is readable immediately. Resolves once it is saved, or with the error message if saving failed. */
export async function saveFile(
  name: string,
  content: Blob,
  { isWritten }: { isWritten: boolean },
): Promise<string | undefined> {
  const stored = { name, version: newCellId(), content, isWritten };
  const isLatest = (): boolean => unsavedFiles.get(name)?.version === stored.version;
  unsavedFiles.set(name, { ...stored, unsaved: {} });
  setUserFiles(userFiles.get());
  try {
    await withDatabase((database) => database.put('files', stored));
    if (isLatest()) unsavedFiles.delete(name);
  } catch (error) {
    const { name: kind, message } = toErrorData(error);
    if (isLatest()) unsavedFiles.set(name, { ...stored, unsaved: { failure: message || kind } });
  }
  await refreshFiles();
  return unsavedFiles.get(name)?.unsaved?.failure;
}

export async function deleteFile(name: string): Promise<void> {
  const wasUnsaved = unsavedFiles.delete(name);
  await withDatabase((database) => database.delete('files', name)).catch((error: unknown) => {
    if (!wasUnsaved) throw error;
  });
  await refreshFiles();
}

export function isSavingFiles(): boolean {
  return [...unsavedFiles.values()].some(({ unsaved }) => !unsaved?.failure);
}

// A folder of part files, as Spark writes, is stored part by part, under names such as `best.csv/part-00000.csv`.

/** The name under which a file is read: that of its folder, if it is a part. */
export function tableNameOf(name: string): string {
  return /^(.+)\/part-[^/]+$/.exec(name)?.[1] ?? name;
}

export function partsOf(folder: string, files: readonly UserFile[]): UserFile[] {
  return files.filter(({ name, isWritten }) => !isWritten && name !== folder && tableNameOf(name) === folder);
}

/** The files as they are listed for the user, with the parts of each folder combined into one entry. */
export function withFolders(files: readonly UserFile[]): (UserFile & { parts?: number })[] {
  const groups = Map.groupBy(files, ({ name, isWritten }) => (isWritten ? name : tableNameOf(name)));
  return Array.from(groups, ([name, parts]) => {
    if (parts[0].name === name) return parts[0];
    const unsaved = parts.find((part) => part.unsaved)?.unsaved;
    return { ...parts[0], name, unsaved, content: new Blob(parts.map(({ content }) => content)), parts: parts.length };
  });
}

/** Whether source code has a file's name as a string literal. */
export function mentionsFile(source: string, name: string): boolean {
  return ["'", '"', '`'].some((quote) => source.includes(quote + name + quote));
}
