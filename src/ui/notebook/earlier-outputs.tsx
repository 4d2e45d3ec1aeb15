import { History } from 'lucide-react';
import { memo, useMemo, type ReactNode } from 'react';
import type { Output } from '../../api/outputs/output.ts';
import type { Cell } from '../../notebook/cell.ts';
import { sampleMarkIn } from '../../notebook/report/report.ts';
import { formatTime } from '../common/format.ts';
import { useStore, useStoreSelector } from '../common/store.ts';
import { SampleFraction } from '../outputs/context/output-context.ts';
import { OutputView } from '../outputs/output-view.tsx';
import { fingerprintOf } from '../workspace/last-results.ts';
import { useWorkspace } from '../workspace/workspace.ts';

/** What a cell showed before the notebook was opened, until it runs again. As in a report, there is no kernel to ask. */
export function EarlierOutputs({ cell }: { cell: Cell }): ReactNode {
  const { earlier } = useStore(useWorkspace().results);
  const result = useStoreSelector(earlier, (results) => results.get(cell.id));
  const isEdited = useMemo(() => result && result.text !== fingerprintOf(cell), [result, cell]);
  if (!result) return null;
  return (
    <div className="cell-outputs earlier-outputs" role="group" aria-label="Earlier results">
      <p className="earlier-mark">
        <History aria-hidden />
        <span>
          {result.isFromFile
            ? 'Saved in the file, and not run here'
            : `From an earlier run${result.isComplete ? '' : ' that did not finish'}, ${formatTime(result.ranAt)}`}
          {isEdited && <span className="warning-text"> · The cell has changed since</span>}
        </span>
      </p>
      <Outputs outputs={result.outputs} />
    </div>
  );
}

const Outputs = memo(function Outputs({ outputs }: { outputs: Output[] }): ReactNode {
  return (
    <SampleFraction value={sampleMarkIn(outputs)?.fraction}>
      {outputs.map((output, i) => (
        <OutputView key={i} output={output}>
          {output.kind === 'check' ? (
            <p className="muted">
              {output.name}: {output.passed ? 'passed' : 'failed'} then. Run the cell to check it again.
            </p>
          ) : undefined}
        </OutputView>
      ))}
    </SampleFraction>
  );
});
