import { ArchiveRestore, Copy, Ellipsis, FolderOpen, Pencil, Plus, Sparkles, Trash2 } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { formatTime } from '../common/format.ts';
import { useStore } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { RemovalDialog } from '../components/dialog.tsx';
import { Menu, MenuItem } from '../components/menu.tsx';
import { SidePanel } from '../components/side-panel.tsx';
import { isOwnHost, urlOf } from '../host/published-addresses.ts';
import { eraseNotebook, listAllNotebooks, markDeleted, subscribeToNotebooks } from '../persistence/notebook-store.ts';
import type { StoredNotebook } from '../persistence/notebook-store.ts';
import { useNotebook, useWorkspace } from '../workspace/workspace.ts';
import { NameDialog } from './rename-dialog.tsx';

export default function NotebooksPanel({ onChooseNotebook }: { onChooseNotebook: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { stored: open } = useStore(useNotebook().autosave.state);
  const [notebooks, setNotebooks] = useState<StoredNotebook[]>([]);
  const [toErase, setToErase] = useState<StoredNotebook>();
  const [toRename, setToRename] = useState<StoredNotebook>();
  useEffect(() => {
    const refresh = (): void => void listAllNotebooks().then(setNotebooks, () => setNotebooks([]));
    refresh();
    return subscribeToNotebooks(refresh);
  }, []);
  const kept = notebooks.filter(({ deletedAt }) => !deletedAt);
  const deleted = notebooks.filter(({ deletedAt }) => deletedAt);

  const isOpen = ({ id }: StoredNotebook): boolean => workspace.notebook.get().id === id;
  const attempt = (work: Promise<void>): void =>
    void work.catch((error: unknown) => workspace.problem.set(`Nothing was changed. ${toErrorData(error).message}`));

  function duplicate(notebook: StoredNotebook): Promise<void> {
    return workspace.duplicate(isOpen(notebook) ? workspace.notebook.get().content : notebook);
  }

  async function remove(notebook: StoredNotebook): Promise<void> {
    const next = kept.find(({ id }) => id !== notebook.id);
    if (isOpen(notebook)) await (next ? workspace.openStored(next.id) : workspace.openWelcome());
    if (!isOpen(notebook)) await markDeleted(notebook.id, true);
  }

  async function undelete({ id }: StoredNotebook): Promise<void> {
    await markDeleted(id, false);
    if (!workspace.runner.busy) await workspace.openStored(id);
  }

  return (
    <SidePanel title="Notebooks">
      <div className="panel-actions">
        <Button variant="quiet" icon={Plus} onClick={() => void workspace.openBlank('python')}>
          New Python notebook
        </Button>
        <Button variant="quiet" icon={Plus} onClick={() => void workspace.openBlank('ts')}>
          New TypeScript notebook
        </Button>
        <Button variant="quiet" icon={FolderOpen} onClick={onChooseNotebook}>
          Open a .ipynb or .md file
        </Button>
        <Button variant="quiet" icon={Sparkles} onClick={() => void workspace.openWelcome()}>
          Show the welcome notebook
        </Button>
      </div>
      <ul className="notebook-list" aria-label="Saved in this browser">
        {kept.map((notebook) => (
          <Row key={notebook.id} notebook={notebook} isOpen={notebook.id === open?.id}>
            <MenuItem icon={Pencil} label="Rename" onSelect={() => setToRename(notebook)} />
            <MenuItem icon={Copy} label="Duplicate" onSelect={() => attempt(duplicate(notebook))} />
            <MenuItem icon={Trash2} label="Delete" onSelect={() => attempt(remove(notebook))} />
          </Row>
        ))}
      </ul>
      {deleted.length > 0 && (
        <details className="deleted-notebooks">
          <summary>Deleted ({deleted.length})</summary>
          <ul className="notebook-list" aria-label="Deleted">
            {deleted.map((notebook) => (
              <Row key={notebook.id} notebook={notebook} isOpen={notebook.id === open?.id}>
                <MenuItem icon={ArchiveRestore} label="Bring back" onSelect={() => attempt(undelete(notebook))} />
                <MenuItem icon={Trash2} label="Delete for good" onSelect={() => setToErase(notebook)} />
              </Row>
            ))}
          </ul>
        </details>
      )}
      {toRename && (
        <NameDialog
          name={toRename.title}
          onRename={(title) => attempt(workspace.rename(toRename.id, title))}
          onClose={() => setToRename(undefined)}
        />
      )}
      {toErase && (
        <RemovalDialog
          title={`Delete "${toErase.title}" for good?`}
          onClose={() => setToErase(undefined)}
          verb="Delete"
          onConfirm={() => attempt(eraseNotebook(toErase.id).finally(() => setToErase(undefined)))}
        >
          It will be gone from this browser, with its history and results. Your data files stay.
        </RemovalDialog>
      )}
    </SidePanel>
  );
}

function Row({
  notebook,
  isOpen,
  children,
}: {
  notebook: StoredNotebook;
  isOpen: boolean;
  children: ReactNode;
}): ReactNode {
  const workspace = useWorkspace();
  const { id, title, savedAt, origin, isConflictCopy } = notebook;
  const url = origin && urlOf(origin.address);
  return (
    <li aria-current={isOpen}>
      <button type="button" onClick={() => void workspace.openStored(id)}>
        <span>{title}</span>
        <small className="muted">{formatTime(savedAt)}</small>
        {url && <small className="muted">From {isOwnHost(url) ? origin.address : url.host}</small>}
        {isConflictCopy && <small className="warning-text">Copy, edited in a second tab</small>}
      </button>
      <Menu label={`Actions for ${title}`} icon={Ellipsis}>
        {children}
      </Menu>
    </li>
  );
}
