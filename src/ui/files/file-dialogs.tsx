import { lazy, Suspense, useEffect, type ReactNode } from 'react';
import { useStore } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { originQuestions, type OriginQuestion } from '../host/url-access.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { fileToImport } from './file-actions.ts';
import './files.css';

const ImportView = lazy(async () => ({ default: (await import('./import-view.tsx')).ImportView }));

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

export function FileDialogs(): ReactNode {
  const workspace = useWorkspace();
  const file = useStore(fileToImport);
  const [question] = useStore(originQuestions);
  // Closes the import view when another notebook opens, since its cell was meant for the previous one.
  useEffect(() => workspace.notebook.subscribe(() => fileToImport.set(undefined)), [workspace]);
  return (
    <>
      <Suspense>
        {file && <ImportView key={file.name} {...file} onClose={() => fileToImport.set(undefined)} />}
      </Suspense>
      {question && <OriginDialog key={question.url.origin} question={question} />}
    </>
  );
}
