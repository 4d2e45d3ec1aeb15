// Files that are read in place. Only a description is stored, and each use checks the file on the disk against it.
import { KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { Store } from '../common/store.ts';
import { readHandle, type DiskFile, type StoredFile } from './file-database.ts';
import { folderNameOf } from './file-groups.ts';

/** Why a file cannot be read now. It is `detached` if this tab was never given it, and has no handle to find it by. */
export type DiskProblem = 'needs-permission' | 'detached' | 'changed' | 'gone';

/** Only Chromium has these, and only there are handles stored. */
export interface DiskHandle extends FileSystemHandle {
  queryPermission(): Promise<PermissionState>;
  requestPermission(): Promise<PermissionState>;
}

const TAIL_BYTES = 512;

const EXPLANATIONS: Record<DiskProblem, string> = {
  'needs-permission':
    'is read from your disk, and the browser needs your permission again. Choose Reconnect under Files.',
  detached: 'is read from your disk, and has to be dropped on the page again after a reload, or in another tab.',
  changed: 'has changed on your disk since you added it. Drop it on the page again to read it as it is now.',
  gone: 'is no longer where it was on your disk. Put it back, or drop it on the page again.',
};

/** The files that this tab was given, by version, so that one replaced by another tab is not mistaken for its successor. */
const attached = new Map<string, File>();

/** What the latest check found, by the name under which a file or folder is listed. */
export const diskProblems = new Store<ReadonlyMap<string, DiskProblem>>(new Map());

export function isInPlace(file: Pick<StoredFile, 'content'>): file is { content: DiskFile } {
  return !(file.content instanceof Blob);
}

/** Making a slice blocks the page until the browser's own process answers, which adds up over a folder's parts. */
const tails = new WeakMap<File, Blob>();

/** The reading makes Chromium and WebKit check the disk. The bytes are for a browser that would read a changed file. */
export async function describeOnDisk(file: File): Promise<DiskFile> {
  if (!tails.has(file)) tails.set(file, file.slice(-TAIL_BYTES));
  const tail = await tails.get(file)!.arrayBuffer();
  return { path: file.name, size: file.size, lastModified: file.lastModified, tail };
}

export function isSameOnDisk(a: DiskFile, b: DiskFile): boolean {
  return a.size === b.size && a.lastModified === b.lastModified && indexedDB.cmp(a.tail, b.tail) === 0;
}

export function attach({ version }: StoredFile, file: File): void {
  attached.set(version, file);
}

/** The handle of the file or folder at `path`, whose first step is `root` itself. */
export async function handleAt(
  root: FileSystemHandle,
  path: string,
  kind: FileSystemHandleKind,
): Promise<FileSystemHandle> {
  const steps = path.split('/').slice(1);
  let handle = root;
  for (const [i, step] of steps.entries()) {
    const folder = handle as FileSystemDirectoryHandle;
    handle = await (kind === 'file' && i === steps.length - 1
      ? folder.getFileHandle(step)
      : folder.getDirectoryHandle(step));
  }
  return handle;
}

async function verify(expected: DiskFile, find: () => Promise<File> | File): Promise<File | DiskProblem> {
  try {
    const file = await find();
    return isSameOnDisk(await describeOnDisk(file), expected) ? file : 'changed';
  } catch (error) {
    const { name } = toErrorData(error);
    return name === 'NotFoundError' ? 'gone' : name === 'NotAllowedError' ? 'needs-permission' : 'changed';
  }
}

/** The parts of a folder are opened together, and share one lookup. */
const lookups = new Map<string, Promise<DiskHandle | 'needs-permission' | undefined>>();

function permittedHandle(name: string): Promise<DiskHandle | 'needs-permission' | undefined> {
  const lookUp = async (): Promise<DiskHandle | 'needs-permission' | undefined> => {
    const handle = (await readHandle(name)) as DiskHandle | undefined;
    return handle && (await handle.queryPermission()) !== 'granted' ? 'needs-permission' : handle;
  };
  if (!lookups.has(name))
    lookups.set(
      name,
      lookUp().finally(() => lookups.delete(name)),
    );
  return lookups.get(name)!;
}

async function locate(stored: StoredFile, expected: DiskFile): Promise<File | DiskProblem> {
  const given = attached.get(stored.version);
  const found = given && (await verify(expected, () => given));
  if (found instanceof File) return found;
  const root = await permittedHandle(folderNameOf(stored.name));
  if (typeof root !== 'object') return found ?? root ?? 'detached';
  const current = await verify(expected, async () =>
    ((await handleAt(root, expected.path, 'file')) as FileSystemFileHandle).getFile(),
  );
  if (current instanceof File) attach(stored, current);
  return current;
}

function noteProblem(name: string, problem: DiskProblem | undefined): void {
  if (diskProblems.get().get(name) === problem) return;
  const problems = new Map(diskProblems.get());
  if (problem) problems.set(name, problem);
  else problems.delete(name);
  diskProblems.set(problems);
}

/** Checks a file, or all parts of a folder, and leaves the finding in `diskProblems`. */
export async function checkOnDisk(name: string, files: readonly StoredFile[]): Promise<DiskProblem | undefined> {
  const found = await Promise.all(files.flatMap((file) => (isInPlace(file) ? locate(file, file.content) : [])));
  const problem = found.find((each) => typeof each === 'string');
  noteProblem(name, problem);
  return problem;
}

/** A file's bytes. Rejects, with a message fit to show, if they are on the disk and are not those that were added. */
export async function contentOf(file: StoredFile): Promise<Blob> {
  if (file.content instanceof Blob) return file.content;
  const found = await locate(file, file.content);
  if (found instanceof File) return found;
  const name = folderNameOf(file.name);
  noteProblem(name, found);
  throw new KindlingError(`"${name}" ${EXPLANATIONS[found]}`);
}
