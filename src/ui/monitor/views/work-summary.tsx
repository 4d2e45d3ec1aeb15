import type { ReactNode } from 'react';
import type { JobRecord, StageGroup, Work } from '../../../engine/core/events/records.ts';
import { countOf, formatCount, formatRoughly, formatTaskTime } from '../../common/format.ts';
import { describeInput } from '../model/describe-input.ts';
import { totalWork, type StageColors } from '../model/runs.ts';
import { timeOf, type Outlier, type Outliers } from '../model/skew.ts';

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

/** For example " 5×". Nothing if the median was 0. */
function timesText(ratio: number): string {
  return Number.isFinite(ratio) ? ` ${formatRoughly(Math.round(ratio))}×` : '';
}

export function describeSkewed({ task, measure, share }: NonNullable<Outliers['skewed']>): string {
  const part = `${Math.round(100 * share)}% of the stage's ${measure === 'rows' ? 'records' : 'bytes'}`;
  return `The data is uneven: partition ${task.partition} read ${part} (${describeInput(task)}).`;
}

export function describeSlow({ task }: Outlier): string {
  const cause =
    task.slowdown > 1
      ? `Executor ${task.executor} was slowed ${task.slowdown}×.`
      : `Either executor ${task.executor} was slow or still warming up, or those records took more work.`;
  return `Partition ${task.partition} took ${formatTaskTime(timeOf(task))}, which the amount that it read does not explain. ${cause}`;
}

export function OutlierMarks({ outliers: { skewed, slow } = {} }: { outliers: Outliers | undefined }): ReactNode {
  return (
    <>
      {skewed && (
        <span className="work-flag warning-text" title={describeSkewed(skewed)}>
          {' '}
          skewed data{timesText(skewed.ratio)}
        </span>
      )}
      {slow && (
        <span className="work-flag warning-text" title={describeSlow(slow)}>
          {' '}
          slow task{timesText(slow.ratio)}
        </span>
      )}
    </>
  );
}
