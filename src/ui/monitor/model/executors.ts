import type { EventLog } from '../../../engine/core/events/event-log.ts';
import type { ExecutorRecord } from '../../../engine/core/events/records.ts';
import { FULL_SPEED_THRESHOLD, SLOW_THRESHOLD } from '../../../engine/core/scheduler/priority.ts';
import type { SchedulerName } from '../../../engine/core/scheduler/task-set.ts';

export type Priority = 'high' | 'medium' | 'low' | 'equal';

export interface ExecutorRow extends ExecutorRecord {
  priority: Priority;
  blocks: number;
  bytes: number;
}

/** The three ways in which the `priority` scheduler treats an executor. */
function priorityOf(speed: number, scheduler: SchedulerName): Priority {
  if (scheduler === 'round-robin') return 'equal';
  return speed >= FULL_SPEED_THRESHOLD ? 'high' : speed >= SLOW_THRESHOLD ? 'medium' : 'low';
}

export function liveExecutors({ executors, memory }: EventLog, scheduler: SchedulerName): ExecutorRow[] {
  const rows = executors
    .filter(({ alive }) => alive)
    .map((executor) => {
      const { blocks = 0, bytes = 0 } = memory.holdings.find((holding) => holding.executor === executor.id) ?? {};
      return { ...executor, priority: priorityOf(executor.speed ?? 1, scheduler), blocks, bytes };
    });
  return rows.sort((a, b) => a.id - b.id);
}
