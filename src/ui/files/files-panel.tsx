import { Download, FilePlus, Link, Trash2 } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { formatBytes } from '../../engine/core/common/format.ts';
import { download } from '../common/download.ts';
import { countOf } from '../common/format.ts';
import { guardFormulas, type Guarded } from '../common/formula-guard.ts';
import { useStore } from '../common/store.ts';
import { Button, IconButton } from '../components/button.tsx';
import { Dialog, RemovalDialog } from '../components/dialog.tsx';
import { SidePanel } from '../components/side-panel.tsx';
import { contentOf } from '../persistence/disk-files.ts';
import { totalSize } from '../persistence/file-groups.ts';
import { withFolders, refreshFiles, userFiles, type ListedFile } from '../persistence/user-files.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { filesToImport, removeFile } from './file-actions.ts';
import { UrlDialog } from './url-dialog.tsx';
import './files.css';

type Question =
  | { about: 'url' }
  | { about: 'removal'; file: ListedFile }
  | { about: 'formulas'; file: ListedFile; content: Blob; guarded: Guarded };

function describe({ files, isFolder }: ListedFile): string {
  const [{ isWritten, unsaved }] = files;
  const state = unsaved && (unsaved.failure ? 'not kept after a reload' : 'saving…');
  return [
    formatBytes(totalSize(files)),
    isFolder && countOf(files.length, 'part'),
    isWritten && 'written by a cell',
    state,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function FilesPanel({ onChooseFiles }: { onChooseFiles: () => void }): ReactNode {
  const workspace = useWorkspace();
  const files = withFolders(useStore(userFiles));
  const [question, setQuestion] = useState<Question>();
  const close = (): void => setQuestion(undefined);
  useEffect(() => {
    const refresh = (): void => void refreshFiles();
    refresh();
    // Another tab may have added a file while this one was in the background.
    addEventListener('focus', refresh);
    return () => removeEventListener('focus', refresh);
  }, []);

  function remove({ name }: ListedFile): void {
    close();
    removeFile(workspace, name).catch((error: unknown) =>
      workspace.problem.set(`${name} was not removed: ${toErrorData(error).message}`),
    );
  }

  function save(name: string, content: Blob): void {
    close();
    download(name, content);
  }

  async function offerDownload(file: ListedFile): Promise<void> {
    const content = await contentOf(file.files[0]);
    const guarded =
      file.files[0].isWritten && /\.(csv|tsv|txt)$/i.test(file.name) ? await guardFormulas(content) : undefined;
    if (guarded?.formulas) setQuestion({ about: 'formulas', file, content, guarded });
    else save(file.name, content);
  }

  return (
    <SidePanel title="Files">
      <div className="panel-actions">
        <Button variant="quiet" icon={FilePlus} onClick={onChooseFiles}>
          From this computer
        </Button>
        <Button variant="quiet" icon={Link} onClick={() => setQuestion({ about: 'url' })}>
          From a URL
        </Button>
      </div>
      {files.length === 0 && (
        <p className="files-hint muted">
          Drop a graph, ratings or a table anywhere on the page. It stays in this browser.
        </p>
      )}
      <ul className="notebook-list" aria-label="Your files" hidden={files.length === 0}>
        {files.map((file) => (
          <li key={file.name}>
            <button
              type="button"
              title={`Preview ${file.name}`}
              onClick={() => filesToImport.set([{ name: file.name }])}
            >
              <span>{file.name}</span>
              <small className="muted">{describe(file)}</small>
            </button>
            {!file.isFolder && (
              <IconButton icon={Download} label={`Download ${file.name}`} onClick={() => void offerDownload(file)} />
            )}
            <IconButton
              icon={Trash2}
              label={`Remove ${file.name}`}
              onClick={() => setQuestion({ about: 'removal', file })}
            />
          </li>
        ))}
      </ul>
      {question?.about === 'url' && <UrlDialog onClose={close} />}
      {question?.about === 'removal' && (
        <RemovalDialog
          title={`Remove ${question.file.name}?`}
          onClose={close}
          verb="Remove"
          onConfirm={() => remove(question.file)}
        >
          This removes the copy in this browser. Cells that read it will need it added again.
        </RemovalDialog>
      )}
      {question?.about === 'formulas' && (
        <Dialog
          title={`Download ${question.file.name}`}
          onClose={close}
          actions={
            <>
              <Button onClick={() => save(question.file.name, question.content)}>Unchanged, for a program</Button>
              <Button variant="primary" onClick={() => save(question.file.name, question.guarded.content)}>
                Safe for a spreadsheet
              </Button>
            </>
          }
        >
          A spreadsheet would run {countOf(question.guarded.formulas, 'value')} in it as a formula, since text that
          starts with =, +, - or @ is taken for one. The safe copy puts an apostrophe before each.
        </Dialog>
      )}
    </SidePanel>
  );
}
