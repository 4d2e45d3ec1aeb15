import { useEffect, useState, type ReactNode } from 'react';
import { Button } from '../components/button.tsx';
import { useStore } from '../common/store.ts';
import { useNotebook } from '../workspace/workspace.ts';

const TOAST_MS = 10_000;

export function UndoToast(): ReactNode {
  const notebook = useNotebook();
  const latest = useStore(notebook.lastRemoval);
  const [expired, setExpired] = useState<typeof latest>();
  useEffect(() => {
    const timer = setTimeout(() => setExpired(latest), TOAST_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  if (!latest || latest === expired) return null;
  return (
    <div className="popover toast" role="status">
      {latest.label}
      <Button onClick={() => notebook.undo()}>Undo</Button>
    </div>
  );
}
