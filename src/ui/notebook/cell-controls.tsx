import {
  ArrowDown,
  ArrowDownToLine,
  ArrowUp,
  ArrowUpToLine,
  ClipboardPaste,
  Copy,
  Ellipsis,
  Merge,
  Pencil,
  Play,
  Scissors,
  Split,
  Square,
  Trash2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { CellKind } from '../../notebook/cell.ts';
import type { CellState } from '../../notebook/runner/cell-states.ts';
import { formatDuration } from '../common/format.ts';
import { IconButton } from '../components/button.tsx';
import { Menu, MenuItem } from '../components/menu.tsx';
import { useRunner } from '../workspace/workspace.ts';
import type { CellCommands } from './cell-commands.ts';

export const KIND_NAMES: Record<CellKind, string> = {
  python: 'Python',
  code: 'TypeScript',
  sql: 'SQL',
  markdown: 'Markdown',
};

interface GutterProps {
  number: number;
  state: CellState;
  commands: CellCommands;
}

export function CellGutter({ number, state, commands }: GutterProps): ReactNode {
  return (
    <div className="cell-gutter">
      <span title={state.duration === undefined ? undefined : `Ran in ${formatDuration(state.duration)}`}>
        {number}
      </span>
      {state.status === 'running' ? (
        <IconButton icon={Square} label="Interrupt" shortcut="I I" onClick={() => commands.stop()} />
      ) : (
        <IconButton icon={Play} label="Run cell" shortcut="Ctrl+Enter" onClick={() => commands.run()} />
      )}
    </div>
  );
}

export function StatusBadge({ kind, state: { status, stale } }: { kind: CellKind; state: CellState }): ReactNode {
  const awaitsPython = kind === 'python' && (status === 'running' || status === 'queued');
  const isStarting = useRunner((runner) => awaitsPython && runner.isStartingPython);
  if (isStarting) return <span className="badge cell-badge running">Starting Python</span>;
  // No spinner: without a GPU, an animation takes CPU time from the executors.
  if (status === 'running') return <span className="badge cell-badge running">Running</span>;
  if (status === 'queued') return <span className="badge cell-badge">Queued</span>;
  if (stale) {
    return (
      <span className="badge cell-badge stale" title="This cell, or something that it reads, has changed since it ran">
        Stale
      </span>
    );
  }
  return status === 'stopped' && <span className="badge cell-badge">Stopped</span>;
}

export function CellToolbar({ kind, commands }: { kind: CellKind; commands: CellCommands }): ReactNode {
  return (
    <div className="cell-toolbar">
      <select
        aria-label="Cell type"
        value={kind}
        onChange={({ target }) => commands.changeKind(target.value as CellKind)}
      >
        {Object.entries(KIND_NAMES).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
      {kind === 'markdown' && (
        <IconButton icon={Pencil} label="Edit text" shortcut="Enter" onClick={() => commands.focus('editor')} />
      )}
      <IconButton icon={ArrowUp} label="Move up" shortcut="Alt+↑" onClick={() => commands.move(-1)} />
      <IconButton icon={ArrowDown} label="Move down" shortcut="Alt+↓" onClick={() => commands.move(1)} />
      <IconButton icon={Trash2} label="Delete cell" shortcut="D D" onClick={() => commands.remove()} />
      <Menu label="More for this cell" icon={Ellipsis}>
        <MenuItem
          icon={ArrowUpToLine}
          label="Run the cells above"
          shortcut="R A"
          onSelect={() => commands.runAbove()}
        />
        <MenuItem
          icon={ArrowDownToLine}
          label="Run this and below"
          shortcut="R B"
          onSelect={() => commands.runFromHere()}
        />
        <hr />
        <MenuItem icon={Scissors} label="Cut" shortcut="X" onSelect={() => commands.cut()} />
        <MenuItem icon={Copy} label="Copy" shortcut="C" onSelect={() => commands.copy()} />
        <MenuItem icon={ClipboardPaste} label="Paste below" shortcut="V" onSelect={() => commands.paste('below')} />
        <hr />
        <MenuItem icon={Split} label="Split at the cursor" shortcut="Ctrl+Shift+-" onSelect={() => commands.split()} />
        <MenuItem
          icon={Merge}
          label="Merge with the next"
          shortcut="Shift+M"
          onSelect={() => commands.mergeWithNext()}
        />
      </Menu>
    </div>
  );
}
