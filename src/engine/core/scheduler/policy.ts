import type { PendingTask } from './task-set.ts';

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
