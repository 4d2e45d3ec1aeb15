import type { ReactNode } from 'react';
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { JobRecord, StageGroup } from '../../../engine/core/events/records.ts';
import { countOf, formatCount, formatDuration, formatTaskTime } from '../../common/format.ts';
import { TableHead } from '../../components/table-head.tsx';
import { groupTime, shuffleWritten, type StageColors } from '../model/runs.ts';
import { taskTimesOf, type TaskTimes } from '../model/task-times.ts';
import { OperatorList } from './operator-list.tsx';
import { SiteLink } from './site-link.tsx';
import { Faults, OutlierMarks, Swatch, tasksDoneOf } from './work-summary.tsx';

const HEADINGS = [
  'Stage',
  'Tasks',
  'Time',
  'Task times',
  'Records',
  'Read',
  'Written',
  'Shuffle read',
  'Shuffle write',
];
const MAX_ROWS = 200;

interface StageTableProps {
  jobs: JobRecord[];
  colors: StageColors;
  now: number;
  onPick: (job: JobRecord, group: StageGroup) => void;
}

export function StageTable({ jobs, ...shared }: StageTableProps): ReactNode {
  const rows = jobs.flatMap((job) => job.groups.map((group) => ({ job, group })));
  const shown = rows.slice(-MAX_ROWS);
  return (
    <div className="stage-table" tabIndex={0} role="group" aria-label="Stages">
      <table className="monitor-table">
        {rows.length > shown.length && <caption>After {countOf(rows.length - shown.length, 'earlier stage')}</caption>}
        <TableHead headings={HEADINGS} />
        {[...new Set(shown.map(({ job }) => job))].map((job) => (
          <tbody key={job.id}>
            <tr>
              <th colSpan={HEADINGS.length} scope="rowgroup">
                Job {job.id} · {job.name} <SiteLink site={job.site} run={job.origin.run} />
              </th>
            </tr>
            {shown.map((row) => row.job === job && <StageRow key={row.group.id} {...row} {...shared} />)}
          </tbody>
        ))}
      </table>
    </div>
  );
}

type StageRowProps = Omit<StageTableProps, 'jobs'> & { job: JobRecord; group: StageGroup };

function StageRow({ job, group, colors, now, onPick }: StageRowProps): ReactNode {
  const { name, status, work } = group;
  const times = taskTimesOf(job, group);
  const written = shuffleWritten(job, group);
  return (
    <tr data-status={status}>
      <td>
        <button type="button" className="stage-name" title={name} onClick={() => onPick(job, group)}>
          <Swatch group={group} colors={colors} />
          {name}
        </button>
        {work.stages > 1 && <span className="muted"> × {formatCount(work.stages)}</span>}
        {status !== 'succeeded' && <span className="badge">{status}</span>}
        <Faults work={work} />
        <OutlierMarks outliers={times} />
        <OperatorList job={job} operators={group.operators} />
      </td>
      {status === 'skipped' ? (
        <td colSpan={7}>its output was still in memory</td>
      ) : (
        <>
          <td>{tasksDoneOf(work)}</td>
          <td>{formatDuration(groupTime(job, group, now))}</td>
          <td>{times && <BoxPlot times={times} />}</td>
          <td>{work.rows > 0 && formatCount(work.rows)}</td>
          <td>{work.bytesRead > 0 && formatBytes(work.bytesRead)}</td>
          <td>{formatBytes(work.bytesWritten)}</td>
          <td>{work.shuffleRead > 0 && formatBytes(work.shuffleRead)}</td>
        </>
      )}
      <td>{written !== undefined && formatBytes(written)}</td>
    </tr>
  );
}

/** A box plot from 0 to the longest task. */
function BoxPlot({ times: { quartiles } }: { times: TaskTimes }): ReactNode {
  const [min, lower, median, upper] = quartiles.map((time) => 1 + (62 * time) / (quartiles[4] || 1));
  const label = `From ${formatTaskTime(quartiles[0])} to ${formatTaskTime(quartiles[4])}, median ${formatTaskTime(quartiles[2])}`;
  return (
    <svg className="spread" width={64} height={10} role="img">
      <title>{label}</title>
      <path d={`M${min} 5H63m0 -3v6`} />
      <rect x={lower} y={1} width={upper - lower} height={8} />
      <path d={`M${median} 0v10`} />
    </svg>
  );
}
