import { useEffect, useId, useRef, useState, type ReactNode } from 'react';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Field } from '../components/field.tsx';
import { useNotebook } from '../workspace/workspace.ts';

export default function RenameDialog({ onClose }: { onClose: () => void }): ReactNode {
  const notebook = useNotebook();
  return <NameDialog name={notebook.title} onRename={(title) => notebook.rename(title)} onClose={onClose} />;
}

interface NameDialogProps {
  name: string;
  /** Not called if the name is left as it was. */
  onRename: (name: string) => void;
  onClose: () => void;
}

export function NameDialog({ name, onRename, onClose }: NameDialogProps): ReactNode {
  const formId = useId();
  const input = useRef<HTMLInputElement>(null);
  const [title, setTitle] = useState(name);
  useEffect(() => {
    input.current!.focus();
    input.current!.select();
  }, []);
  return (
    <Dialog
      title="Rename the notebook"
      onClose={onClose}
      actions={
        <Button variant="primary" type="submit" form={formId} disabled={!title.trim()}>
          Rename
        </Button>
      }
    >
      <form
        id={formId}
        onSubmit={(event) => {
          event.preventDefault();
          if (title.trim() !== name) onRename(title.trim());
          onClose();
        }}
      >
        <Field label="Name, which is also its first heading">
          <input ref={input} value={title} onChange={({ target }) => setTitle(target.value)} />
        </Field>
      </form>
    </Dialog>
  );
}
