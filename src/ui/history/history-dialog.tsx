import { useCallback, useState, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { formatTime } from '../common/format.ts';
import { useStore } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { useLoaded } from '../components/use-loaded.ts';
import { basedOn, readEdition, readVersion, type StoredNotebook } from '../persistence/notebook-store.ts';
import { useNotebook, useWorkspace } from '../workspace/workspace.ts';
import { TextPreview } from './text-preview.tsx';

export default function HistoryDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { stored } = useStore(useNotebook().autosave.state);
  if (stored?.history.length) return <Versions stored={stored} onClose={onClose} />;
  return (
    <Dialog title="History" onClose={onClose}>
      There are no earlier versions yet. One is kept for each minute in which you edit, and before a cell or much text
      is deleted.
    </Dialog>
  );
}

function Versions({ stored, onClose }: { stored: StoredNotebook; onClose: () => void }): ReactNode {
  const { id: notebookId, history } = stored;
  const workspace = useWorkspace();
  const notebook = useNotebook();
  const [chosen, setChosen] = useState(history[0].id);
  const [isWhole, setIsWhole] = useState(false);
  const { value: markdown, failure } = useLoaded(
    useCallback(() => readVersion(notebookId, chosen), [notebookId, chosen]),
  );

  /** Gives `use` the published text that the chosen version comes from, so that later updates are offered again. */
  async function finish(use: (published: string | undefined) => Promise<void>): Promise<void> {
    try {
      const version = history.find(({ id }) => id === chosen);
      await use(version && (await readEdition(stored, version)));
    } catch (error) {
      workspace.problem.set(`Nothing was changed. ${toErrorData(error).message}`);
    }
    onClose();
  }

  const openCopy = (published?: string): Promise<void> =>
    workspace.duplicate({
      title: notebook.title,
      markdown: markdown!,
      origin: basedOn(notebook.origin.get(), published),
      jupyter: notebook.jupyter && { ...notebook.jupyter.source, positions: [] },
    });
  const restore = (published?: string): Promise<void> =>
    notebook.replace(markdown!, { note: 'Before a restore', label: 'Earlier version restored', published });
  return (
    <Dialog
      title="History"
      wide
      onClose={onClose}
      actions={
        <>
          <span className="muted spacer">Restoring keeps the present text here too.</span>
          <Button disabled={markdown === undefined} onClick={() => void finish(openCopy)}>
            Open as a copy
          </Button>
          <Button variant="primary" disabled={markdown === undefined} onClick={() => void finish(restore)}>
            Restore
          </Button>
        </>
      }
    >
      <div className="history">
        <div className="history-list" role="radiogroup" aria-label="Versions">
          {history.map(({ id, savedAt, note }) => (
            <label key={id}>
              <input type="radio" name="version" checked={id === chosen} onChange={() => setChosen(id)} />
              <span>
                {formatTime(savedAt, 'medium')} {note && <small className="muted">{note}</small>}
              </span>
            </label>
          ))}
        </div>
        <div className="history-preview">
          <div>
            <span className="muted spacer">
              {isWhole ? 'This version' : 'What restoring would add (+) and remove (-)'}
            </span>
            <label>
              <input type="checkbox" checked={isWhole} onChange={({ target }) => setIsWhole(target.checked)} />
              Whole text
            </label>
          </div>
          {failure && <Callout tone="danger">{failure}</Callout>}
          {markdown !== undefined && <TextPreview text={markdown} base={isWhole ? undefined : notebook.markdown} />}
        </div>
      </div>
    </Dialog>
  );
}
