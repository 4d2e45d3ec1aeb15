import { ArchiveRestore, Download } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { countOf } from '../common/format.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Field } from '../components/field.tsx';
import { FileInput } from '../components/file-input.tsx';
import { SidePanel } from '../components/side-panel.tsx';
import { RunMonitor } from '../monitor/run-monitor.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import { SavedTables } from './saved-tables.tsx';
import { useStorage } from './use-storage.ts';
import './storage.css';

const IDLE_TIMES = new Map([
  [10, '10 seconds'],
  [600, '10 minutes'],
  [3600, 'An hour'],
  [86_400, 'A day'],
  [604_800, 'A week'],
  [Infinity, 'Never'],
]);

function IdleTime({ seconds, onChange }: { seconds: number; onChange: (seconds: number) => void }): ReactNode {
  const choices = IDLE_TIMES.has(seconds) ? [...IDLE_TIMES] : [[seconds, countOf(seconds, 'second')], ...IDLE_TIMES];
  return (
    <Field label="Encode a table when it has not been read for">
      <select value={seconds} onChange={({ target }) => onChange(Number(target.value))}>
        {choices.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </Field>
  );
}

export default function StoragePanel(): ReactNode {
  const workspace = useWorkspace();
  const { services, log } = workspace.runner.manager;
  const { storage } = services;
  const { state, isBusy, run, outcome, act } = useStorage(storage);
  const backupInput = useRef<HTMLInputElement>(null);
  const setIdleTime = (idleSeconds: number): void =>
    act(async () => {
      await (await storage.store()).configure({ idleSeconds });
    });
  const backUp = (): void => act(async (id) => (await import('./backup/back-up.ts')).downloadBackup(workspace, id));
  const restore = ([file]: File[]): void =>
    act(async (id) => (await import('./backup/restore.ts')).restoreBackup(workspace, file, id));

  return (
    <SidePanel title="Storage">
      <div className="storage" aria-busy={isBusy}>
        {state && 'failure' in state && <Callout tone="warning">{state.failure}</Callout>}
        {state && 'overview' in state && (
          <>
            <SavedTables overview={state.overview} act={act} />
            <IdleTime seconds={state.overview.settings.idleSeconds} onChange={setIdleTime} />
          </>
        )}
        <section className="stack" aria-label="Backup">
          <h3>Backup</h3>
          <p className="muted">
            <strong>A browser can evict everything at once</strong>: every node, your notebooks and your files, when the
            disk fills up or site data is cleared. Replicas and codes guard against damaged pieces, and are no backup.
          </p>
          <div className="storage-buttons">
            <Button icon={Download} onClick={backUp}>
              Download all stored work
            </Button>
            <Button icon={ArchiveRestore} onClick={() => backupInput.current!.click()}>
              Restore…
            </Button>
          </div>
          <FileInput ref={backupInput} label="Restore a backup" accept=".zip" onFiles={restore} />
        </section>
        <div className="storage-activity">
          {run !== undefined && <RunMonitor log={log} run={run} />}
          {isBusy && run !== undefined && <progress aria-label="Working" />}
          {outcome && <Callout tone={outcome.tone}>{outcome.text}</Callout>}
        </div>
      </div>
    </SidePanel>
  );
}
