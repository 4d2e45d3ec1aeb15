import { FileUp } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatCount } from '../common/format.ts';
import { TABLE_LOGS } from '../persistence/file-groups.ts';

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
    // As in Spark, names that start with "_" or "." are markers and checksums, not data.
    if (/^(\.|_[^=]*$)/.test(entry.name) && !TABLE_LOGS.includes(entry.name)) continue;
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

/** The dropped files. Those inside dropped folders are named by their paths. Must be called during the drop event. */
async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const dropped = Array.from(items, (item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found: File[] = [];
  for (const { entry, file } of dropped) {
    const before = found.length;
    if (entry?.isDirectory && found.some(({ name }) => name.startsWith(`${entry.name}/`)))
      throw new KindlingError(`two folders are called "${entry.name}". Drop them one at a time.`);
    if (entry?.isDirectory) await collect(entry as FileSystemDirectoryEntry, found);
    else if (file) found.push(file);
    if (entry?.isDirectory && found.length === before)
      throw new KindlingError(`"${entry.name}" has no data files in it.`);
  }
  return found;
}

/** Accepts files dropped anywhere in the window. It listens in the capture phase, to come before the editors. */
export function DropTarget({ onFiles }: { onFiles: (files: Promise<File[]>) => void }): ReactNode {
  // `dragenter` on a child fires before `dragleave` on its parent, so the drag is over the window while this is above
  // 0.
  const [depth, setDepth] = useState(0);
  const handle = useEffectEvent((event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === 'dragenter') setDepth((count) => count + 1);
    if (event.type === 'dragleave') setDepth((count) => Math.max(0, count - 1));
    if (event.type !== 'drop') return;
    setDepth(0);
    onFiles(droppedFiles(event.dataTransfer));
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => handle(event), { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  if (depth === 0) return null;
  return (
    <div className="drop-target">
      <FileUp aria-hidden />
      <strong>Drop a graph, ratings, a table, a notebook or a backup</strong>
      <span className="muted">Files stay in this browser. Nothing is uploaded.</span>
    </div>
  );
}
