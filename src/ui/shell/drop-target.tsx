import { FileUp } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { droppedFiles } from '../files/dropped-files.ts';

/** Takes files that are dropped anywhere in the window. It listens in the capturing phase, to come before the editors. */
export function DropTarget({ onFiles }: { onFiles: (files: Promise<File[]>) => void }): ReactNode {
  // Entering a child comes before leaving its parent, so the drag is over the window while this is above zero.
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
      <strong>Drop a graph, ratings, a table or a notebook</strong>
      <span className="muted">Files stay in this browser. Nothing is uploaded.</span>
    </div>
  );
}
