import { createRoot } from 'react-dom/client';
import './styles/base.css';
import { browserHost } from '../engine/host/browser-host.ts';
import type { ThreadHost } from '../engine/host/host.ts';
import { NotebookRunner } from '../notebook/runner/notebook-runner.ts';
import { pageThreads } from '../workers/browser/page-threads.ts';
import { fileStore } from './files/index.ts';
import { comeUnderServiceWorker, completeOfflineCopy } from './offline/registration.ts';
import { App } from './shell/app.tsx';
import { followTheme } from './theme.ts';
import { notebookToResume, Workspace, WorkspaceContext } from './workspace.ts';

/** The editor and the workers are wanted sooner than the offline copy. */
const OFFLINE_COPY_DELAY_MS = 2000;

/** The driver on this thread needs the API's operators, but not before there is a thread to send it a job. */
const threads: ThreadHost = {
  async spawn(role) {
    const [thread] = await Promise.all([pageThreads.spawn(role), import('../api/index.ts')]);
    return thread;
  },
};

async function start(): Promise<void> {
  followTheme();
  await comeUnderServiceWorker();
  const runner = new NotebookRunner(browserHost(threads, fileStore));
  const workspace = new Workspace(runner, await notebookToResume());
  createRoot(document.getElementById('root')!).render(
    <WorkspaceContext value={workspace}>
      <App />
    </WorkspaceContext>,
  );
  setTimeout(completeOfflineCopy, OFFLINE_COPY_DELAY_MS);
}

void start();
