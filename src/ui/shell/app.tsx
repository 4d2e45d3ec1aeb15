import { createElement, lazy, Suspense, useEffect, useRef, useState, type ReactNode } from 'react';
import { newCellId } from '../../notebook/cell.ts';
import { expectFirstPaint } from '../common/first-paint.ts';
import { useStore } from '../common/store.ts';
import { ErrorBoundary } from '../components/error-boundary.tsx';
import { FileInput } from '../components/file-input.tsx';
import { FileDialogs } from '../files/file-dialogs.tsx';
import { Guides } from '../guides/guides.tsx';
import { MonitorDock } from '../monitor/monitor-dock.tsx';
import { NotebookView } from '../notebook/notebook-view.tsx';
import type { Backup } from '../storage/backup/find-backup.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { openDialog } from './dialogs.ts';
import { DropTarget } from './drop-target.tsx';
import { Notices, UndoToast } from './notices.tsx';
import { keepToOneSidePanel, PANELS, openPanel } from './panels.ts';
import { Rail } from './rail.tsx';
import type { Given } from './receive-files.ts';
import { ShortcutsDialog } from './shortcuts-dialog.tsx';
import { TopBar } from './top-bar.tsx';
import './shell.css';

const RestoreDialog = lazy(() => import('../storage/restore-dialog.tsx'));

export function App(): ReactNode {
  const workspace = useWorkspace();
  const panel = useStore(openPanel);
  const Panel = PANELS.find(({ name }) => name === panel)?.View;
  const dialog = useStore(openDialog);
  const notebookInput = useRef<HTMLInputElement>(null);
  const filesInput = useRef<HTMLInputElement>(null);
  const [backups, setBackups] = useState<{ key: string; backup: Backup }[]>([]);

  useEffect(expectFirstPaint, []);
  useEffect(keepToOneSidePanel, []);
  usePageShortcuts();

  function receive(given: Given): void {
    const queue = (found: Backup[]): void =>
      setBackups((waiting) => [...waiting, ...found.map((backup) => ({ key: newCellId(), backup }))]);
    import('./receive-files.ts')
      .then(({ receiveFiles }) => receiveFiles(workspace, given, queue))
      .catch((error: Error) => workspace.problem.set(`Nothing was added. ${error.message}`));
  }
  /** Chromium's own picker gives handles, which outlive a reload. It is refused in a frame. */
  function chooseFiles(): void {
    const { showOpenFilePicker } = window as { showOpenFilePicker?: (options: object) => Promise<FileSystemHandle[]> };
    if (!showOpenFilePicker) return filesInput.current!.click();
    showOpenFilePicker({ multiple: true }).then(
      (handles) => receive({ handles }),
      ({ name }: Error) => name !== 'AbortError' && filesInput.current!.click(),
    );
  }

  return (
    <div className="app">
      <div className="sidebar">
        <Rail />
        <ErrorBoundary key={panel} subject="This panel">
          <Suspense>
            {Panel && <Panel onChooseFiles={chooseFiles} onChooseNotebook={() => notebookInput.current!.click()} />}
          </Suspense>
        </ErrorBoundary>
      </div>
      <div className="sheet">
        <header className="sheet-head">
          <TopBar onChooseFiles={chooseFiles} />
          <Notices onChooseFiles={chooseFiles} />
          <FileInput ref={filesInput} label="Add files" multiple onFiles={(files) => receive({ files })} />
          {/* It names no types, since an iPad may grey out the files of a type that it does not know. */}
          <FileInput
            ref={notebookInput}
            label="Open notebook"
            multiple
            onFiles={(notebooks) => receive({ notebooks })}
          />
        </header>
        <MonitorDock>
          <NotebookView />
        </MonitorDock>
      </div>
      <UndoToast />
      <Guides />
      <DropTarget onDrop={(dropped) => receive({ dropped })} />
      <ErrorBoundary subject="The import dialog">
        <FileDialogs />
      </ErrorBoundary>
      {backups.slice(0, 1).map(({ key, backup }) => (
        <ErrorBoundary key={key} subject="The backup">
          <Suspense>
            <RestoreDialog backup={backup} onClose={() => setBackups((waiting) => waiting.slice(1))} />
          </Suspense>
        </ErrorBoundary>
      ))}
      <ErrorBoundary subject="The dialog" resetKey={dialog}>
        <Suspense>{dialog && createElement(dialog, { onClose: () => openDialog.set(undefined) })}</Suspense>
      </ErrorBoundary>
    </div>
  );
}

function usePageShortcuts(): void {
  const workspace = useWorkspace();
  useEffect(() => {
    function handleKey(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).closest('input, select, .cell-editor, dialog');
      if (event.key === '?' && !isTyping) openDialog.set(ShortcutsDialog);
      if (event.key === 's' && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        workspace.save();
      }
    }
    addEventListener('keydown', handleKey);
    return () => removeEventListener('keydown', handleKey);
  }, [workspace]);
}
