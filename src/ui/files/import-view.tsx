import { Play } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { countOf, formatCount } from '../common/format.ts';
import { useStore } from '../common/store.ts';
import { Button } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { isInPlace } from '../persistence/disk-files.ts';
import { refreshFiles, userFiles, withFolders } from '../persistence/user-files.ts';
import { useWorkspace, type Workspace } from '../workspace/workspace.ts';
import { filesToImport } from './file-questions.ts';
import { ImportControls, KindSwitch } from './import-controls.tsx';
import { ImportFindings, keepingFocus } from './import-findings.tsx';
import type { FileImport } from './plan-imports.ts';
import { describeStarter, starterCell, starterFraction } from './starter-cell.ts';
import { initialChoices, inspectAll, useInspection, useProgress, type Answer } from './use-inspection.ts';
import '../outputs/outputs.css';

function Progress(): ReactNode {
  const stage = useProgress();
  return (
    <span className="import-status muted">
      <progress aria-label="Reading" value={stage && stage.total > 1 ? stage.done : undefined} max={stage?.total} />
      {stage?.name ?? 'Reading'}…
    </span>
  );
}

const MAX_LISTED_NAMES = 5;

function listNames(files: FileImport[]): string {
  const listed = files.slice(0, MAX_LISTED_NAMES).map(({ name }) => name);
  const rest = files.length - listed.length;
  return listed.join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

function cellFor(workspace: Workspace, name: string, { choices, inspection }: Answer): string {
  const notebook = workspace.notebook.get();
  return starterCell(name, choices.options, inspection, notebook.cells.get(), notebook.languageAt());
}

function addStarterCell(workspace: Workspace, name: string, answer: Answer): void {
  const fraction = starterFraction(answer.inspection);
  const { position } = workspace.runner.dial;
  if (fraction < 1) workspace.runner.turnDial({ fraction: Math.min(fraction, position.fraction), source: name });
  workspace.appendAndRun(cellFor(workspace, name, answer));
}

/** Shows how a file will be read, lets the user correct that, and offers a cell. The `others` wait their turn. */
export function ImportView({ others, ...file }: FileImport & { others: FileImport[] }): ReactNode {
  const { name } = file;
  const workspace = useWorkspace();
  const [initial] = useState(initialChoices(file));
  const [choices, setChoices] = useState(initial);
  const [isAddingAll, setIsAddingAll] = useState(false);
  const addingAll = useRef<AbortController>(undefined);
  const { answer, isReading, isReadingWhole, readWhole } = useInspection(name, choices);
  const inspection = answer?.inspection;
  const problem = inspection?.problem?.message;
  const listed = withFolders(useStore(userFiles)).find((each) => each.name === name);
  const isBusy = isReading || isAddingAll;
  const canAdd = !isBusy && problem === undefined;
  const source = useMemo(() => answer && cellFor(workspace, name, answer), [workspace, name, answer]);
  useEffect(() => {
    void refreshFiles();
    return () => addingAll.current?.abort();
  }, []);

  function addCell(): void {
    filesToImport.set(others);
    addStarterCell(workspace, name, answer!);
  }

  /** Files that cannot be read as they were guessed stay in the view, to be corrected. */
  async function addAllCells(): Promise<void> {
    const { signal } = (addingAll.current = new AbortController());
    setIsAddingAll(true);
    const answers = await inspectAll(workspace.runner.manager, others, signal);
    if (signal.aborted) return;
    filesToImport.set(others.filter((_, i) => answers[i].inspection.problem));
    addStarterCell(workspace, name, answer!);
    for (const [i, other] of answers.entries()) {
      if (!other.inspection.problem) addStarterCell(workspace, others[i].name, other);
    }
  }

  return (
    <Dialog
      wide
      title={name}
      onClose={() => filesToImport.set([])}
      actions={
        <>
          {isBusy || isReadingWhole ? (
            <Progress />
          ) : (
            <span className="import-status muted">{inspection && !problem && describeStarter(inspection)}</span>
          )}
          <Button onClick={() => filesToImport.set(others)}>Just keep the file</Button>
          <Button variant={others.length > 0 ? undefined : 'primary'} icon={Play} disabled={!canAdd} onClick={addCell}>
            Add cell and run
          </Button>
          {others.length > 0 && (
            <Button variant="primary" icon={Play} disabled={!canAdd} onClick={() => void addAllCells()}>
              Add all {countOf(others.length + 1, 'cell')}
            </Button>
          )}
        </>
      }
    >
      <div className="import-view" aria-busy={isBusy}>
        {others.length > 0 && <p className="muted">Next: {listNames(others)}</p>}
        {answer && inspection && (
          <>
            <div className="import-summary">
              <KindSwitch choices={choices} inspection={inspection} onChange={setChoices} />
              {choices !== initial && (
                <button type="button" className="caption-link" onClick={keepingFocus(() => setChoices(initial))}>
                  Undo my choices
                </button>
              )}
            </div>
            <ImportFindings
              answer={answer}
              isInPlace={listed?.files.some(isInPlace) ?? false}
              onChange={setChoices}
              onReadWhole={isReadingWhole ? undefined : readWhole}
            />
            <ImportControls name={name} choices={choices} inspection={inspection} onChange={setChoices} />
            {!problem && (
              <details>
                <summary>The cell</summary>
                <pre>{source}</pre>
              </details>
            )}
          </>
        )}
      </div>
    </Dialog>
  );
}
