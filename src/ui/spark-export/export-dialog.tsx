import { Download } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import { exportNotebook, isPythonNotebook } from '../../notebook/export/export-notebook.ts';
import type { ExportResult } from '../../notebook/export/export-result.ts';
import type { Application } from '../../spark-export/application.ts';
import type { Refusal } from '../../spark-export/translation.ts';
import { download, fileStem } from '../common/download.ts';
import { countOf } from '../common/format.ts';
import { BlobReader, BlobWriter, ZipWriter } from '../common/zip.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { host } from '../host/host.ts';
import { useNotebook, useWorkspace } from '../workspace/workspace.ts';
import './export.css';

type State = { progress?: string; failure?: string } & Partial<ExportResult>;

async function downloadZip(title: string, { files }: Application): Promise<void> {
  const folder = `${fileStem(title)}-spark`;
  const zip = new ZipWriter(new BlobWriter('application/zip'), { level: 0 });
  for (const [name, text] of Object.entries(files))
    await zip.add(`${folder}/${name}`, new BlobReader(new Blob([text])));
  download(`${folder}.zip`, await zip.close());
}

export default function ExportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { runner } = useWorkspace();
  const notebook = useNotebook();
  const [{ progress, failure, application, refusals = [], notes = [] }, setState] = useState<State>({});
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);
  const sample = runner.dial.position;
  const isIntroduced = !application && refusals.length === 0;
  const isPython = isPythonNotebook(notebook.cells.get());

  async function start(): Promise<void> {
    const { signal } = (running.current = new AbortController());
    const { title } = notebook;
    setState({ progress: 'Starting' });
    try {
      // Saves first, because a cell can crash the tab by running out of memory.
      if (notebook.autosave.state.get().isDirty) await notebook.autosave.flush();
      const onProgress = (text: string): void => setState({ progress: text });
      const result = await exportNotebook(host, notebook.cells.get(), {
        title,
        sample,
        choices: runner.choices,
        signal,
        onProgress,
      });
      if (result.application && !signal.aborted) await downloadZip(title, result.application);
      setState(result);
    } catch (error) {
      setState({ failure: toErrorData(error).message });
    }
  }

  function goTo({ cell, line }: Site): void {
    onClose();
    // Deferred, because closing the dialog first returns the focus to the menu's button.
    setTimeout(() => notebook.focus(cell, 'editor', line));
  }

  return (
    <Dialog
      title="Export for Spark"
      wide={application !== undefined || refusals.length > 0}
      onClose={onClose}
      actions={
        <>
          {/* Refusals remove the focused Export button, so this one is remounted to take the focus. */}
          <Button key={refusals.length} autoFocus={refusals.length > 0} onClick={onClose}>
            {application || refusals.length > 0 ? 'Close' : 'Cancel'}
          </Button>
          {refusals.length === 0 && (
            <Button
              variant="primary"
              icon={Download}
              aria-disabled={progress !== undefined}
              onClick={() => progress ?? void (application ? downloadZip(notebook.title, application) : start())}
            >
              {application ? 'Download again' : 'Export'}
            </Button>
          )}
        </>
      }
    >
      <div className="stack">
        {isIntroduced && isPython && (
          <p>
            You get this notebook as one program for PySpark 4, with a launcher that says where its inputs and outputs
            are. Displays and checks do nothing there. No cell is run now.
          </p>
        )}
        {isIntroduced && !isPython && (
          <>
            <p>
              You get a Scala application for Spark 4, which reads the full inputs and makes the files of this
              notebook’s <code>write</code> calls.
            </p>
            <p className="muted">
              To plan it, the cells run on{' '}
              {sample.fraction < 1 ? `the ${percentOf(sample.fraction)} sample` : 'the full data'}, and again on half as
              much. Your variables stay as they are, and nothing is stored.
            </p>
          </>
        )}
        {progress && <Callout tone="info">{progress}…</Callout>}
        {failure && <Callout tone="danger">{failure}</Callout>}
        {refusals.length > 0 && (
          <Callout tone="danger">Not exported: {countOf(refusals.length, 'thing')} to change.</Callout>
        )}
        <Remarks label="What to change" remarks={refusals} onChoose={goTo} />
        {application && (
          <Callout tone="info">
            Downloaded a job
            {!isPython &&
              ` with ${countOf(application.inputs.length, 'input')} and ${countOf(application.outputs.length, 'output')}`}
            . Its README says how to submit it.
          </Callout>
        )}
        <Remarks label="Notes" remarks={application ? notes : []} onChoose={goTo} />
        {application && (
          <pre className="export-source" role="region" aria-label={application.mainFile} tabIndex={0}>
            {application.files[application.mainFile]}
          </pre>
        )}
      </div>
    </Dialog>
  );
}

function Remarks({
  label,
  remarks,
  onChoose,
}: {
  label: string;
  remarks: Refusal[];
  onChoose: (site: Site) => void;
}): ReactNode {
  const notebook = useNotebook();
  if (remarks.length === 0) return null;
  return (
    <ul className="export-remarks" aria-label={label}>
      {remarks.map(({ site, message }, i) => {
        const cell = notebook.cells.get().find(({ id }) => id === site?.cell);
        return (
          <li key={i}>
            {site && cell && (
              <div>
                <button type="button" onClick={() => onChoose(site)}>
                  Cell {notebook.numberOf(cell.id)}, line {site.line}
                </button>
                <code>{cell.source.split('\n')[site.line - 1]}</code>
              </div>
            )}
            <p>{message}</p>
          </li>
        );
      })}
    </ul>
  );
}
