import type { ReactNode } from 'react';
import type { JobRecord, StageGroup, Work } from '../../../engine/core/events/records.ts';
import { countOf, formatCount, formatRoughly } from '../../common/format.ts';
import { totalWork, type StageColors } from '../model/runs.ts';

export function Totals({ jobs }: { jobs: JobRecord[] }): ReactNode {
  const work = totalWork(jobs);
  const { stages, skipped, tasksDone } = work;
  return (
    <span>
      {jobs.some(({ followsDropped }) => followsDropped) && 'Earlier batches not shown · '}
      {countOf(jobs.length, 'job')} · {countOf(stages, 'stage')}
      {skipped > 0 && ` (${formatCount(skipped)} skipped)`} · {countOf(tasksDone, 'task')}
      <Faults work={work} />
    </span>
  );
}

export function Faults({ work: { lost, retried } }: { work: Work }): ReactNode {
  if (lost + retried === 0) return null;
  return (
    <span className="work-flag danger-text">
      {' '}
      {formatCount(lost)} lost, {formatCount(retried)} retried
    </span>
  );
}

export function Swatch({ group, colors }: { group: StageGroup; colors: StageColors }): ReactNode {
  const background = group.status === 'skipped' ? undefined : colors.get(group.name);
  return <span className="stage-swatch" data-status={group.status} style={{ background }} />;
}

/** For example "3 of 8" while tasks remain, and "8" once all are done. */
export function tasksDoneOf({ tasksDone, taskCount }: Work): string {
  return `${tasksDone < taskCount ? `${formatCount(tasksDone)} of ` : ''}${formatCount(taskCount)}`;
}

export function Skew({ ratio }: { ratio: number | undefined }): ReactNode {
  if (ratio === undefined) return null;
  return (
    <span className="work-flag warning-text" title="Its longest task, over its median one">
      {' '}
      skew{Number.isFinite(ratio) && ` ${formatRoughly(Math.round(ratio))}×`}
    </span>
  );
}
