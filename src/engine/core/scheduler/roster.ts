import type { Emit } from '../events/events.ts';
import type { Clock } from '../host/clock.ts';
import type { ExecutorHandle } from './executor-handle.ts';
import { InterpreterHosts } from './interpreter-hosts.ts';
import type { RunningShift } from './loop-manager.ts';
import { SpeedTracker } from './speed-tracker.ts';
import type { RunningBatch } from './task-set-manager.ts';
import type { SchedulerName } from './task-set.ts';

export interface SchedulerEnvironment {
  clock: Clock;
  random: () => number;
  emit: Emit;
  /** How many executors may start an interpreter. By default all. */
  maxInterpreters?: number;
  /** If the log is far behind the events that were emitted, a promise that resolves when it has them. */
  logBacklog(): Promise<unknown> | undefined;
  /** For one that ignores a cancellation, or fails outside a task. */
  terminateExecutor(id: number, cause: string): void;
}

/** The executors, what each is doing and how fast it is, and the policy by which they are given work. */
export class Roster {
  readonly executors = new Map<number, ExecutorHandle>();
  readonly running = new Map<number, RunningBatch | RunningShift>();
  readonly speeds = new SpeedTracker();
  readonly interpreters: InterpreterHosts;

  constructor(
    public policy: SchedulerName,
    maxInterpreters = Infinity,
  ) {
    this.interpreters = new InterpreterHosts(maxInterpreters);
  }

  alive(): ExecutorHandle[] {
    return [...this.executors.values()].filter(({ alive }) => alive);
  }

  free(): ExecutorHandle[] {
    return this.alive().filter(({ id }) => !this.running.has(id));
  }
}
