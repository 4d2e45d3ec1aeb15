import { X } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { JobRecord, StageGroup } from '../../../engine/core/events/records.ts';
import { countOf, formatCount, formatDuration, formatTaskTime } from '../../common/format.ts';
import { IconButton } from '../../components/button.tsx';
import { TableHead } from '../../components/table-head.tsx';
import { groupTime, shuffleWritten, type StageColors } from '../model/runs.ts';
import { taskTimesOf, type TaskTimes } from '../model/task-times.ts';
import { changeView } from '../state/monitor-view.ts';
import { SiteLink } from '../views/site-link.tsx';
import { Faults, Skew, Swatch, tasksDoneOf } from '../views/work-summary.tsx';

const QUARTILES = ['Least', '25%', 'Median', '75%', 'Longest'];

interface StageDetailsProps {
  job: JobRecord;
  group: StageGroup;
  colors: StageColors;
  now: number;
}

function close({ currentTarget }: MouseEvent): void {
  currentTarget.closest<HTMLElement>('[role=tabpanel]')!.focus();
  changeView({ group: undefined });
}

export function StageDetails({ job, group, colors, now }: StageDetailsProps): ReactNode {
  const { name, site, status, work } = group;
  const times = taskTimesOf(job, group);
  const written = shuffleWritten(job, group);
  const facts = [
    work.stages > 1 && `run ${formatCount(work.stages)} times`,
    `${tasksDoneOf(work)} ${work.taskCount === 1 ? 'task' : 'tasks'}`,
    formatDuration(groupTime(job, group, now)),
    work.rows > 0 && countOf(work.rows, 'row'),
    work.shuffleRead > 0 && `shuffle read ${formatBytes(work.shuffleRead)}`,
    written === undefined ? `${formatBytes(work.bytesWritten)} written` : `shuffle write ${formatBytes(written)}`,
  ];
  return (
    <section className="stage-details" aria-label="Stage details">
      <div className="monitor-heading">
        <h2 title={name}>
          <Swatch group={group} colors={colors} />
          {name}
        </h2>
        <SiteLink site={site} />
        <IconButton icon={X} label="Close the stage" onClick={close} />
      </div>
      <p>
        {status === 'skipped' ? 'Skipped, since its output was still in memory.' : facts.filter(Boolean).join(' · ')}
        <Faults work={work} />
        <Skew ratio={times?.skew} />
      </p>
      {times && <Distribution times={times} color={colors.get(name)} />}
    </section>
  );
}

function Distribution({ times, color }: { times: TaskTimes; color: string | undefined }): ReactNode {
  const { bins, quartiles, slowest, byExecutor, count } = times;
  const [tallest, step] = [Math.max(...bins), quartiles[4] / bins.length];
  return (
    <>
      <div className="task-distribution">
        <div>
          <div className="task-histogram" role="img" aria-label={`Histogram of the times of ${countOf(count, 'task')}`}>
            {bins.map((tasks, i) => (
              <span
                key={i}
                title={`${countOf(tasks, 'task')} of ${formatTaskTime(i * step)} to ${formatTaskTime((i + 1) * step)}`}
              >
                {tasks > 0 && <span style={{ height: `${(100 * tasks) / tallest}%`, background: color }} />}
              </span>
            ))}
          </div>
          <div className="task-histogram-axis">
            <span>0</span>
            <span>{formatTaskTime(quartiles[4])}</span>
          </div>
        </div>
        <dl>
          {QUARTILES.map((title, i) => (
            <div key={title}>
              <dt>{title}</dt>
              <dd>{formatTaskTime(quartiles[i])}</dd>
            </div>
          ))}
        </dl>
      </div>
      <p>
        <button type="button" className="monitor-link" onClick={() => changeView({ zoomRequest: { task: slowest } })}>
          Show the longest task
        </button>
        : partition {slowest.partition} on executor {slowest.executor}
        {slowest.rows > 0 && `, ${countOf(slowest.rows, 'row')}`}
      </p>
      <table className="monitor-table">
        <TableHead headings={['Executor', 'Tasks', 'Rows', 'Time', 'Mean']} />
        <tbody>
          {byExecutor.map(({ executor, tasks, rows, milliseconds }) => (
            <tr key={executor}>
              <td>{executor}</td>
              <td>{formatCount(tasks)}</td>
              <td>{formatCount(rows)}</td>
              <td>{formatTaskTime(milliseconds)}</td>
              <td>{formatTaskTime(milliseconds / tasks)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
