import { Play } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { FORMAT_NAMES } from '../../io/files/input/format.ts';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import { SKIP_ADVICE } from '../../io/files/rows/bad-rows.ts';
import { countOf, formatCount } from '../common/format.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { TableView } from '../outputs/table/table-view.tsx';
import { refreshFiles } from '../persistence/user-files.ts';
import { useWorkspace, type Workspace } from '../workspace/workspace.ts';
import { filesToImport } from './file-questions.ts';
import { ImportControls } from './import-controls.tsx';
import type { FileImport } from './plan-imports.ts';
import { starterCell } from './starter-cell.ts';
import { initialChoices, inspectAll, useInspection, useProgress, type Answer } from './use-inspection.ts';
import '../outputs/outputs.css';

const STARTER_DESCRIPTIONS = {
  graph: 'Ranks the vertices by PageRank, with a table, a chart and a view.',
  ratings: 'Trains ALS, measures it and recommends for one user.',
  table: 'Reads the file as a DataFrame, and as a view for SQL.',
};

function Progress(): ReactNode {
  const stage = useProgress();
  return (
    <span className="import-status muted">
      <progress aria-label="Reading" value={stage && stage.total > 1 ? stage.done : undefined} max={stage?.total} />
      {stage?.name ?? 'Reading'}…
    </span>
  );
}

function Counts({ counts }: Pick<Inspection, 'counts'>): ReactNode {
  return (
    <dl className="import-counts">
      {Object.entries(counts).map(([name, count]) => (
        <div key={name} role="group" aria-label={name}>
          <dt>{count === 1 ? name.replace(/ices$/, 'ex').replace(/s$/, '') : name}</dt>
          <dd>{formatCount(count)}</dd>
        </div>
      ))}
    </dl>
  );
}

/** The parsed rows, or the raw fields if parsing failed. */
function Preview({ inspection: { preview, text, names } }: { inspection: Inspection }): ReactNode {
  if (preview) return <TableView table={{ kind: 'table', ...preview }} isPreview />;
  if (!text || !names || text.firstRows.length === 0) return null;
  const columns = names.slice(0, text.firstRows[0].length).map((name) => ({ name, type: '' }));
  return (
    <TableView table={{ kind: 'table', columns, rows: text.firstRows, totalRows: text.firstRows.length }} isPreview />
  );
}

const MAX_LISTED_NAMES = 5;

function listNames(files: FileImport[]): string {
  const listed = files.slice(0, MAX_LISTED_NAMES).map(({ name }) => name);
  const rest = files.length - listed.length;
  return listed.join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

function cellFor(workspace: Workspace, name: string, { choices, inspection }: Answer): string {
  return starterCell(name, choices.options, inspection, workspace.notebook.get().cells.get());
}

/** Shows how a file will be read, lets the user correct that, and offers a cell. The `others` wait their turn. */
export function ImportView({ others, ...file }: FileImport & { others: FileImport[] }): ReactNode {
  const { name } = file;
  const workspace = useWorkspace();
  const [choices, setChoices] = useState(initialChoices(file));
  const [isAddingAll, setIsAddingAll] = useState(false);
  const addingAll = useRef<AbortController>(undefined);
  const { answer, isReading } = useInspection(name, choices);
  const inspection = answer?.inspection;
  const problem = inspection?.problem?.message;
  const isBusy = isReading || isAddingAll;
  const canAdd = !isBusy && problem === undefined;
  const source = useMemo(() => answer && cellFor(workspace, name, answer), [workspace, name, answer]);
  useEffect(() => {
    void refreshFiles();
    return () => addingAll.current?.abort();
  }, []);

  function addCell(): void {
    filesToImport.set(others);
    workspace.appendAndRun(source!);
  }

  /** Files that cannot be read as they were guessed stay in the view, to be corrected. */
  async function addAllCells(): Promise<void> {
    const { signal } = (addingAll.current = new AbortController());
    setIsAddingAll(true);
    const answers = await inspectAll(workspace.runner.manager, others, signal);
    if (signal.aborted) return;
    filesToImport.set(others.filter((_, i) => answers[i].inspection.problem));
    workspace.appendAndRun(source!);
    for (const [i, other] of answers.entries()) {
      if (!other.inspection.problem) workspace.appendAndRun(cellFor(workspace, others[i].name, other));
    }
  }

  const skipBadRows = (
    <Button onClick={() => setChoices({ ...choices, options: { ...choices.options, mode: 'dropmalformed' } })}>
      Skip bad rows
    </Button>
  );
  return (
    <Dialog
      wide
      title={name}
      onClose={() => filesToImport.set([])}
      actions={
        <>
          {isBusy ? (
            <Progress />
          ) : (
            <span className="import-status muted">
              {inspection && !problem && STARTER_DESCRIPTIONS[inspection.kind]}
            </span>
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
            {problem ? (
              <Callout tone="danger" actions={problem.includes(SKIP_ADVICE) && skipBadRows}>
                {problem}
              </Callout>
            ) : (
              <div className="import-summary">
                <Counts counts={inspection.counts} />
                <span className="muted">Read from {FORMAT_NAMES[inspection.format!]}</span>
              </div>
            )}
            {answer.notices.map((notice) => (
              <Callout key={notice} tone="warning">
                {notice}
              </Callout>
            ))}
            <Preview inspection={inspection} />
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
