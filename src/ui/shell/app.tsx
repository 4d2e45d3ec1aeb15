import { createElement, Suspense, useEffect, useRef, type ReactNode } from 'react';
import { expectFirstPaint } from '../common/first-paint.ts';
import { useStore } from '../common/store.ts';
import { ErrorBoundary } from '../components/error-boundary.tsx';
import { FileInput } from '../components/file-input.tsx';
import { addFiles } from '../files/file-actions.ts';
import { FileDialogs } from '../files/file-dialogs.tsx';
import { Guides } from '../guides/guides.tsx';
import { MonitorDock } from '../monitor/monitor-dock.tsx';
import { NotebookView } from '../notebook/notebook-view.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import { openDialog } from './dialogs.ts';
import { DropTarget } from './drop-target.tsx';
import { Notices, UndoToast } from './notices.tsx';
import { keepToOneSidePanel, PANELS, openPanel } from './panels.ts';
import { Rail } from './rail.tsx';
import { ShortcutsDialog } from './shortcuts-dialog.tsx';
import { TopBar } from './top-bar.tsx';
import './shell.css';

export function App(): ReactNode {
  const workspace = useWorkspace();
  const panel = useStore(openPanel);
  const Panel = PANELS.find(({ name }) => name === panel)?.View;
  const dialog = useStore(openDialog);
  const notebookInput = useRef<HTMLInputElement>(null);
  const filesInput = useRef<HTMLInputElement>(null);

  useEffect(expectFirstPaint, []);
  useEffect(keepToOneSidePanel, []);
  usePageShortcuts();

  const chooseFiles = (): void => filesInput.current!.click();
  async function receive(dropped: Promise<File[]>): Promise<void> {
    const files = await dropped.catch((error: Error) => {
      workspace.problem.set(`The folder was not added: ${error.message}`);
      return [];
    });
    const [notebooks, data] = [files.filter(isNotebook), files.filter((file) => !isNotebook(file))];
    for (const file of notebooks) await workspace.openFile(file);
    await addFiles(workspace, data);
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
          <Notices />
          <FileInput ref={filesInput} label="Add files" multiple onFiles={(files) => void addFiles(workspace, files)} />
          <FileInput
            ref={notebookInput}
            label="Open notebook"
            accept=".md,.markdown,.txt"
            onFiles={([file]) => void workspace.openFile(file)}
          />
        </header>
        <MonitorDock>
          <NotebookView />
        </MonitorDock>
      </div>
      <UndoToast />
      <Guides />
      <DropTarget onFiles={(files) => void receive(files)} />
      <ErrorBoundary subject="The import dialog">
        <FileDialogs />
      </ErrorBoundary>
      <ErrorBoundary subject="The dialog" resetKey={dialog}>
        <Suspense>{dialog && createElement(dialog, { onClose: () => openDialog.set(undefined) })}</Suspense>
      </ErrorBoundary>
    </div>
  );
}

function isNotebook({ name }: File): boolean {
  return /^[^/]*\.(md|markdown)$/i.test(name);
}

function usePageShortcuts(): void {
  const workspace = useWorkspace();
  useEffect(() => {
    function handleKey(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).closest('input, select, .cell-editor, dialog');
      if (event.key === '?' && !isTyping) openDialog.set(ShortcutsDialog);
      if (event.key === 's' && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        workspace.saveAsMarkdown();
      }
    }
    addEventListener('keydown', handleKey);
    return () => removeEventListener('keydown', handleKey);
  }, [workspace]);
}
