import { Circle, CircleAlert, CircleCheck, CirclePlay, CircleStop, Clock, RefreshCw } from 'lucide-react';
import type { LucideIcon } from 'lucide-react';
import { memo, type KeyboardEvent, type ReactNode } from 'react';
import type { Cell } from '../../notebook/cell.ts';
import { headingsOf, type Heading } from '../../notebook/prose/markdown.ts';
import type { CellStatus } from '../../notebook/runner/cell-states.ts';
import { formatDuration } from '../common/format.ts';
import { useStore, useStoreSelector } from '../common/store.ts';
import { SidePanel } from '../components/side-panel.tsx';
import { useNotebook, useRunner } from '../workspace/workspace.ts';
import './outline.css';

const MARKS: Record<CellStatus | 'stale', { icon: LucideIcon; label: string }> = {
  idle: { icon: Circle, label: 'Not run' },
  queued: { icon: Clock, label: 'Queued' },
  running: { icon: CirclePlay, label: 'Running' },
  done: { icon: CircleCheck, label: 'Done' },
  failed: { icon: CircleAlert, label: 'Failed' },
  stopped: { icon: CircleStop, label: 'Stopped' },
  stale: { icon: RefreshCw, label: 'Stale' },
};

const knownHeadings = new WeakMap<Cell, Heading[]>();

function headingsIn(cell: Cell): Heading[] {
  if (!knownHeadings.has(cell)) knownHeadings.set(cell, headingsOf(cell.source));
  return knownHeadings.get(cell)!;
}

function indentOf(level: number): { paddingLeft: number } {
  return { paddingLeft: 8 + 12 * Math.max(0, level - 2) };
}

/** Lists the notebook's headings, and its code and SQL cells with their states. */
export default function OutlinePanel(): ReactNode {
  const notebook = useNotebook();
  const rows: ReactNode[] = [];
  let [level, number] = [0, 0];
  for (const cell of useStore(notebook.cells)) {
    const { id } = cell;
    if (cell.kind !== 'markdown') {
      rows.push(<CellRow key={id} cell={cell} number={++number} level={level} />);
      continue;
    }
    for (const [heading, { level: own, text }] of headingsIn(cell).entries()) {
      level = own;
      rows.push(
        <li key={`${id} ${heading}`} className="outline-heading">
          <button
            type="button"
            style={indentOf(own)}
            onClick={() => notebook.focusRequest.set({ id, target: 'cell', heading })}
          >
            <span>{text || 'Untitled'}</span>
          </button>
        </li>,
      );
    }
  }
  return (
    <SidePanel title="Outline">
      <ol className="outline" onKeyDown={moveFocus}>
        {rows}
      </ol>
      {rows.length === 0 && <p className="muted">Headings and cells will be listed here.</p>}
    </SidePanel>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const row = (event.target as Element).closest('li')!;
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  next?.querySelector('button')!.focus();
}

const CellRow = memo(function CellRow({
  cell,
  number,
  level,
}: {
  cell: Cell;
  number: number;
  level: number;
}): ReactNode {
  const notebook = useNotebook();
  const { status, stale, duration } = useRunner((runner) => runner.stateOf(cell.id));
  const isSelected = useStoreSelector(notebook.selected, (id) => id === cell.id);
  const state = stale && status !== 'queued' ? 'stale' : status;
  const { icon: Icon, label } = MARKS[state];
  const summary = (cell.kind === 'sql' && cell.name) || /\S.{0,80}/.exec(cell.source)?.[0];
  return (
    <li data-state={state}>
      <button
        type="button"
        style={indentOf(level)}
        aria-current={isSelected}
        onClick={() => notebook.focus(cell.id, 'cell')}
      >
        <Icon role="img" aria-label={label} />
        <small>{number}</small>
        <code>{summary ?? 'Empty'}</code>
        <small>
          {state === 'done' ? formatDuration(duration!) : state !== 'idle' && <span aria-hidden>{label}</span>}
        </small>
      </button>
    </li>
  );
});
