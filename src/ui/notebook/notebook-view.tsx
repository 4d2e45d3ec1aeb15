import { Plus } from 'lucide-react';
import { memo, useState, type ReactNode } from 'react';
import { isRunnable, type CellKind } from '../../notebook/cell.ts';
import { useStore } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { useNotebook, useRunner } from '../workspace/workspace.ts';
import { KIND_NAMES } from './cell-controls.tsx';
import { CellView } from './cell-view.tsx';
import './notebook.css';

export function NotebookView(): ReactNode {
  const cells = useStore(useNotebook().cells);
  const isBusy = useRunner((runner) => runner.busy);
  const numbers = new Map(cells.filter(isRunnable).map(({ id }, i) => [id, i + 1]));
  return (
    <main className="notebook" aria-busy={isBusy}>
      {cells.map((cell, position) => (
        <div key={cell.id}>
          <InsertBar position={position} />
          <CellView cell={cell} number={numbers.get(cell.id) ?? 0} />
        </div>
      ))}
      <InsertBar position={cells.length} isLast />
    </main>
  );
}

/** Between cells the bar is for the pointer only. The keyboard has A and B, and is spared three tab stops per cell. */
const InsertBar = memo(function InsertBar({ position, isLast }: { position: number; isLast?: boolean }): ReactNode {
  const notebook = useNotebook();
  const [hasButtons, setHasButtons] = useState(isLast);
  return (
    <div
      onPointerEnter={() => setHasButtons(true)}
      className={isLast ? 'append-bar' : 'insert-bar'}
      aria-hidden={!isLast}
    >
      {hasButtons &&
        Object.entries(KIND_NAMES).map(([kind, name]) => (
          <Button
            key={kind}
            variant="quiet"
            icon={Plus}
            aria-label={`Add ${name} cell`}
            tabIndex={isLast ? 0 : -1}
            onClick={() => notebook.insert(position, kind as CellKind)}
          >
            {name}
          </Button>
        ))}
    </div>
  );
});
