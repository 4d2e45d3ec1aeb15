import { X } from 'lucide-react';
import { useEffect, useId, useRef, type ReactNode } from 'react';
import { IconButton, Button } from './button.tsx';
import './surfaces.css';

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Buttons for the foot, with the main one last. */
  actions?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is mounted. The browser traps the focus and handles Escape. */
export function Dialog({ title, onClose, actions, wide, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current!.showModal();
    dialog.current!.querySelector<HTMLElement>('.dialog-body')!.focus();
    return () => opener?.focus({ preventScroll: true });
  }, []);
  return (
    <dialog ref={dialog} className="dialog" data-wide={wide} aria-labelledby={titleId} onClose={() => onClose()}>
      <header>
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={() => onClose()} />
      </header>
      <div className="dialog-body" tabIndex={-1}>
        {children}
      </div>
      {actions && <footer>{actions}</footer>}
    </dialog>
  );
}

interface RemovalDialogProps {
  title: string;
  /** The label of the confirming button. */
  verb: string;
  onConfirm: () => void;
  onClose: () => void;
  /** What will be lost. */
  children: ReactNode;
}

/** Asks for confirmation of a removal that cannot be undone. */
export function RemovalDialog({ verb, onConfirm, ...dialog }: RemovalDialogProps): ReactNode {
  const actions = (
    <>
      <Button onClick={dialog.onClose}>Keep it</Button>
      <Button variant="primary" onClick={onConfirm}>
        {verb}
      </Button>
    </>
  );
  return <Dialog {...dialog} actions={actions} />;
}
