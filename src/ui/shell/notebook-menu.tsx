import { Download, Ellipsis, FileCode, History, Link, RefreshCw, RotateCcw, Server, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Menu, MenuItem } from '../components/menu.tsx';
import { checkForUpdate } from '../published/check-for-update.ts';
import { resetToPublished } from '../published/take-published.ts';
import { exportReport } from '../report/export-report.ts';
import { useStore } from '../common/store.ts';
import { useNotebook, useWorkspace } from '../workspace/workspace.ts';
import { ExportDialog, HistoryDialog, ShareDialog } from './dialogs.ts';
import { openDialog } from './shell-state.ts';

/** What is done to the notebook as a whole, and not often enough for a button of its own. */
export function NotebookMenu(): ReactNode {
  const workspace = useWorkspace();
  const notebook = useNotebook();
  const origin = useStore(notebook.origin);
  return (
    <Menu label="Share, export and more" icon={Ellipsis}>
      <MenuItem icon={Link} label="Share a link" onSelect={() => openDialog.set(ShareDialog)} />
      <MenuItem
        icon={Download}
        label="Save as Markdown"
        shortcut="Ctrl+S"
        onSelect={() => workspace.saveAsMarkdown()}
      />
      <MenuItem icon={FileCode} label="Export HTML report" onSelect={() => exportReport(workspace)} />
      <MenuItem icon={Server} label="Export for Spark" onSelect={() => openDialog.set(ExportDialog)} />
      <hr />
      <MenuItem icon={History} label="History" onSelect={() => openDialog.set(HistoryDialog)} />
      {origin && (
        <>
          <MenuItem icon={RefreshCw} label="Check for an update" onSelect={() => checkForUpdate(workspace)} />
          <MenuItem icon={Undo2} label="Reset to the published notebook" onSelect={() => resetToPublished(notebook)} />
        </>
      )}
      <hr />
      <MenuItem icon={RotateCcw} label="Restart and clear variables" onSelect={() => workspace.runner.restart()} />
    </Menu>
  );
}
