// Turns what was dropped or picked into files. Those inside folders are named by their paths.
import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatCount } from '../common/format.ts';
import { TABLE_LOGS } from '../persistence/file-groups.ts';

const MAX_FOLDER_FILES = 10_000;

/** One file or folder from the user's disk. Only Chromium gives a handle, by which it can be found after a reload. */
export interface DiskItem {
  files: File[];
  handle?: FileSystemHandle;
}

/** What has to be taken from a drop while its event lasts. */
export interface Dropped {
  entry: FileSystemEntry | null;
  file: File | null;
  handle?: Promise<FileSystemHandle | null>;
}

/** A folder's member, through either of the browsers' two interfaces. */
type Member = { name: string } & ({ file: () => Promise<File> } | { members: AsyncIterable<Member> });

async function* membersOfEntry(folder: FileSystemDirectoryEntry): AsyncGenerator<Member> {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const entry of batch) {
      const file = (): Promise<File> =>
        new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      yield {
        name: entry.name,
        ...(entry.isFile ? { file } : { members: membersOfEntry(entry as FileSystemDirectoryEntry) }),
      };
    }
  }
}

async function* membersOfHandle(folder: FileSystemDirectoryHandle): AsyncGenerator<Member> {
  for await (const [name, handle] of folder.entries())
    yield {
      name,
      ...(handle.kind === 'file' ? { file: () => handle.getFile() } : { members: membersOfHandle(handle) }),
    };
}

function withName(file: File, name: string): File {
  return new File([file], name, { lastModified: file.lastModified });
}

/** As in Spark, names that start with "_" or "." are markers and checksums, unless they are `key=value` or mark a Python package. */
function isHidden(name: string): boolean {
  return /^(\.|_[^=]*$)/.test(name) && !TABLE_LOGS.includes(name) && !/^_.*\.py$/.test(name);
}

async function* filesBelow(path: string, members: AsyncIterable<Member>): AsyncGenerator<() => Promise<File>> {
  for await (const member of members) {
    if (isHidden(member.name)) continue;
    const name = `${path}/${member.name}`;
    if ('file' in member) yield async () => withName(await member.file(), name);
    else {
      for await (const open of filesBelow(name, member.members)) {
        yield open;
        // A log may have thousands of files, and one shows that it is there.
        if (TABLE_LOGS.includes(member.name)) break;
      }
    }
  }
}

/** The files are opened together, since each takes a round trip to the browser's own process. */
async function readFolder(path: string, members: AsyncIterable<Member>): Promise<File[]> {
  const openers: (() => Promise<File>)[] = [];
  for await (const open of filesBelow(path, members)) {
    if (openers.push(open) > MAX_FOLDER_FILES)
      throw new KindlingError(
        `it holds over ${formatCount(MAX_FOLDER_FILES)} files. Have Spark write fewer parts, with coalesce.`,
      );
  }
  if (openers.length === 0) throw new KindlingError(`"${path}" has no data files in it.`);
  return Promise.all(openers.map((open) => open()));
}

/** The file or the folder's files as they are now, under the name `path`. */
export async function readThroughHandle(handle: FileSystemHandle, path: string): Promise<File[]> {
  return handle.kind === 'file'
    ? [withName(await (handle as FileSystemFileHandle).getFile(), path)]
    : readFolder(path, membersOfHandle(handle as FileSystemDirectoryHandle));
}

export async function readDropped(dropped: Dropped[]): Promise<DiskItem[]> {
  const items: DiskItem[] = [];
  const folders = new Set<string>();
  for (const { entry, file, handle } of dropped) {
    let files = file ? [file] : [];
    if (entry?.isDirectory) {
      if (folders.has(entry.name))
        throw new KindlingError(`two folders are called "${entry.name}". Drop them one at a time.`);
      folders.add(entry.name);
      files = await readFolder(entry.name, membersOfEntry(entry as FileSystemDirectoryEntry));
    }
    items.push({ files, handle: (await handle) ?? undefined });
  }
  return items;
}
