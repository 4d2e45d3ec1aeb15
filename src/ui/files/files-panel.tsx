import { Download, FilePlus, HardDriveDownload, Link, Trash2 } from 'lucide-react';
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
import { contentOf, diskProblems, isInPlace } from '../persistence/disk-files.ts';
import { totalSize } from '../persistence/file-groups.ts';
import { filesBeingCopied, withFolders, refreshFiles, userFiles, type ListedFile } from '../persistence/user-files.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { copyIntoBrowser } from './disk-actions.ts';
import { PROBLEM_LABELS, Remedy } from './disk-status.tsx';
import { removeFile } from './file-actions.ts';
import { filesToImport } from './file-questions.ts';
import { UrlDialog } from './url-dialog.tsx';
import { zipFolder } from './zip-folder.ts';
import './files.css';

type Question =
  | { about: 'url' }
  | { about: 'removal'; file: ListedFile }
  | { about: 'formulas'; file: ListedFile; content: Blob; guarded: Guarded };

function describe({ files, isFolder }: ListedFile, isBeingCopied: boolean): string {
  const [{ isWritten, unsaved }] = files;
  return [
    formatBytes(totalSize(files)),
    isFolder && countOf(files.length, 'part'),
    isWritten && 'written by a cell',
    isInPlace(files[0]) && (isBeingCopied ? 'copying…' : 'read in place'),
    unsaved && (unsaved.failure ? 'not kept after a reload' : 'saving…'),
  ]
    .filter(Boolean)
    .join(' · ');
}

interface FileRowProps {
  file: ListedFile;
  onDownload: () => void;
  onRemove: () => void;
  onChooseFiles: () => void;
}

function FileRow({ file, onDownload, onRemove, onChooseFiles }: FileRowProps): ReactNode {
  const workspace = useWorkspace();
  const { name } = file;
  const staysOnDisk = isInPlace(file.files[0]);
  const problem = useStore(diskProblems).get(name);
  const isBeingCopied = useStore(filesBeingCopied).includes(name);
  return (
    <li className="file-row">
      <button type="button" title={`Preview ${name}`} onClick={() => filesToImport.set([{ name }])}>
        <span>{name}</span>
        <small className="muted">{describe(file, isBeingCopied)}</small>
      </button>
      {!staysOnDisk && <IconButton icon={Download} label={`Download ${name}`} onClick={onDownload} />}
      {staysOnDisk && !problem && (
        <IconButton
          icon={HardDriveDownload}
          label={`Keep a copy of ${name} in this browser`}
          disabled={isBeingCopied}
          onClick={() => void copyIntoBrowser(workspace, file)}
        />
      )}
      <IconButton icon={Trash2} label={`Remove ${name}`} onClick={onRemove} />
      {staysOnDisk && problem && (
        <div className="file-problem">
          <small>{PROBLEM_LABELS[problem]}</small>
          <Remedy file={file} problem={problem} onChooseFiles={onChooseFiles} />
        </div>
      )}
    </li>
  );
}

export default function FilesPanel({ onChooseFiles }: { onChooseFiles: () => void }): ReactNode {
  const workspace = useWorkspace();
  const files = withFolders(useStore(userFiles));
  const [question, setQuestion] = useState<Question>();
  const close = (): void => setQuestion(undefined);
  useEffect(() => void refreshFiles(), []);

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
    if (file.isFolder) return save(`${file.name}.zip`, await zipFolder(file));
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
          <FileRow
            key={file.name}
            file={file}
            onDownload={() =>
              void offerDownload(file).catch((error: unknown) =>
                workspace.problem.set(`${file.name} was not downloaded: ${toErrorData(error).message}`),
              )
            }
            onRemove={() => setQuestion({ about: 'removal', file })}
            onChooseFiles={onChooseFiles}
          />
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
          {isInPlace(question.file.files[0]) ? 'It stays on your disk.' : 'This removes the copy in this browser.'}{' '}
          Cells that read it will need it added again.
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
