import { Play } from 'lucide-react';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { FORMAT_NAMES } from '../../io/files/input/format.ts';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import { SKIP_ADVICE } from '../../io/files/rows/bad-rows.ts';
import { formatCount } from '../common/format.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { TableView } from '../outputs/table/table-view.tsx';
import { refreshFiles } from '../persistence/user-files.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { ImportControls } from './import-controls.tsx';
import { starterCell } from './starter-cell.ts';
import { useInspection, useProgress, type Choices } from './use-inspection.ts';
import '../outputs/outputs.css';

const STARTER_DESCRIPTIONS = {
  graph: 'Ranks the vertices by PageRank, with a table, a chart and a view.',
  ratings: 'Trains ALS, measures it and recommends for one user.',
  table: 'Reads the file as a DataFrame.',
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

interface ImportViewProps {
  name: string;
  vertices?: string;
  onClose: () => void;
}

/** Shows how a file will be read, lets the user correct that, and offers a cell. */
export function ImportView({ name, vertices, onClose }: ImportViewProps): ReactNode {
  const workspace = useWorkspace();
  const [choices, setChoices] = useState<Choices>({ kind: vertices ? 'graph' : undefined, options: { vertices } });
  const { answer, isReading } = useInspection(name, choices);
  const inspection = answer?.inspection;
  const problem = inspection?.problem?.message;
  const source = useMemo(() => answer && starterCell(name, answer.choices.options, answer.inspection), [name, answer]);
  useEffect(() => void refreshFiles(), []);

  function addCell(): void {
    onClose();
    workspace.appendAndRun(source!);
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
      onClose={onClose}
      actions={
        <>
          {isReading ? (
            <Progress />
          ) : (
            <span className="import-status muted">
              {inspection && !problem && STARTER_DESCRIPTIONS[inspection.kind]}
            </span>
          )}
          <Button onClick={onClose}>Just keep the file</Button>
          <Button variant="primary" icon={Play} disabled={isReading || problem !== undefined} onClick={addCell}>
            Add cell and run
          </Button>
        </>
      }
    >
      <div className="import-view" aria-busy={isReading}>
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
