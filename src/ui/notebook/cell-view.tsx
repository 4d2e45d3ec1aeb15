import { memo, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { ErrorData } from '../../engine/core/common/errors.ts';
import type { Cell } from '../../notebook/cell.ts';
import type { NotebookRunner } from '../../notebook/runner/notebook-runner.ts';
import { Store, useStore, useStoreSelector } from '../common/store.ts';
import { CellEditor } from '../editor/cell-editor.tsx';
import { linkWithinApp } from '../guides/route.ts';
import { RunMonitor, StreamMonitor } from '../monitor/run-monitor.tsx';
import { MarkdownView } from '../prose/markdown-view.tsx';
import { useNotebook, useRunner, useWorkspace } from '../workspace/workspace.ts';
import { CellCommands } from './cell-commands.ts';
import { CellGutter, CellToolbar, StatusBadge } from './cell-controls.tsx';
import { CellOutput } from './cell-output.tsx';
import { EarlierOutputs } from './earlier-outputs.tsx';
import { handleCellKey } from './shortcuts.ts';

/** `number` counts only the cells that run. */
export const CellView = memo(function CellView({ cell, number }: { cell: Cell; number: number }): ReactNode {
  const { id, kind } = cell;
  const workspace = useWorkspace();
  const notebook = useNotebook();
  const commands = useMemo(() => new CellCommands(workspace, id), [workspace, id]);
  const section = useRef<HTMLElement>(null);
  const state = useRunner((runner) => runner.stateOf(id));
  const error = useRunner((runner) => errorBlaming(id, notebook.cells.get(), runner));
  const request = useStoreSelector(notebook.focusRequest, (latest) => (latest?.id === id ? latest : undefined));
  const [hasEditorFocus, setHasEditorFocus] = useState(false);
  // The toolbar is rendered on first hover or focus. Rendering all of them would dominate opening a long notebook.
  const [wasVisited, setWasVisited] = useState(false);
  useEffect(() => {
    if (request?.target !== 'cell') return;
    section.current!.focus({ preventScroll: true });
    const heading = section.current!.querySelectorAll('.prose :is(h1, h2, h3, h4, h5, h6)')[request.heading ?? -1];
    (heading ?? section.current!.firstElementChild!).scrollIntoView({ block: heading ? 'start' : 'nearest' });
    notebook.focusRequest.set(undefined);
  }, [request, notebook]);

  const isProse = kind === 'markdown';
  const label = isProse ? 'Text' : `Cell ${number}`;
  const editorRequest = request?.target === 'editor' ? request : undefined;
  const { log } = workspace.runner.manager;
  const monitors = state.run !== undefined && (
    <>
      <RunMonitor log={log} run={state.run} earlierRun={state.earlierRun} />
      <StreamMonitor log={log} run={state.run} />
    </>
  );
  // Monitors change height as jobs run, so they go below any input controls, which must not move under the pointer.
  const hasControls = state.outputs.some((output) => output.kind === 'input');
  return (
    <section
      ref={section}
      className="cell"
      aria-label={label}
      tabIndex={0}
      data-kind={kind}
      data-status={state.status}
      data-stale={state.stale}
      // Letters typed while an editor is still loading were meant as text, and must not delete a cell.
      onKeyDownCapture={(event) => notebook.focusRequest.get()?.target === 'editor' || handleCellKey(event, commands)}
      onFocus={() => {
        notebook.selected.set(id);
        setWasVisited(true);
      }}
      onPointerEnter={() => setWasVisited(true)}
      onKeyDown={({ key }) => key === 'Escape' && commands.focus('cell')}
    >
      {isProse && !editorRequest && !hasEditorFocus ? (
        <div className="cell-prose" onDoubleClick={() => commands.focus('editor')}>
          <Prose cell={cell} />
        </div>
      ) : (
        <div className="cell-card">
          {kind === 'sql' && <SqlHeading name={cell.name} onRename={(name) => notebook.edit(id, { name })} />}
          <CellEditor
            cell={cell}
            label={label}
            error={error}
            focusRequest={editorRequest}
            hasFocus={hasEditorFocus}
            onChange={(source) => notebook.edit(id, { source })}
            onCursor={(offset) => notebook.cursors.set(id, offset)}
            onLeave={(step) => commands.focusNeighbour(step, 'editor')}
            onFocusWanted={() => commands.focus('editor')}
            onFocusChange={(hasFocus) => {
              setHasEditorFocus(hasFocus);
              if (hasFocus) notebook.focusRequest.set(undefined);
            }}
          />
          {!hasControls && monitors}
        </div>
      )}
      {!isProse && <CellGutter number={number} state={state} commands={commands} />}
      <StatusBadge kind={kind} state={state} />
      {wasVisited && <CellToolbar kind={kind} commands={commands} />}
      {state.outputs.length > 0 && (
        <div className="cell-outputs" role="group" aria-label="Output">
          {state.outputs.map((output, i) => (
            <CellOutput key={output.kind === 'input' ? output.key : i} cell={id} output={output} />
          ))}
        </div>
      )}
      {!isProse && <EarlierOutputs cell={cell} />}
      {hasControls && <div className="cell-card cell-monitors">{monitors}</div>}
    </section>
  );
});

const NO_FILE = new Store(undefined);

function Prose({ cell }: { cell: Cell }): ReactNode {
  const { jupyter } = useNotebook();
  useStore<unknown>(jupyter?.file ?? NO_FILE);
  return <MarkdownView source={jupyter?.withPictures(cell) ?? cell.source} resolveLink={linkWithinApp} />;
}

function SqlHeading({ name = '', onRename }: { name?: string; onRename: (name: string) => void }): ReactNode {
  return (
    <label className="sql-heading">
      <b>SQL</b> Name the result
      <input
        value={name}
        placeholder="optional"
        spellCheck={false}
        onChange={({ target }) => onRename(target.value.trim())}
      />
    </label>
  );
}

/**
 * The error, from any cell, that points at a line of cell `id`, such as one in a helper function. Errors of stale cells
 * are ignored, since their line numbers are out of date.
 */
function errorBlaming(id: string, cells: readonly Cell[], runner: NotebookRunner): ErrorData | undefined {
  for (const cell of cells) {
    const { status, stale, outputs } = runner.stateOf(cell.id);
    if (status !== 'failed' || stale) continue;
    const output = outputs.findLast((each) => each.kind === 'error');
    if (output?.error.details.site?.cell === id) return output.error;
  }
  return undefined;
}
