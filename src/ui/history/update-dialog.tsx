import type { ReactNode } from 'react';
import { useStore } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { acceptUpdate } from '../workspace/accept-update.ts';
import { useNotebook } from '../workspace/workspace.ts';
import { TextPreview } from './text-preview.tsx';

export default function UpdateDialog({ onClose }: { onClose: () => void }): ReactNode {
  const notebook = useNotebook();
  const origin = useStore(notebook.origin);
  if (!origin) return null;
  const { address, published, update = published } = origin;
  return (
    <Dialog
      title="What the author changed"
      wide
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Not now</Button>
          <Button variant="primary" onClick={() => void acceptUpdate(notebook).then(onClose)}>
            Update, and keep my edits
          </Button>
        </>
      }
    >
      <div className="stack">
        <p>
          These lines were added (+) and removed (-) at {address}. Where you have both changed a cell or a paragraph,
          you get the author’s with yours below it. Your copy as it is now goes into its history.
        </p>
        <TextPreview text={update} base={published} />
      </div>
    </Dialog>
  );
}
