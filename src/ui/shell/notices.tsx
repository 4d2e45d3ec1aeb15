import { X } from 'lucide-react';
import { lazy, Suspense, useEffect, useState, type ComponentProps, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { newRunOutsideCells } from '../../engine/core/events/events.ts';
import { useStore, useStoreSelector } from '../common/store.ts';
import { Button, IconButton } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { host } from '../host/host.ts';
import { applyUpdate, offlineState } from '../offline/registration.ts';
import { isInPlace } from '../persistence/disk-files.ts';
import { isBackupDue, postponeReminder } from '../persistence/lasting-storage.ts';
import { userFiles } from '../persistence/user-files.ts';
import { useNotebook, useRunner, useWorkspace } from '../workspace/workspace.ts';
import { UpdateDialog, openDialog } from './dialogs.ts';

const DiskNotices = lazy(() => import('../files/disk-status.tsx'));

const TOAST_MS = 10_000;

/** What the user should know about the page as a whole. */
export function Notices({ onChooseFiles }: { onChooseFiles: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { autosave, origin } = useNotebook();
  const update = useStore(origin)?.update;
  const notice = useStore(workspace.notice);
  const { failure, wasCopied, removal } = useStore(autosave.state);
  const problem = useStore(workspace.problem);
  const kernelMessage = useRunner(({ message }) => message);
  const isDue = useStore(isBackupDue);
  const offline = useStore(offlineState);
  const readsInPlace = useStoreSelector(userFiles, (files) => files.some(isInPlace));
  return (
    <div className="notices">
      {failure && (
        <Callout
          tone="danger"
          actions={
            <>
              <Button onClick={() => void autosave.flush()}>Try again</Button>
              <Button onClick={() => workspace.save()}>Download a copy</Button>
            </>
          }
        >
          <strong>Your edits are not being saved</strong> and will be lost with this tab. The browser says: {failure}
        </Callout>
      )}
      {removal && (
        <Callout
          tone={removal === 'erased' ? 'danger' : 'warning'}
          actions={<Button onClick={() => autosave.noteEdit()}>Keep it</Button>}
        >
          {removal === 'erased' ? (
            <>
              <strong>This notebook was deleted for good</strong>, and will be gone when you leave it.
            </>
          ) : (
            <strong>This notebook is among the deleted ones.</strong>
          )}{' '}
          An edit also brings it back.
        </Callout>
      )}
      {problem && (
        <Notice tone="danger" onDismiss={() => workspace.problem.set(undefined)}>
          {problem}
        </Notice>
      )}
      {notice && (
        <Notice tone="info" onDismiss={() => workspace.notice.set(undefined)}>
          {notice}
        </Notice>
      )}
      {update !== undefined && (
        <Notice
          key={update}
          tone="info"
          actions={<Button onClick={() => openDialog.set(UpdateDialog)}>See what changed</Button>}
        >
          <strong>Its author has updated this notebook.</strong> Your copy is as you left it.
        </Notice>
      )}
      {wasCopied && (
        <Notice tone="warning" onDismiss={() => autosave.update({ wasCopied: false })}>
          This notebook was changed in another tab, so your edits here went into a copy. Both are under Notebooks.
        </Notice>
      )}
      {kernelMessage && (
        <Notice tone="warning" onDismiss={() => workspace.runner.dismissMessage()}>
          {kernelMessage}
        </Notice>
      )}
      <Suspense>{readsInPlace && <DiskNotices onChooseFiles={onChooseFiles} />}</Suspense>
      {isDue && <BackupNotice />}
      {!host.sharesMemory && <OneThreadNotice />}
      {offline === 'update-ready' && <UpdateNotice />}
    </div>
  );
}

function BackupNotice(): ReactNode {
  const workspace = useWorkspace();
  const [isBusy, setIsBusy] = useState(false);
  async function backUp(): Promise<void> {
    setIsBusy(true);
    try {
      const { downloadBackup } = await import('../storage/backup/back-up.ts');
      const { tone, text } = await downloadBackup(workspace, newRunOutsideCells());
      (tone === 'info' ? workspace.notice : workspace.problem).set(text);
    } catch (error) {
      workspace.problem.set(`No backup was made. ${toErrorData(error).message}`);
    }
    setIsBusy(false);
  }
  return (
    <Notice
      tone="info"
      onDismiss={postponeReminder}
      actions={
        <Button disabled={isBusy} onClick={() => void backUp()}>
          Back up
        </Button>
      }
    >
      <strong>This browser may clear your work</strong>, as Safari does after seven days away. Back up before you leave.
    </Notice>
  );
}

function UpdateNotice(): ReactNode {
  const [isBlocked, setIsBlocked] = useState(false);
  const update = (): void => void applyUpdate().then((isApplied) => setIsBlocked(!isApplied));
  return (
    <Notice tone="info" actions={<Button onClick={update}>Update now</Button>}>
      <strong>An update is ready.</strong>{' '}
      {isBlocked
        ? 'Close the other Kindling tabs first, since it would break them.'
        : 'It reloads the page: your notebook stays, and its cells will need running again.'}
    </Notice>
  );
}

function whyOneThread(): string {
  if (crossOriginIsolated) return 'This browser does not let threads share memory.';
  const cause = isSecureContext
    ? 'the service worker that isolates this one is not running'
    : 'that takes HTTPS or localhost';
  return `Executors share memory only on an isolated page, and ${cause}.`;
}

function OneThreadNotice(): ReactNode {
  const canRetry = !crossOriginIsolated && 'serviceWorker' in navigator;
  return (
    <Notice tone="warning" actions={canRetry && <Button onClick={() => location.reload()}>Reload</Button>}>
      <strong>Running on one thread.</strong> {whyOneThread()} Results are the same, but they come more slowly.
    </Notice>
  );
}

function Notice({
  onDismiss,
  actions,
  ...rest
}: ComponentProps<typeof Callout> & { onDismiss?: () => void }): ReactNode {
  const [isDismissed, setIsDismissed] = useState(false);
  const dismiss = <IconButton icon={X} label="Dismiss" onClick={onDismiss ?? (() => setIsDismissed(true))} />;
  return (
    !isDismissed && (
      <Callout
        {...rest}
        actions={
          <>
            {actions}
            {dismiss}
          </>
        }
      />
    )
  );
}

export function UndoToast(): ReactNode {
  const notebook = useNotebook();
  const latest = useStore(notebook.lastRemoval);
  const [expired, setExpired] = useState<typeof latest>();
  useEffect(() => {
    const timer = setTimeout(() => setExpired(latest), TOAST_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  if (!latest || latest === expired) return null;
  return (
    <div className="popover toast" role="status">
      {latest.label}
      <Button onClick={() => notebook.undo()}>Undo</Button>
    </div>
  );
}
