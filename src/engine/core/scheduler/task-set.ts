import type { ErrorData } from '../common/errors.ts';
import type { Printed } from '../executor/printout.ts';
import type { TaskOutput } from '../executor/protocol.ts';
import type { SharedInput } from './shared-input.ts';

export interface PendingTask {
  partition: number;
  own: unknown;
  /** The size of the partitions that it alone is given, which is what it reads unless it counts for itself. */
  partitionBytes?: number;
  /** From 1. */
  attempt: number;
  /** Its cost beside the stage's other tasks. */
  weight: number;
  /** The owner of its largest input. Any executor can read any block, so nobody waits for this one. */
  preferredExecutor: number | undefined;
}

/** The tasks of one stage whose inputs are ready. */
export interface TaskSet {
  job: { id: number; onStop(listener: () => void): () => void };
  stage: number;
  name: string;
  task: string;
  input: SharedInput;
  needsInterpreter?: boolean;
  tasks: PendingTask[];
  commit(partition: number, output: TaskOutput, executor: number): void;
  print(partition: number, printed: Printed): void;
}

export interface TaskSetOutcome {
  /** The error of the lowest partition that threw, so that the same mistake always gives the same message. */
  error?: ErrorData;
  /** True if a loss or a stop kept tasks from starting. */
  cutShort: boolean;
  /** Attempts lost with their executor. A `planned` loss, as when the cluster shrinks, does not count as a failure. */
  lost: { task: PendingTask; cause: string; planned: boolean }[];
}

export const SCHEDULER_NAMES = ['priority', 'round-robin'] as const;
export type SchedulerName = (typeof SCHEDULER_NAMES)[number];

export interface ExecutorOffer {
  id: number;
  /** Measured, with the fastest executor at 1. */
  speed: number;
  /** 0 when it is free; else how long it is expected to stay busy, in the time that speed 1 takes for one unit of weight. */
  busyFor: number;
}

export interface Offer {
  /** Heaviest first. */
  tasks: readonly PendingTask[];
  executors: readonly ExecutorOffer[];
  /** How much weight one message may carry. It can always carry one task. */
  batchWeight: number;
  random: () => number;
}

/** Chooses the tasks to start now, by the id of a free executor. */
export type Policy = (offer: Offer) => Map<number, PendingTask[]>;

export function totalWeight(tasks: readonly PendingTask[]): number {
  return tasks.reduce((total, task) => total + task.weight, 0);
}
