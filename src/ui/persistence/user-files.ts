import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { newCellId } from '../../notebook/cell.ts';
import { Store } from '../common/store.ts';
import { explainOpenFailure } from './newer-version.ts';

/** The version of the stored format. */
const DATABASE_VERSION = 1;

interface StoredFile {
  name: string;
  /** New whenever the content is. */
  version: string;
  content: Blob;
  /** Whether a cell wrote it. Otherwise the user added it. */
  isWritten: boolean;
}

export interface UserFile extends StoredFile {
  /** Set while the file is only in this tab: it is being saved, or this is why it could not be. */
  unsaved?: { failure?: string };
}

interface Schema extends DBSchema {
  files: { key: string; value: StoredFile };
}

/** By name. It is as of the last `refreshFiles`, since other tabs share the store. */
export const userFiles = new Store<UserFile[]>([]);

const onlyInThisTab = new Map<string, UserFile>();

/** Connections are short, so that none stands in the way of a later version's upgrade. */
async function withDatabase<T>(use: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  const database = await openDB<Schema>('kindling-files', DATABASE_VERSION, {
    upgrade: (created) => void created.createObjectStore('files', { keyPath: 'name' }),
  }).catch((error: unknown) => {
    throw explainOpenFailure(error, 'the files');
  });
  return use(database).finally(() => database.close());
}

function show(files: UserFile[]): void {
  const byName = new Map([...files, ...onlyInThisTab.values()].map((file) => [file.name, file]));
  userFiles.set([...byName.values()].sort((a, b) => a.name.localeCompare(b.name)));
}

/** Rejects if the stored files cannot be read. */
export function readStoredFiles(): Promise<UserFile[]> {
  return withDatabase((database) => database.getAll('files'));
}

export async function refreshFiles(): Promise<void> {
  // Where storage is blocked, each file says so as it is added.
  show(await readStoredFiles().catch(() => []));
}

/** A failed read is an error and not an absence, or the caller might write over the file. Blocked storage holds none. */
export async function findFile(name: string): Promise<UserFile | undefined> {
  try {
    return onlyInThisTab.get(name) ?? (await withDatabase((database) => database.get('files', name)));
  } catch (error) {
    if (toErrorData(error).name === 'SecurityError') return undefined;
    throw error;
  }
}

/** The file can be read at once. The promise resolves when it is saved, or with why it could not be. */
export async function keepFile(
  name: string,
  content: Blob,
  { isWritten }: { isWritten: boolean },
): Promise<string | undefined> {
  const stored = { name, version: newCellId(), content, isWritten };
  const isLatest = (): boolean => onlyInThisTab.get(name)?.version === stored.version;
  onlyInThisTab.set(name, { ...stored, unsaved: {} });
  show(userFiles.get());
  try {
    await withDatabase((database) => database.put('files', stored));
    if (isLatest()) onlyInThisTab.delete(name);
  } catch (error) {
    const { name: kind, message } = toErrorData(error);
    if (isLatest()) onlyInThisTab.set(name, { ...stored, unsaved: { failure: message || kind } });
  }
  await refreshFiles();
  return onlyInThisTab.get(name)?.unsaved?.failure;
}

export async function forgetFile(name: string): Promise<void> {
  const wasUnsaved = onlyInThisTab.delete(name);
  await withDatabase((database) => database.delete('files', name)).catch((error: unknown) => {
    if (!wasUnsaved) throw error;
  });
  await refreshFiles();
}

export function isSavingFiles(): boolean {
  return [...onlyInThisTab.values()].some(({ unsaved }) => !unsaved?.failure);
}

// A folder of part files, as Spark writes, is kept part by part, under names such as `best.csv/part-00000.csv`.

/** The name under which a file is read: that of its folder, if it is a part. */
export function tableNameOf(name: string): string {
  return /^(.+)\/part-[^/]+$/.exec(name)?.[1] ?? name;
}

export function partsOf(folder: string, files: readonly UserFile[]): UserFile[] {
  return files.filter(({ name, isWritten }) => !isWritten && name !== folder && tableNameOf(name) === folder);
}

/** The files as the user knows them: each folder once, with its parts. */
export function withFolders(files: readonly UserFile[]): (UserFile & { parts?: number })[] {
  const groups = Map.groupBy(files, ({ name, isWritten }) => (isWritten ? name : tableNameOf(name)));
  return Array.from(groups, ([name, parts]) => {
    if (parts[0].name === name) return parts[0];
    const unsaved = parts.find((part) => part.unsaved)?.unsaved;
    return { ...parts[0], name, unsaved, content: new Blob(parts.map(({ content }) => content)), parts: parts.length };
  });
}
