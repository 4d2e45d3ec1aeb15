import { useCallback, useSyncExternalStore, useMemo, useEffect, useEffectEvent, useState } from 'react';
import type { EventLog } from '../../../engine/core/events/event-log.ts';
import type { JobRecord } from '../../../engine/core/events/records.ts';
import { systemClock } from '../../../engine/core/host/clock.ts';
import { isRunning, revisionOf } from '../model/runs.ts';
import { buildTimeline, type Timeline } from '../model/timeline.ts';

/** Polling is infrequent, because the driver shares this thread and is blocked while the page renders. */
const MIN_POLL_INTERVAL_MS = 400;
/** Rendering costs more with each task of the running job. */
const POLL_INTERVAL_MS_PER_TASK = 0.01;
const MAX_TASKS_COUNTED = 100_000;

/** Selects a cheap value from the log at every event. Views that are slow to render use `usePolledLog` instead. */
export function useLog<T extends number | boolean>(log: EventLog, select: (log: EventLog) => T): T {
  const subscribe = useCallback((listener: () => void) => log.subscribe(listener), [log]);
  return useSyncExternalStore(subscribe, () => select(log));
}

/** Like `useMemo`, for the log's records, which change in place: `make` runs again only for a new `revision`. */
export function useMemoByRevision<T>(revision: string, make: () => T): T {
  // oxlint-disable-next-line react-hooks/exhaustive-deps
  return useMemo(() => make(), [revision]);
}

function pollInterval({ jobs }: EventLog): number {
  const tasks = jobs.findLast(isRunning)?.work.tasksDone ?? 0;
  return MIN_POLL_INTERVAL_MS + Math.min(tasks, MAX_TASKS_COUNTED) * POLL_INTERVAL_MS_PER_TASK;
}

/**
 * Renders again, at most a few times a second, when `revision` returns a new value. Polling continues for as long as
 * the value changes, since a long task sends no events while its bar should grow. Returns the `subject` of the last
 * poll that saw a change.
 */
export function usePolledLog<Subject>(
  log: EventLog,
  subject: Subject,
  revision: (now: number) => string,
): Subject | undefined {
  const [seen, setSeen] = useState<{ subject: Subject }>();
  const currentRevision = useEffectEvent(revision);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let last: string | undefined;
    const schedulePoll = (): void => void (timer ??= setTimeout(poll, pollInterval(log)));
    function poll(): void {
      timer = undefined;
      const next = currentRevision(systemClock.now());
      if (next === last) return;
      last = next;
      setSeen({ subject });
      schedulePoll();
    }
    const unsubscribe = log.subscribe(schedulePoll);
    schedulePoll();
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [log, subject]);
  return seen?.subject;
}

/** The timeline starts after any jobs that the log has dropped, whose time would otherwise look idle. */
export function useTimeline(log: EventLog, jobs: JobRecord[], now: number): Timeline {
  const first = Math.max(
    0,
    jobs.findIndex(({ followsDropped }) => followsDropped),
  );
  return useMemoByRevision(revisionOf(jobs, now), () => buildTimeline(jobs.slice(first), log.executors, now));
}
