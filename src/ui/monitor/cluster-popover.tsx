import { Cpu } from 'lucide-react';
import { useCallback, useEffect, useId, useState, useSyncExternalStore, type ReactNode } from 'react';
import type { ClusterManager, ExecutorInfo } from '../../engine/cluster/cluster-manager.ts';
import { MODES, MOST_EXECUTORS, type Mode } from '../../engine/cluster/settings.ts';
import { toErrorData } from '../../engine/errors.ts';
import { formatBytes } from '../../engine/memory/format-bytes.ts';
import { SCHEDULER_NAMES, type SchedulerName } from '../../engine/scheduler/policy.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Field } from '../components/field.tsx';
import { countOf, formatCount } from '../format.ts';
import './monitor.css';

const REFRESH_MS = 500;
const SLOWDOWNS = [1, 2, 4, 8];

export function ClusterPopover({ manager }: { manager: ClusterManager }): ReactNode {
  const id = useId();
  const [isOpen, setIsOpen] = useState(false);
  const { log } = manager;
  const subscribe = useCallback((listener: () => void) => log.subscribe(listener), [log]);
  const alive = useSyncExternalStore(subscribe, () => log.executors.filter((executor) => executor.alive).length);
  return (
    <>
      <Button variant="quiet" icon={Cpu} popoverTarget={id} title="Cluster">
        {crossOriginIsolated ? countOf(alive, 'executor') : 'One thread'}
      </Button>
      <div
        id={id}
        popover="auto"
        className="popover cluster"
        role="dialog"
        aria-label="Cluster"
        onToggle={({ newState }) => setIsOpen(newState === 'open')}
      >
        {isOpen && <ClusterControls manager={manager} />}
      </div>
    </>
  );
}

function ClusterControls({ manager }: { manager: ClusterManager }): ReactNode {
  const [executors, setExecutors] = useState<ExecutorInfo[]>([]);
  const [problem, setProblem] = useState<string>();
  // Speeds are the scheduler's own estimates, which are not in the log.
  const refresh = useCallback(
    (): Promise<void> =>
      manager.executors().then(
        (all) => setExecutors(all.filter(({ alive }) => alive).sort((a, b) => a.id - b.id)),
        (error) => setProblem(toErrorData(error).message),
      ),
    [manager],
  );
  useEffect(() => {
    void refresh();
    const timer = setInterval(() => void refresh(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [refresh]);

  function attempt(change: Promise<unknown>): void {
    setProblem(undefined);
    change.then(refresh, (error) => setProblem(toErrorData(error).message));
  }

  const { settings, log } = manager;
  const counts = Array.from({ length: MOST_EXECUTORS }, (_, i) => i + 1);
  return (
    <fieldset disabled={!crossOriginIsolated}>
      <div className="cluster-settings">
        <Choice
          label="Executors"
          value={settings.executors}
          options={counts}
          onChange={(count) => attempt(manager.configure({ executors: count }))}
        />
        <Choice<Mode>
          label="Mode"
          value={settings.mode}
          options={MODES}
          onChange={(mode) => attempt(manager.configure({ mode }))}
        />
        <Choice<SchedulerName>
          label="Scheduler"
          value={settings.scheduler}
          options={SCHEDULER_NAMES}
          onChange={(scheduler) => attempt(manager.configure({ scheduler }))}
        />
      </div>
      <table>
        <thead>
          <tr>
            <th>Executor</th>
            <th>Tasks</th>
            <th>Speed</th>
            <th>Slowed</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {executors.map(({ id, tasksSucceeded, speed, slowdown }) => (
            <tr key={id}>
              <td>{id}</td>
              <td>{formatCount(tasksSucceeded)}</td>
              <td>{speed === undefined ? '–' : `${Math.round(speed * 100)}%`}</td>
              <td>
                <select
                  aria-label={`Slow executor ${id}`}
                  value={slowdown}
                  onChange={({ target }) => attempt(manager.slow(id, Number(target.value)))}
                >
                  {[...new Set([...SLOWDOWNS, slowdown])].map((factor) => (
                    <option key={factor} value={factor}>
                      {factor === 1 ? 'no' : `${factor}×`}
                    </option>
                  ))}
                </select>
              </td>
              <td>
                <Button variant="quiet" aria-label={`Kill executor ${id}`} onClick={() => attempt(manager.kill(id))}>
                  Kill
                </Button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <label className="cluster-memory">
        <span>Memory in use</span>
        <span className="muted">
          {formatBytes(log.memory.usedBytes)} of {formatBytes(settings.memory)}
        </span>
        <progress value={log.memory.usedBytes} max={settings.memory} />
      </label>
      {problem && <Callout tone="danger">{problem}</Callout>}
    </fieldset>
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
