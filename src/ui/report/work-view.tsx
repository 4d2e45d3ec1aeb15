import type { ReactNode } from 'react';
import type { ReportCell } from '../../notebook/report/report.ts';
import { SLOTS, type CellWork } from '../../notebook/report/work.ts';
import { countOf, formatCount, formatDuration } from '../common/format.ts';
import { CATEGORY_COLORS } from '../common/palette.ts';
import { TableHead } from '../components/table-head.tsx';

export function WorkView({ work }: { work: CellWork }): ReactNode {
  const { jobs, stages, tasks, retries, isRolledUp, milliseconds, stageNames, lanes } = work;
  const counts = [countOf(jobs, 'job'), countOf(stages, 'stage'), countOf(tasks, 'task')];
  if (retries > 0) counts.push(countOf(retries, 'retry', 'retries'));
  if (isRolledUp) counts.push('the earliest tasks are not drawn');
  return (
    <div className="work">
      <p>{[...counts, formatDuration(milliseconds)].join(' · ')}</p>
      {lanes.map(({ executor, stretches }) => (
        <div key={executor}>
          <span>Executor {executor}</span>
          <svg viewBox={`0 0 ${SLOTS} 1`} preserveAspectRatio="none" role="img" aria-label="When it was working">
            {stretches.map(({ start, end, stage }) => (
              <rect
                key={start}
                x={start}
                width={end - start}
                height={1}
                fill={CATEGORY_COLORS[stage % CATEGORY_COLORS.length]}
              >
                <title>{stageNames[stage]}</title>
              </rect>
            ))}
          </svg>
        </div>
      ))}
    </div>
  );
}

/** Where the notebook's time went. */
export function WorkTable({ cells }: { cells: ReportCell[] }): ReactNode {
  const working = cells.flatMap(({ number, work, duration = 0 }) => (work ? [{ number, work, duration }] : []));
  if (working.length === 0) return null;
  const longest = Math.max(...working.map(({ duration }) => duration));
  return (
    <table className="work-table">
      <caption>Jobs by cell</caption>
      <TableHead headings={['Cell', 'Jobs', 'Stages', 'Tasks', 'Retries', 'Time']}>
        <td />
      </TableHead>
      <tbody>
        {working.map(({ number, work, duration }) => (
          <tr key={number}>
            <th scope="row">
              <a href={`#cell-${number}`}>Cell {number}</a>
            </th>
            {[work.jobs, work.stages, work.tasks, work.retries].map((count, i) => (
              <td key={i}>{formatCount(count)}</td>
            ))}
            <td>{formatDuration(duration)}</td>
            <td>
              <i style={{ width: `${(100 * duration) / longest}%` }} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
