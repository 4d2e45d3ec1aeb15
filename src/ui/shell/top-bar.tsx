import { CloudCheck, FilePlus2, Play, RefreshCw, Square } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { useStore, useStoreSelector } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { isRunning } from '../monitor/model/runs.ts';
import { MonitorButtons } from '../monitor/monitor-dock.tsx';
import { useLog } from '../monitor/state/log-hooks.ts';
import { isPythonKept, keepPython, offlineState } from '../offline/registration.ts';
import { SampleDial } from '../sampling/sample-dial.tsx';
import { useNotebook, useRunner, useWorkspace } from '../workspace/workspace.ts';
import { RenameDialog, openDialog } from './dialogs.ts';
import { NotebookMenu } from './notebook-menu.tsx';

export function TopBar({ onChooseFiles }: { onChooseFiles: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { runner } = workspace;
  const notebook = useNotebook();
  const title = useStoreSelector(notebook.cells, () => notebook.title);
  const { stored, failure, removal } = useStore(notebook.autosave.state);
  const hasPython = useStoreSelector(notebook.cells, (cells) => cells.some(({ kind }) => kind === 'python'));
  useEffect(() => void (hasPython && keepPython()), [hasPython]);
  const lacksPython = !useStore(isPythonKept) && hasPython;
  const isOfflineReady = useStore(offlineState) !== 'incomplete' && !lacksPython;
  const isBusy = useRunner(({ busy }) => busy);
  const hasBackgroundWork = useRunner((current) => current.hasBackgroundWork);
  const staleCount = useRunner(() => notebook.cells.get().filter(({ id }) => runner.stateOf(id).stale).length);
  // A job whose `await` was forgotten outlives its cell.
  const hasJob = useLog(runner.manager.log, ({ jobs, streams }) => jobs.some(isRunning) || streams.some(isRunning));
  return (
    <div className="top-bar">
      <button
        type="button"
        className="top-title"
        title="Rename"
        aria-label={`Rename ${title}`}
        onClick={() => openDialog.set(RenameDialog)}
      >
        {title}
      </button>
      {failure || removal ? (
        <span className="danger-text">{failure ? 'Not saved' : 'Deleted'}</span>
      ) : (
        stored && <span className="muted top-saved">Saved</span>
      )}
      {isOfflineReady && (
        <CloudCheck className="muted" role="img" aria-label="Works offline">
          <title>Works offline</title>
        </CloudCheck>
      )}
      <span className="spacer" />
      <Button variant="quiet" className="top-add" title="Add data" icon={FilePlus2} onClick={onChooseFiles}>
        Add data
      </Button>
      <SampleDial />
      <MonitorButtons log={runner.manager.log} />
      <NotebookMenu />
      <span className="divider" />
      {staleCount > 0 && !isBusy && (
        <Button icon={RefreshCw} onClick={() => void workspace.run('stale')}>
          Run stale
          <span className="badge" aria-hidden>
            {staleCount}
          </span>
        </Button>
      )}
      <Button icon={Square} disabled={!isBusy && !hasJob && !hasBackgroundWork} onClick={() => void runner.stop()}>
        Stop
      </Button>
      <Button variant="primary" icon={Play} onClick={() => void workspace.run('all')}>
        Run all
      </Button>
    </div>
  );
}
