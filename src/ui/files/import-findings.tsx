import type { MouseEvent, ReactNode } from 'react';
import { formatBytes } from '../../engine/core/common/format.ts';
import { FORMAT_NAMES } from '../../io/files/input/format.ts';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import { formatCount } from '../common/format.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { TableView } from '../outputs/table/table-view.tsx';
import { adviceIn, describeAdvice, withAdvice } from './advice.ts';
import type { Answer, Choices } from './use-inspection.ts';

/** An estimate shows no more digits than it knows. */
function formatEstimate(count: number): string {
  return `about ${formatCount(Number(count.toPrecision(2)))}`;
}

function Counts({ inspection: { counts, isEstimate } }: { inspection: Inspection }): ReactNode {
  return (
    <div className="import-counts">
      {Object.entries(counts).map(([name, count]) => (
        <div key={name} role="group" aria-label={name}>
          <dl>
            <dt>{count === 1 ? name.replace(/ices$/, 'ex').replace(/s$/, '') : name}</dt>
            <dd>{isEstimate ? formatEstimate(count) : formatCount(count)}</dd>
          </dl>
        </div>
      ))}
    </div>
  );
}

/** The parsed rows, or the raw fields if parsing failed. */
function Preview({ inspection: { preview, text, names } }: { inspection: Inspection }): ReactNode {
  const raw = text?.firstRows[0] && {
    columns: names!.slice(0, text.firstRows[0].length).map((name) => ({ name, type: '' })),
    rows: text.firstRows,
  };
  const shown = preview ?? raw;
  return shown && <TableView table={{ kind: 'table', ...shown, totalRows: shown.rows.length }} isPreview />;
}

/** For a button that goes away when it is pressed, and would take the keyboard's place with it. */
export function keepingFocus(action: () => void): (event: MouseEvent) => void {
  return ({ currentTarget }) => {
    currentTarget.closest<HTMLElement>('.dialog-body')!.focus();
    action();
  };
}

interface FindingsProps {
  answer: Answer;
  isInPlace: boolean;
  onChange: (choices: Choices) => void;
  /** Absent while all rows are being read. */
  onReadWhole?: () => void;
}

/** What the file was found to hold, and what stands in the way of reading it. */
export function ImportFindings({ answer, isInPlace, onChange, onReadWhole }: FindingsProps): ReactNode {
  const { choices, inspection, notices } = answer;
  const { kind, format, bytes, problem, isEstimate } = inspection;
  const message = (tone: 'danger' | 'warning', text: string): ReactNode => {
    const buttons = adviceIn(text, kind).map((advice) => (
      <Button
        key={describeAdvice(advice)}
        onClick={keepingFocus(() => onChange({ ...choices, options: withAdvice(choices.options, advice) }))}
      >
        {describeAdvice(advice)}
      </Button>
    ));
    return (
      <Callout key={text} tone={tone} actions={buttons.length > 0 && <div className="import-answers">{buttons}</div>}>
        {text}
      </Callout>
    );
  };
  return (
    <>
      {problem ? (
        message('danger', problem.message)
      ) : (
        <div className="import-summary">
          <Counts inspection={inspection} />
          <span className="muted">
            {formatBytes(bytes!)} of {kind === 'lines' ? 'text' : FORMAT_NAMES[format!]}
            {isInPlace && ', read in place on your disk'}
          </span>
        </div>
      )}
      {isEstimate && (
        <p className="import-estimate muted">
          Only the start has been read.{' '}
          {kind !== 'lines' &&
            'The types are those of the first rows, and later rows are checked when a cell reads them. '}
          {kind !== 'lines' && onReadWhole && (
            <button type="button" className="caption-link" onClick={keepingFocus(onReadWhole)}>
              Count and check all rows
            </button>
          )}
        </p>
      )}
      {notices.map((notice) => message('warning', notice))}
      <Preview inspection={inspection} />
    </>
  );
}
