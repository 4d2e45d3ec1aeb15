import { createRoot } from 'react-dom/client';
import './styles/base.css';
import { NotebookRunner } from '../notebook/runner/notebook-runner.ts';
import { firstPaint } from './common/first-paint.ts';
import { followTheme } from './common/theme.ts';
import { ErrorBoundary } from './components/error-boundary.tsx';
import { host } from './host/host.ts';
import { registerServiceWorker, completeOfflineCopy } from './offline/registration.ts';
import { HasWorkers } from './outputs/context/output-context.ts';
import { App } from './shell/app.tsx';
import { followAddress, notebookToResume } from './workspace/address.ts';
import { Workspace, WorkspaceContext } from './workspace/workspace.ts';

/** Delays the offline copy, so that the editor and the workers download first. */
const OFFLINE_COPY_DELAY_MS = 2000;
/** It waits again while cells run, since a first run may be loading Python. */
const MAX_OFFLINE_COPY_DELAYS = 5;

async function start(): Promise<void> {
  followTheme();
  await registerServiceWorker();
  const runner = new NotebookRunner(host, { startsAfter: firstPaint });
  const workspace = new Workspace(runner, await notebookToResume());
  await followAddress(workspace);
  createRoot(document.getElementById('root')!).render(
    <WorkspaceContext value={workspace}>
      <ErrorBoundary subject="Kindling">
        <HasWorkers value>
          <App />
        </HasWorkers>
      </ErrorBoundary>
    </WorkspaceContext>,
  );
  runner.manager.services.storage.startMaintenance();
  for (let waits = 0; waits === 0 || (runner.busy && waits < MAX_OFFLINE_COPY_DELAYS); waits++)
    await new Promise((resolve) => setTimeout(resolve, OFFLINE_COPY_DELAY_MS));
  completeOfflineCopy();
}

// `public/start-up.js` shows the error.
start().catch(reportError);
