import { lazy, Suspense, useEffect, type ReactNode } from 'react';
import { countOf } from '../common/format.ts';
import { useStore } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { originQuestions, type OriginQuestion } from '../host/url-access.ts';
import { isSavingFiles, refreshFiles } from '../persistence/user-files.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { clashQuestion, filesToImport, type ClashQuestion } from './file-questions.ts';
import './files.css';

const ImportView = lazy(async () => ({ default: (await import('./import-view.tsx')).ImportView }));

addEventListener('beforeunload', (event) => isSavingFiles() && event.preventDefault());

function OriginDialog({ question }: { question: OriginQuestion }): ReactNode {
  const { url, requester } = question;
  return (
    <Dialog
      title={`Read from ${url.host}?`}
      onClose={() => question.answer(false)}
      actions={
        <>
          <Button onClick={() => question.answer(false)}>Don’t allow</Button>
          <Button variant="primary" onClick={() => question.answer(true)}>
            Allow
          </Button>
        </>
      }
    >
      <p>{requester} asks for this address:</p>
      <code className="asked-address">{url.href}</code>
      <p className="muted">
        If you allow it, cells may ask {url.origin} for anything until you reload the page, and it may send them on to
        another server. An address can carry your data, so allow only a server that you trust.
      </p>
    </Dialog>
  );
}

function ClashDialog({ question }: { question: ClashQuestion }): ReactNode {
  const { clashes } = question;
  const title = `${clashes.length === 1 ? `${clashes[0].name} is` : `${countOf(clashes.length, 'file')} are`} already here`;
  return (
    <Dialog
      title={title}
      onClose={() => question.answer('cancel')}
      actions={
        <>
          <Button onClick={() => question.answer('cancel')}>Cancel</Button>
          <Button onClick={() => question.answer('replace')}>Replace</Button>
          <Button variant="primary" onClick={() => question.answer('keep-both')}>
            Keep both
          </Button>
        </>
      }
    >
      <p>The contents differ. Replacing a file changes what every notebook reads, and cannot be undone.</p>
      <p>If you keep both:</p>
      <ul>
        {clashes.map(({ name, freeName }) => (
          <li key={name}>
            The new <code>{name}</code> is added as <code>{freeName}</code>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

export function FileDialogs(): ReactNode {
  const workspace = useWorkspace();
  const [file, ...others] = useStore(filesToImport);
  const clash = useStore(clashQuestion);
  const [question] = useStore(originQuestions);
  // Closes the import view when another notebook opens, since its cell was meant for the previous one.
  useEffect(() => workspace.notebook.subscribe(() => filesToImport.set([])), [workspace]);
  useEffect(() => {
    const refresh = (): void => void refreshFiles();
    refresh();
    // While this tab was in the background, another may have added a file, or one may have changed on the disk.
    addEventListener('focus', refresh);
    return () => removeEventListener('focus', refresh);
  }, []);
  return (
    <>
      <Suspense>{file && <ImportView key={file.name} {...file} others={others} />}</Suspense>
      {clash && <ClashDialog key={clash.clashes[0].name} question={clash} />}
      {question && <OriginDialog key={question.url.origin} question={question} />}
    </>
  );
}
