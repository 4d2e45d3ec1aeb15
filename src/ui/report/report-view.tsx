import { Printer } from 'lucide-react';
import type { ReactNode } from 'react';
import { renderMarkdown } from '../../notebook/prose/markdown.ts';
import type { Report } from '../../notebook/report/report.ts';
import { IconButton } from '../components/button.tsx';
import { ThemeButton } from '../components/theme-button.tsx';
import { texToMathMl } from '../prose/typeset.ts';
import { ReportCellView } from './report-cell.tsx';
import { Verdict } from './verdict.tsx';
import { WorkTable } from './work-view.tsx';
import '../prose/prose.css';
import './report.css';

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
