import { FolderOpen, Plus, Sparkles, Trash2 } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { toErrorData } from '../../engine/errors.ts';
import { Button, IconButton } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { SidePanel } from '../components/side-panel.tsx';
import { deleteNotebook, listNotebooks, type StoredNotebook } from '../storage/notebook-store.ts';
import { useStore } from '../store.ts';
import { useNotebook, useWorkspace } from '../workspace.ts';

const SAVED_AT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function NotebooksPanel({ onChooseNotebook }: { onChooseNotebook: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { stored: open } = useStore(useNotebook().autosave.state);
  const [notebooks, setNotebooks] = useState<StoredNotebook[]>([]);
  const [toDelete, setToDelete] = useState<StoredNotebook>();
  useEffect(() => {
    const refresh = (): void => void listNotebooks().then(setNotebooks, () => setNotebooks([]));
    refresh();
    // Another tab may have saved while this one was in the background.
    addEventListener('focus', refresh);
    return () => removeEventListener('focus', refresh);
  }, [open, toDelete]);

  async function remove({ id, title }: StoredNotebook): Promise<void> {
    try {
      await deleteNotebook(id);
      if (id === open?.id) await workspace.openWelcome();
    } catch (error) {
      workspace.problem.set(`"${title}" was not deleted: ${toErrorData(error).message}`);
    }
    setToDelete(undefined);
  }

  return (
    <SidePanel title="Notebooks">
      <div className="panel-actions">
        <Button variant="quiet" icon={Plus} onClick={() => void workspace.openBlank()}>
          New notebook
        </Button>
        <Button variant="quiet" icon={FolderOpen} onClick={onChooseNotebook}>
          Open a Markdown file
        </Button>
        <Button variant="quiet" icon={Sparkles} onClick={() => void workspace.openWelcome()}>
          Show the welcome notebook
        </Button>
      </div>
      <ul className="notebook-list" aria-label="Saved in this browser">
        {notebooks.map((notebook) => (
          <li key={notebook.id} aria-current={notebook.id === open?.id}>
            <button type="button" onClick={() => notebook.id === open?.id || void workspace.openStored(notebook)}>
              <span>{notebook.title}</span>
              <small className="muted">{SAVED_AT.format(notebook.savedAt)}</small>
            </button>
            <IconButton icon={Trash2} label={`Delete ${notebook.title}`} onClick={() => setToDelete(notebook)} />
          </li>
        ))}
      </ul>
      {toDelete && (
        <Dialog
          title={`Delete "${toDelete.title}"?`}
          onClose={() => setToDelete(undefined)}
          actions={
            <>
              <Button onClick={() => setToDelete(undefined)}>Keep it</Button>
              <Button variant="primary" onClick={() => void remove(toDelete)}>
                Delete
              </Button>
            </>
          }
        >
          It will be gone from this browser for good. Your data files stay.
        </Dialog>
      )}
    </SidePanel>
  );
}
