import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

interface RemovalDialogProps {
  title: string;
  /** The label of the button that goes ahead. */
  verb: string;
  onConfirm: () => void;
  onClose: () => void;
  /** What will be lost. */
  children: ReactNode;
}

/** Asks before something is removed that no undo brings back. */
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
