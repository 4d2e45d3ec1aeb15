import { Printer, CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import { renderMarkdown } from '../../notebook/prose/markdown.ts';
import { checksIn, sampleMarkIn, shortfallsIn, verdictOn, type Report } from '../../notebook/report/report.ts';
import { countOf } from '../common/format.ts';
import { IconButton } from '../components/button.tsx';
import { ThemeButton } from '../components/theme-button.tsx';
import { SampleMark } from '../outputs/sample-mark.tsx';
import { texToMathMl } from '../prose/typeset.ts';
import { ReportCellView } from './report-cell.tsx';
import { WorkTable } from './work-view.tsx';
import '../prose/prose.css';
import './report.css';

const CHECK_ICONS = { passed: CircleCheck, failed: CircleX, 'out of date': CircleDashed };

export function ReportView({ report }: { report: Report }): ReactNode {
  const made = report.made.toLocaleString('en-GB', { dateStyle: 'long', timeStyle: 'long' });
  return (
    <div className="report">
      <header>
        <p>
          <b>{report.title}</b> · Kindling report of <time dateTime={report.made.toISOString()}>{made}</time>
        </p>
        <IconButton icon={Printer} label="Print" onClick={() => print()} />
        <ThemeButton />
      </header>
      <main>
        <Verdict report={report} />
        {report.cells.map((cell) =>
          cell.kind === 'markdown' ? (
            <div
              key={cell.id}
              className="prose"
              dangerouslySetInnerHTML={{ __html: renderMarkdown(cell.source, { maths: texToMathMl }) }}
            />
          ) : (
            <ReportCellView key={cell.id} cell={cell} report={report} />
          ),
        )}
        <WorkTable cells={report.cells} />
      </main>
    </div>
  );
}

/** What a grader needs first: which checks passed, and whether the outputs are the notebook's complete result. */
function Verdict({ report }: { report: Report }): ReactNode {
  const checks = checksIn(report);
  const shortfalls = shortfallsIn(report);
  const marks = report.cells.flatMap(({ outputs }) => sampleMarkIn(outputs) ?? []);
  if (checks.length + shortfalls.length + marks.length === 0) return null;
  const isClean = shortfalls.length === 0 && checks.every(({ outcome }) => outcome === 'passed');
  return (
    <section className="verdict" aria-label="Results" data-clean={isClean}>
      {checks.length > 0 && <strong>{verdictOn(checks)}</strong>}
      {shortfalls.length > 0 && (
        <p className="warning-text">
          {shortfalls.join(' ')} {checks.length > 0 && 'A check that was not reached is not counted.'}
        </p>
      )}
      {marks.length > 0 && (
        <div className="verdict-sample">
          <SampleMark mark={marks[0]} /> This holds for {countOf(marks.length, 'cell')}, each marked below.
        </div>
      )}
      {checks.length > 0 && (
        <ul>
          {checks.map(({ cell, name, message, outcome }, i) => {
            const Icon = CHECK_ICONS[outcome];
            return (
              <li key={i} data-outcome={outcome}>
                <Icon role="img" aria-label={outcome} />
                <span>
                  {name}
                  {outcome !== 'passed' && <span className="muted">: {outcome === 'failed' ? message : outcome}</span>}
                </span>
                <a href={`#cell-${cell}`}>Cell {cell}</a>
              </li>
            );
          })}
        </ul>
      )}
    </section>
  );
}
