import { X } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { JobRecord, StageGroup, TaskRecord } from '../../../engine/core/events/records.ts';
import { countOf, formatCount, formatDuration, formatTaskTime } from '../../common/format.ts';
import { IconButton } from '../../components/button.tsx';
import { TableHead } from '../../components/table-head.tsx';
import { describeInput } from '../model/describe-input.ts';
import { groupTime, shuffleWritten, type StageColors } from '../model/runs.ts';
import { timeOf } from '../model/skew.ts';
import { taskTimesOf, type TaskTimes } from '../model/task-times.ts';
import { changeView } from '../state/monitor-view.ts';
import { OperatorList } from '../views/operator-list.tsx';
import { describeSkewed, describeSlow, Faults, OutlierMarks, Swatch, tasksDoneOf } from '../views/work-summary.tsx';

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
  const { name, operators, status, work } = group;
  const times = taskTimesOf(job, group);
  const written = shuffleWritten(job, group);
  const facts = [
    work.stages > 1 && `run ${formatCount(work.stages)} times`,
    `${tasksDoneOf(work)} ${work.taskCount === 1 ? 'task' : 'tasks'}`,
    formatDuration(groupTime(job, group, now)),
    describeInput(work) && `read ${describeInput(work)}`,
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
        <IconButton icon={X} label="Close the stage" onClick={close} />
      </div>
      <p>
        {status === 'skipped' ? 'Skipped, since its output was still in memory.' : facts.filter(Boolean).join(' · ')}
        <Faults work={work} />
        <OutlierMarks outliers={times} />
      </p>
      {times?.skewed && <p>{describeSkewed(times.skewed)}</p>}
      {times?.slow && <p>{describeSlow(times.slow)}</p>}
      <OperatorList job={job} operators={operators} />
      {times && <Distribution times={times} color={colors.get(name)} />}
    </section>
  );
}

function Distribution({ times, color }: { times: TaskTimes; color: string | undefined }): ReactNode {
  const { bins, quartiles, longest, byExecutor, count } = times;
  const [slowest] = longest;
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
        {describeInput(slowest) && `, which read ${describeInput(slowest)}`}
      </p>
      <table className="monitor-table">
        <TableHead headings={['Executor', 'Tasks', 'Records', 'Time', 'Mean']} />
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
      <TaskTable tasks={longest} count={count} />
    </>
  );
}

function TaskTable({ tasks, count }: { tasks: TaskRecord[]; count: number }): ReactNode {
  return (
    <table className="monitor-table" aria-label="Tasks">
      {tasks.length < count && (
        <caption>
          The {formatCount(tasks.length)} longest of {countOf(count, 'task')}
        </caption>
      )}
      <TableHead headings={['Partition', 'Executor', 'Time', 'Records read', 'Bytes read']} />
      <tbody>
        {tasks.map((task, i) => (
          <tr key={i}>
            <td>{task.partition}</td>
            <td>{task.executor}</td>
            <td>{formatTaskTime(timeOf(task))}</td>
            <td>{task.rows === 0 && task.bytesRead === undefined ? '–' : formatCount(task.rows)}</td>
            <td>{task.bytesRead === undefined ? '–' : formatBytes(task.bytesRead)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
