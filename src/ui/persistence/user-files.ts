import { toErrorData } from '../../engine/core/common/errors.ts';
import { newCellId } from '../../notebook/cell.ts';
import { Store } from '../common/store.ts';
import { attach, checkOnDisk, contentOf, describeOnDisk, isInPlace, isSameOnDisk } from './disk-files.ts';
import { readStoredFiles, replaceStored, type StoredFile } from './file-database.ts';
import { groupFiles } from './file-groups.ts';
import { retryWithoutResults } from './notebook-store.ts';

export interface NewFile extends Omit<StoredFile, 'version'> {
  content: Blob;
}

/** A file from the user's disk. The name of its content is its path there. */
export interface NewDiskFile extends NewFile {
  content: File;
}

export interface UserFile extends StoredFile {
  /** Present while the file exists only in this tab: it is being saved, or `failure` says why saving failed. */
  unsaved?: { failure?: string };
}

/** Sorted by name. Other tabs share the database, so this is only as recent as the last `refreshFiles`. */
export const userFiles = new Store<UserFile[]>([]);

/** The names of the files and folders on the disk of which a copy is being made. */
export const filesBeingCopied = new Store<readonly string[]>([]);

/** By the name of the file or folder. They hide what is stored under that name. */
const unsavedFiles = new Map<string, UserFile[]>();

function withUnsaved(files: UserFile[]): UserFile[] {
  const stored = [...groupFiles(files)].flatMap(([name, group]) => (unsavedFiles.has(name) ? [] : group));
  return [...stored, ...[...unsavedFiles.values()].flat()].sort((a, b) => a.name.localeCompare(b.name));
}

/**
 * The files whose names start with `prefix`, in order. A failed read throws, or the caller might overwrite a file that it
 * thinks absent. Blocked storage is empty.
 */
export async function listFiles(prefix: string): Promise<UserFile[]> {
  // A long copy locks the database, so that a read would wait for it, and no other tab can change anything.
  const stored =
    filesBeingCopied.get().length > 0
      ? userFiles.get()
      : await readStoredFiles(prefix).catch((error: unknown) => {
          if (toErrorData(error).name === 'SecurityError') return [];
          throw error;
        });
  return withUnsaved(stored).filter(({ name }) => name.startsWith(prefix));
}

let refreshing = Promise.resolve();
let nextRefresh: Promise<void> | undefined;

/** Calls that come during a refresh share the one after it, since a dropped folder makes one for each of its files. */
export function refreshFiles(): Promise<void> {
  return (nextRefresh ??= refreshing =
    refreshing.then(async () => {
      nextRefresh = undefined;
      // A failure is ignored here: if storage is blocked, each file reports that when it is added.
      userFiles.set(await listFiles('').catch(() => withUnsaved([])));
    }));
}

function listedAs<F extends StoredFile>(name: string, files: F[]): F[] {
  return groupFiles(files).get(name) ?? files.filter((file) => file.name === name);
}

/** The file of that name, or the parts of that folder in order. */
export async function findFiles(name: string): Promise<UserFile[]> {
  return unsavedFiles.get(name) ?? listedAs(name, await listFiles(name));
}

function withVersion<F extends Omit<StoredFile, 'version'>>(file: F): F & StoredFile {
  return { version: newCellId(), ...file };
}

/**
 * Changes a file, or all that is below a folder. `change` is given what is there, and gives what is to be there, which
 * may include some of that. If it refuses by throwing, or saving fails, this rejects and nothing has changed.
 */
export async function storeFiles(name: string, change: (present: UserFile[]) => (NewFile | UserFile)[]): Promise<void> {
  await retryWithoutResults(() =>
    replaceStored(name, (present) =>
      change(unsavedFiles.get(name) ?? present).map((file) => ('version' in file ? file : withVersion(file))),
    ),
  );
  unsavedFiles.delete(name);
  await refreshFiles();
}

/** Replaces what is listed as `name`. Other files in a folder of that name stay. */
function replaceListed(name: string, files: StoredFile[], handle?: FileSystemHandle): Promise<void> {
  const change = (present: StoredFile[]): StoredFile[] => {
    const replaced = new Set(listedAs(name, present));
    return [...present.filter((file) => !replaced.has(file)), ...files];
  };
  return retryWithoutResults(() => replaceStored(name, change, handle));
}

function failureOf(saving: Promise<void>): Promise<string | undefined> {
  return saving.then(
    () => undefined,
    (error: unknown) => toErrorData(error).message || toErrorData(error).name,
  );
}

/** Makes the files readable at once, and for the life of the tab if `save` fails. Gives the reason for that. */
async function addWhile(name: string, files: StoredFile[], save: () => Promise<void>): Promise<string | undefined> {
  const saving = files.map((file) => ({ ...file, unsaved: {} }));
  unsavedFiles.set(name, saving);
  userFiles.set(withUnsaved(userFiles.get()));
  void checkOnDisk(name, []);
  const failure = await failureOf(save());
  if (unsavedFiles.get(name) === saving) {
    const failed = files.map((file) => ({ ...file, unsaved: { failure } }));
    if (failure) unsavedFiles.set(name, failed);
    else unsavedFiles.delete(name);
  }
  await refreshFiles();
  return failure;
}

/** Adds a copy of a file or of a folder's parts, in place of what has that name. Resolves once saved, or with the error. */
export function addUserFiles(name: string, files: NewFile[]): Promise<string | undefined> {
  const stored = files.map(withVersion);
  return addWhile(name, stored, () => replaceListed(name, stored));
}

/**
 * Describes files that are to be read in place, and ties them to this tab. One that is the same as a `present` file
 * keeps its version, and with it its cached results and its ties to other tabs.
 */
export function describeInPlace(files: NewDiskFile[], present: StoredFile[]): Promise<StoredFile[]> {
  const before = new Map(present.map((file) => [file.name, file]));
  return Promise.all(
    files.map(async (file) => {
      const [content, old] = [await describeOnDisk(file.content), before.get(file.name)];
      const isSame = old && isInPlace(old) && isSameOnDisk(old.content, content);
      const stored = { ...file, content, version: isSame ? old.version : newCellId() };
      attach(stored, file.content);
      return stored;
    }),
  );
}

/** The same as `addUserFiles`, for files that `describeInPlace` gave. */
export function addInPlace(name: string, files: StoredFile[], handle?: FileSystemHandle): Promise<string | undefined> {
  return addWhile(name, files, () => replaceListed(name, files, handle));
}

/** Copies a file or folder that is read in place into the browser. If that fails, it stays as it was. */
export async function keepCopy(name: string): Promise<void> {
  await refreshFiles();
  const copies = await Promise.all(
    (await findFiles(name)).map(async (file) => ({
      name: file.name,
      version: file.version,
      isWritten: false,
      content: await contentOf(file),
    })),
  );
  filesBeingCopied.set([...filesBeingCopied.get(), name]);
  try {
    await replaceListed(name, copies);
    unsavedFiles.delete(name);
  } finally {
    filesBeingCopied.set(filesBeingCopied.get().filter((other) => other !== name));
    await refreshFiles();
  }
}

/** Deletes a file, or a folder with its parts. Nothing on the user's disk is touched. */
export async function deleteFiles(name: string): Promise<void> {
  const wasUnsaved = unsavedFiles.delete(name);
  await replaceListed(name, []).catch((error: unknown) => {
    if (!wasUnsaved) throw error;
  });
  await refreshFiles();
}

export function isSavingFiles(): boolean {
  return filesBeingCopied.get().length > 0 || [...unsavedFiles.values()].some(([{ unsaved }]) => !unsaved?.failure);
}

/** A file or a folder, as it is listed for the user. */
export interface ListedFile {
  name: string;
  files: UserFile[];
  isFolder: boolean;
}

export function withFolders(files: readonly UserFile[]): ListedFile[] {
  return Array.from(groupFiles(files), ([name, group]) => ({ name, files: group, isFolder: group[0].name !== name }));
}

/** Whether source code has a file's name as a string literal. */
export function mentionsFile(source: string, name: string): boolean {
  return ["'", '"', '`'].some((quote) => source.includes(quote + name + quote));
}
