import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatCount } from '../common/format.ts';

const MAX_DROPPED_FILES = 2000;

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
    if (found.length > MAX_DROPPED_FILES)
      throw new KindlingError(
        `it holds over ${formatCount(MAX_DROPPED_FILES)} files. Have Spark write fewer parts, with coalesce.`,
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
