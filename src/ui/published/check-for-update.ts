import { toErrorData } from '../../engine/core/common/errors.ts';
import { UpdateDialog } from '../shell/dialogs.ts';
import { openDialog } from '../shell/shell-state.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { lookForUpdate } from '../workspace/published.ts';

/** At the reader's request, so whatever comes of it is said. */
export async function checkForUpdate(workspace: Workspace): Promise<void> {
  const notebook = workspace.notebook.get();
  try {
    const isWaiting = await lookForUpdate(notebook);
    if (notebook !== workspace.notebook.get()) return;
    if (isWaiting) openDialog.set(UpdateDialog);
    else workspace.remark.set(`There is no update at ${notebook.origin.get()!.address}.`);
  } catch (error) {
    workspace.problem.set(`No update could be looked for. ${toErrorData(error).message}`);
  }
}
