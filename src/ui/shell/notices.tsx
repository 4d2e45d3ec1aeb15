import { X } from 'lucide-react';
import { useEffect, useState, type ComponentProps, type ReactNode } from 'react';
import { useStore } from '../common/store.ts';
import { Button, IconButton } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { applyUpdate, offlineState } from '../offline/registration.ts';
import { useNotebook, useRunner, useWorkspace } from '../workspace/workspace.ts';
import { UpdateDialog, openDialog } from './dialogs.ts';

const TOAST_MS = 10_000;

/** What the user should know about the page as a whole. */
export function Notices(): ReactNode {
  const workspace = useWorkspace();
  const { autosave, origin } = useNotebook();
  const update = useStore(origin)?.update;
  const notice = useStore(workspace.notice);
  const { failure, wasCopied, removal } = useStore(autosave.state);
  const problem = useStore(workspace.problem);
  const kernelMessage = useRunner(({ message }) => message);
  const offline = useStore(offlineState);
  return (
    <div className="notices">
      {failure && (
        <Callout
          tone="danger"
          actions={
            <>
              <Button onClick={() => void autosave.flush()}>Try again</Button>
              <Button onClick={() => workspace.saveAsMarkdown()}>Download a copy</Button>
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
          Editing it keeps it too.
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
      {!crossOriginIsolated && <OneThreadNotice />}
      {offline === 'update-ready' && <UpdateNotice />}
    </div>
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

function OneThreadNotice(): ReactNode {
  const canRetry = 'serviceWorker' in navigator;
  return (
    <Notice tone="warning" actions={canRetry && <Button onClick={() => location.reload()}>Reload</Button>}>
      <strong>Running on one thread.</strong> Executors share memory only on an isolated page, and{' '}
      {isSecureContext ? 'the service worker that isolates this one is not running.' : 'that takes HTTPS or localhost.'}{' '}
      Results are the same, but they come more slowly.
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
