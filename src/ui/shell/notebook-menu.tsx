import {
  CloudDownload,
  Download,
  Ellipsis,
  Eraser,
  FileCode,
  History,
  Link,
  RefreshCw,
  RotateCcw,
  Server,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { sampleFileName } from '../../engine/sampling/sample-names.ts';
import { reportOf, sampleMarkIn } from '../../notebook/report/report.ts';
import { download, fileStem } from '../common/download.ts';
import { useStore, useStoreSelector } from '../common/store.ts';
import { Menu, MenuItem } from '../components/menu.tsx';
import { refreshPublishedFiles } from '../host/file-store.ts';
import { resetToPublished, fetchUpdate } from '../workspace/published.ts';
import { useNotebook, useWorkspace, type Workspace } from '../workspace/workspace.ts';
import { ExportDialog, HistoryDialog, OfflineDialog, ShareDialog, openDialog, UpdateDialog } from './dialogs.ts';

/** The actions on the whole notebook that are too rare for a button of their own. */
export function NotebookMenu(): ReactNode {
  const workspace = useWorkspace();
  const notebook = useNotebook();
  const origin = useStore(notebook.origin);
  const results = useStore(workspace.results);
  const hasEarlierResults = useStoreSelector(results.earlier, ({ size }) => size > 0);
  return (
    <Menu label="Share, export and more" icon={Ellipsis}>
      <MenuItem icon={Link} label="Share a link" onSelect={() => openDialog.set(ShareDialog)} />
      <MenuItem
        icon={Download}
        label="Save as Markdown"
        shortcut={notebook.jupyter ? undefined : 'Ctrl+S'}
        onSelect={() => workspace.saveAsMarkdown()}
      />
      <MenuItem
        icon={Download}
        label="Save as Jupyter notebook"
        shortcut={notebook.jupyter && 'Ctrl+S'}
        onSelect={() => workspace.saveAsJupyter()}
      />
      <MenuItem icon={FileCode} label="Export HTML report" onSelect={() => exportReport(workspace)} />
      <MenuItem icon={Server} label="Export for Spark" onSelect={() => openDialog.set(ExportDialog)} />
      <hr />
      <MenuItem icon={History} label="History" onSelect={() => openDialog.set(HistoryDialog)} />
      <MenuItem
        icon={CloudDownload}
        label="Keep Python for offline use"
        onSelect={() => openDialog.set(OfflineDialog)}
      />
      {origin && (
        <>
          <MenuItem icon={RefreshCw} label="Check for an update" onSelect={() => checkForUpdate(workspace)} />
          <MenuItem icon={Undo2} label="Reset to the published notebook" onSelect={() => resetToPublished(notebook)} />
        </>
      )}
      <hr />
      {hasEarlierResults && (
        <MenuItem icon={Eraser} label="Clear earlier results" onSelect={() => results.clearEarlier()} />
      )}
      <MenuItem icon={RotateCcw} label="Restart and clear variables" onSelect={() => workspace.runner.restart()} />
    </Menu>
  );
}

/** Downloads the notebook and its outputs as they stand. It runs nothing. */
async function exportReport({ notebook, runner, results, problem, notice }: Workspace): Promise<void> {
  const { title, cells, cellsWithPictures } = notebook.get();
  const report = reportOf(title, cellsWithPictures, runner);
  const mark = sampleMarkIn(report.cells.flatMap(({ outputs }) => outputs));
  const name = `${fileStem(title)}.html`;
  try {
    const { reportHtml } = await import('../../notebook/report/html.ts');
    download(mark ? sampleFileName(name, mark.fraction) : name, new Blob([reportHtml(report)], { type: 'text/html' }));
    if (cells.get().some(({ id }) => results.get().earlier.get().has(id))) {
      notice.set('The report leaves out the results of earlier runs. For a whole one, press Run all and export again.');
    }
  } catch (error) {
    problem.set(`The report was not made. ${toErrorData(error).message}`);
  }
}

/** Checks at the reader's request, so every outcome is reported. */
async function checkForUpdate(workspace: Workspace): Promise<void> {
  const notebook = workspace.notebook.get();
  try {
    const isWaiting = await fetchUpdate(notebook, { asked: true });
    const changedFiles = isWaiting ? [] : await refreshPublishedFiles();
    if (notebook !== workspace.notebook.get()) return;
    for (const name of changedFiles) workspace.runner.fileChanged(name);
    if (isWaiting) openDialog.set(UpdateDialog);
    else if (changedFiles.length > 0)
      workspace.notice.set('The text is the same, but its data has changed. Run the stale cells to read the new data.');
    else workspace.notice.set(`There is no update at ${notebook.origin.get()!.address}.`);
  } catch (error) {
    workspace.problem.set(`No update could be looked for. ${toErrorData(error).message}`);
  }
}
