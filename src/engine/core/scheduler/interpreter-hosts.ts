import { findAll } from '../common/nested-values.ts';
import type { ExecutorOffer } from './task-set.ts';

/** What an interpreter takes once it has started, with room for a task's values. */
const INTERPRETER_BYTES = 150 * 2 ** 20;

/** Half of the device's memory is for partitions, and the rest must also hold the browser and the system. */
const INTERPRETERS_SHARE = 1 / 4;

/** In the input that a stage's tasks share, it says that an executor needs an interpreter, such as Python, to run them. */
export interface Interpreted {
  readonly $interpreted: true;
}

export function needsInterpreter(shared: unknown): boolean {
  return findAll(shared, (value): value is Interpreted => '$interpreted' in value).length > 0;
}

/** How many executors may have an interpreter, beside the one that runs the cells. */
export function maxInterpreters(deviceMemoryBytes: number): number {
  return Math.max(1, Math.floor((deviceMemoryBytes * INTERPRETERS_SHARE) / INTERPRETER_BYTES) - 1);
}

/** The executors that have started an interpreter, which each keeps until its thread is gone. */
export class InterpreterHosts {
  readonly ids = new Set<number>();

  constructor(private readonly limit: number) {}

  /** Those that have one, and as many of the fastest free others as fit and as the waiting tasks can use. */
  admit(executors: readonly ExecutorOffer[], waitingTasks: number): ExecutorOffer[] {
    const hosts = executors.filter(({ id }) => this.ids.has(id));
    const isFree = ({ busyFor }: ExecutorOffer): boolean => busyFor === 0;
    const wanted = Math.min(this.limit - this.ids.size, waitingTasks - hosts.filter(isFree).length);
    const others = executors.filter((offer) => !this.ids.has(offer.id) && isFree(offer));
    return [...hosts, ...others.sort((a, b) => b.speed - a.speed).slice(0, Math.max(0, wanted))];
  }
}
