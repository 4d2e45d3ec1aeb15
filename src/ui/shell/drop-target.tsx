import { FileUp } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import type { Dropped } from '../files/disk-access.ts';

function takeDropped(item: DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle | null> }): Dropped {
  return {
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
    handle: item.getAsFileSystemHandle?.().catch(() => null),
  };
}

/** Accepts files dropped anywhere in the window. It listens in the capture phase, to come before the editors. */
export function DropTarget({ onDrop }: { onDrop: (dropped: Dropped[]) => void }): ReactNode {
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
    onDrop(Array.from(event.dataTransfer.items, takeDropped));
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
