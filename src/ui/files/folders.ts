// A folder of part files, as Spark writes, is kept part by part, under names such as `best.csv/part-00000.csv`.
import { KindlingError } from '../../engine/errors.ts';
import type { UserFile } from './kept-files.ts';

const MOST_DROPPED_FILES = 2000;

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

async function* entriesIn(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    yield* batch;
  }
}

async function collect(folder: FileSystemDirectoryEntry, found: File[]): Promise<void> {
  for await (const entry of entriesIn(folder)) {
    // As in Spark, these are markers and checksums, not data.
    if (/^[_.]/.test(entry.name)) continue;
    if (entry.isDirectory) await collect(entry as FileSystemDirectoryEntry, found);
    else {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      found.push(new File([file], entry.fullPath.slice(1)));
    }
    if (found.length > MOST_DROPPED_FILES)
      throw new KindlingError(
        `it holds over ${MOST_DROPPED_FILES.toLocaleString('en')} files. Have Spark write fewer parts, with coalesce.`,
      );
  }
}

/** The dropped files, and those in dropped folders by their paths. Call it while the drop is being handled. */
export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const dropped = Array.from(items, (item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found: File[] = [];
  for (const { entry, file } of dropped) {
    const before = found.length;
    if (entry?.isDirectory) await collect(entry as FileSystemDirectoryEntry, found);
    else if (file) found.push(file);
    if (entry?.isDirectory && found.length === before)
      throw new KindlingError(`"${entry.name}" has no data files in it.`);
  }
  return found;
}
