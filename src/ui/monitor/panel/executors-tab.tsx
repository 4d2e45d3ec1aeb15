import { Minus, Plus } from 'lucide-react';
import { useReducer, useRef, useState, type ReactNode } from 'react';
import type { ClusterManager } from '../../../engine/core/cluster/cluster-manager.ts';
import { MODES, MAX_EXECUTORS, type ClusterOptions } from '../../../engine/core/cluster/settings.ts';
import { toErrorData } from '../../../engine/core/common/errors.ts';
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { ExecutorRecord } from '../../../engine/core/events/records.ts';
import { SCHEDULER_NAMES } from '../../../engine/core/scheduler/task-set.ts';
import { clamp } from '../../common/clamp.ts';
import { countOf, formatCount, formatDuration } from '../../common/format.ts';
import { Button } from '../../components/button.tsx';
import { Callout } from '../../components/callout.tsx';
import { Field } from '../../components/field.tsx';
import { TableHead } from '../../components/table-head.tsx';
import { host } from '../../host/host.ts';
import { liveExecutors, type ExecutorRow, type Priority } from '../model/executors.ts';
import { formatTimeOfDay } from './time-of-day.ts';

const SLOWDOWNS = [1, 2, 4, 8];
const MAX_ENDED_SHOWN = 10;
const COUNTS = Array.from({ length: MAX_EXECUTORS }, (_, i) => i + 1);

const PRIORITY_MEANINGS: Record<Priority, string> = {
  high: 'Counts as one of the fastest, and is offered the largest tasks',
  medium: 'Is offered tasks after the faster ones, and fewer at a time',
  low: 'Gets no task that the others would finish sooner',
  equal: 'Round-robin deals tasks to all alike',
};

export function ExecutorsTab({ manager }: { manager: ClusterManager }): ReactNode {
  const [problem, setProblem] = useState<string>();
  const [, refresh] = useReducer((count: number) => count + 1, 0);
  const changes = useRef<Promise<unknown>>(Promise.resolve());
  /** Applies changes one after another, so that two quick clicks on Add give two executors. */
  function attempt(change: () => Promise<unknown>): void {
    setProblem(undefined);
    changes.current = changes.current.then(change).then(refresh, (error) => setProblem(toErrorData(error).message));
  }
  /** An executor's row stays for a moment after it has ended. */
  function attemptIfAlive(id: number, change: () => Promise<unknown>): void {
    attempt(async () => (await manager.executors()).some((each) => each.id === id && each.alive) && change());
  }
  const configure = (options: ClusterOptions): void => attempt(() => manager.configure(options));
  const resize = (step: number): void =>
    attempt(() => manager.configure({ executors: clamp(manager.settings.executors + step, 1, MAX_EXECUTORS) }));

  const table = useRef<HTMLTableElement>(null);
  function kill(id: number): void {
    // The Kill button is about to be removed, which would lose the focus.
    table.current!.focus({ preventScroll: true });
    attemptIfAlive(id, () => manager.kill(id));
  }

  const { settings, log } = manager;
  return (
    <div className="monitor-scroll">
      {!host.sharesMemory && (
        <Callout tone="info">
          This page cannot share memory between threads, so it has one executor and no settings.
        </Callout>
      )}
      {problem && <Callout tone="danger">{problem}</Callout>}
      <fieldset className="cluster-controls" disabled={!host.sharesMemory}>
        <div className="cluster-settings">
          <Choice
            label="Executors"
            value={settings.executors}
            options={COUNTS}
            onChange={(executors) => configure({ executors })}
          />
          <Choice label="Mode" value={settings.mode} options={MODES} onChange={(mode) => configure({ mode })} />
          <Choice
            label="Scheduler"
            value={settings.scheduler}
            options={SCHEDULER_NAMES}
            onChange={(scheduler) => configure({ scheduler })}
          />
        </div>
        <table ref={table} tabIndex={-1} className="monitor-table executor-table" aria-label="Running executors">
          <TableHead headings={['Executor', 'Speed', 'Priority', 'Memory', 'Tasks', 'Slowed']}>
            <td />
          </TableHead>
          <tbody>
            {liveExecutors(log, settings.scheduler).map((executor) => (
              <ExecutorLine
                key={executor.id}
                executor={executor}
                onSlow={(factor) => attemptIfAlive(executor.id, () => manager.slow(executor.id, factor))}
                onKill={() => kill(executor.id)}
              />
            ))}
          </tbody>
        </table>
        <div>
          <Button variant="quiet" icon={Plus} disabled={settings.executors === MAX_EXECUTORS} onClick={() => resize(1)}>
            Add an executor
          </Button>
          <Button variant="quiet" icon={Minus} disabled={settings.executors === 1} onClick={() => resize(-1)}>
            Remove one
          </Button>
        </div>
      </fieldset>
      <Ended executors={log.executors.filter(({ alive }) => !alive)} />
    </div>
  );
}

interface ExecutorLineProps {
  executor: ExecutorRow;
  onSlow: (factor: number) => void;
  onKill: () => void;
}

function ExecutorLine({ executor, onSlow, onKill }: ExecutorLineProps): ReactNode {
  const { id, speed, priority, blocks, bytes, tasksSucceeded, busyMilliseconds, slowdown } = executor;
  return (
    <tr>
      <td>{id}</td>
      <td>{speed === undefined ? '–' : `${Math.round(speed * 100)}%`}</td>
      <td title={PRIORITY_MEANINGS[priority]} className={priority === 'low' ? 'warning-text' : undefined}>
        {priority}
      </td>
      <td title={countOf(blocks, 'block')}>{formatBytes(bytes)}</td>
      <td title={`Busy for ${formatDuration(busyMilliseconds)}`}>{formatCount(tasksSucceeded)}</td>
      <td>
        <select
          aria-label={`Slow executor ${id}`}
          value={slowdown}
          onChange={({ target }) => onSlow(Number(target.value))}
        >
          {[...new Set([...SLOWDOWNS, slowdown])].map((factor) => (
            <option key={factor} value={factor}>
              {factor === 1 ? 'no' : `${factor}×`}
            </option>
          ))}
        </select>
      </td>
      <td>
        {/* The second click of a double click may land on the next executor, whose row has moved up. */}
        <Button variant="quiet" aria-label={`Kill executor ${id}`} onClick={({ detail }) => detail <= 1 && onKill()}>
          Kill
        </Button>
      </td>
    </tr>
  );
}

function Ended({ executors }: { executors: ExecutorRecord[] }): ReactNode {
  if (executors.length === 0) return null;
  const latest = executors.toSorted((a, b) => b.end! - a.end!).slice(0, MAX_ENDED_SHOWN);
  return (
    <>
      <h2>Ended</h2>
      <ul className="monitor-events" aria-label="Ended executors">
        {latest.map(({ id, end, cause, tasksSucceeded, blocksLost }) => (
          <li key={id}>
            <time>{formatTimeOfDay(end!)}</time>
            <span>
              <strong>Executor {id}</strong>, after {countOf(tasksSucceeded, 'task')}: {cause}
              {blocksLost ? `. ${countOf(blocksLost, 'block')} went with it` : ''}
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: readonly T[];
  onChange: (value: T) => void;
}

function Choice<T extends string | number>({ label, value, options, onChange }: ChoiceProps<T>): ReactNode {
  return (
    <Field label={label}>
      <select value={value} onChange={({ target }) => onChange(options[target.selectedIndex])}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </Field>
  );
}
