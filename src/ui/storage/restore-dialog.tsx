import { ArchiveRestore } from 'lucide-react';
import { useCallback, useRef, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { Button } from '../components/button.tsx';
import { Callout, type Outcome } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { useLoaded } from '../components/use-loaded.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { openArchive } from './backup/archive.ts';
import { countsIn, describeCounts } from './backup/counts.ts';
import type { Backup } from './backup/find-backup.ts';
import { restoreBackup } from './backup/restore.ts';
import { useStorage } from './use-storage.ts';
import './storage.css';

/** Offers to restore a backup that was dropped or added as a file. */
export default function RestoreDialog({ backup, onClose }: { backup: Backup; onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { value: archive, failure } = useLoaded(useCallback(() => openArchive(backup), [backup]));
  const { run, outcome, act } = useStorage(workspace.runner.manager.services.storage);
  const hasStarted = run !== undefined;
  const restoring = useRef<Promise<Outcome>>(undefined);
  const restore = (): void => act((id) => (restoring.current = restoreBackup(workspace, backup, id)));

  /** A restore goes on without the dialog, and then the page says how it ended. */
  function close(): void {
    onClose();
    if (outcome) return;
    restoring.current?.then(
      ({ text }) => workspace.notice.set(text),
      (error: unknown) => workspace.problem.set(toErrorData(error).message),
    );
  }

  const actions =
    outcome || failure ? (
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    ) : (
      <>
        {!hasStarted && <Button onClick={onClose}>Cancel</Button>}
        <Button variant="primary" icon={ArchiveRestore} disabled={!archive || hasStarted} onClick={restore}>
          Restore
        </Button>
      </>
    );
  return (
    <Dialog title={`Restore ${backup.name}?`} onClose={close} actions={actions}>
      <div className="stack">
        {failure && <Callout tone="danger">{failure}</Callout>}
        {archive && (
          <p>
            This backup holds {describeCounts(countsIn(archive.index))}. Restoring adds them to this browser. It
            replaces nothing, and runs no cell.
          </p>
        )}
        {hasStarted && !outcome && <progress aria-label="Restoring" />}
        {outcome && <Callout tone={outcome.tone}>{outcome.text}</Callout>}
      </div>
    </Dialog>
  );
}
