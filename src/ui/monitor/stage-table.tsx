import type { ReactNode } from 'react';
import { formatBytes } from '../../engine/memory/format-bytes.ts';
import { countOf, formatCount, formatDuration } from '../format.ts';
import type { StageGroup, Timeline } from './timeline-model.ts';

const HEADINGS = ['Job', 'Stage', 'Tasks', 'Rows', 'Written', 'Time'];
const MOST_ROWS = 200;

export function StageTable({ timeline: { groups, rolledUp } }: { timeline: Timeline }): ReactNode {
  const shown = groups.slice(-MOST_ROWS);
  const earlier = groups.slice(0, -MOST_ROWS).reduce((sum, group) => sum + group.stages, rolledUp.stages);
  return (
    <div className="stage-table" tabIndex={0} role="group" aria-label="Stages">
      <table>
        {earlier > 0 && <caption>After {countOf(earlier, 'earlier stage')}</caption>}
        <thead>
          <tr>
            {HEADINGS.map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((group, i) => (
            <StageRow key={i} group={group} startsJob={group.job !== shown[i - 1]?.job} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function StageRow({ group, startsJob }: { group: StageGroup; startsJob: boolean }): ReactNode {
  const { job, status } = group;
  return (
    <tr data-status={status} data-starts-job={startsJob}>
      <td>{startsJob && `${job.id} · ${job.name}`}</td>
      <td>
        <span className="swatch" style={{ background: group.color }} />
        {group.name}
        {group.stages > 1 && <span className="muted"> × {formatCount(group.stages)}</span>}
        {status !== 'succeeded' && <span className="badge">{status}</span>}
        {group.lost > 0 && <span className="danger-text"> {group.lost} lost</span>}
        {group.retried > 0 && <span className="danger-text"> {group.retried} retried</span>}
      </td>
      {status === 'skipped' ? (
        <td colSpan={4}>its output was still in memory</td>
      ) : (
        <>
          <td>
            {group.tasksDone < group.taskCount && `${formatCount(group.tasksDone)} of `}
            {formatCount(group.taskCount)}
          </td>
          <td>{formatCount(group.rows)}</td>
          <td>{formatBytes(group.bytesWritten)}</td>
          <td>{formatDuration(group.milliseconds)}</td>
        </>
      )}
    </tr>
  );
}
