import type { ErrorData } from '../common/errors.ts';
import type { ByteRange } from '../memory/range-set.ts';
import type { Slice } from '../memory/slice.ts';
import type { BoardLayout } from './loop-board.ts';
import type { Printed } from './printout.ts';
import type { AccumulatorUpdate } from './task.ts';

/** The words through which the driver and a busy executor signal, since neither can wait for a message then. */
export const Control = {
  /** Set by the driver to stop the current batch. */
  cancelled: 0,
  /** Set by the executor while it runs a batch, and cleared by the driver when it declares the executor lost. */
  working: 1,
  /** Set by the driver once it has written the next two, in answer to a request for memory. */
  answered: 2,
  reservedOffset: 3,
  reservedBytes: 4,
  /** Set by the driver when other work waits for an executor that is in a loop. */
  recalled: 5,
  /** Set by the driver: how many of the last tasks in each of a loop's stages to leave to faster executors. */
  tasksLeftToOthers: 6,
  length: 7,
} as const;

/** What the driver sends with any work. */
export interface Order {
  /** What all its tasks share. The value is left out if the executor's last order had the same id. */
  input: { id: number; value?: unknown };
  control: Slice<'i32'>;
  /** Memory that is reserved for the work beforehand, so that it need not stop to ask. */
  advance: ByteRange | undefined;
  /** On the driver's clock. */
  sentAt: number;
}

/** Tasks of one stage that an executor runs one after another. */
export interface TaskBatch extends Order {
  task: string;
  tasks: { partition: number; own: unknown }[];
}

export interface TaskOutput {
  value: unknown;
  /** The parts of the executor's reservation that `value` refers to. */
  allocations: ByteRange[];
  rows: number;
  bytesRead?: number;
  accumulatorUpdates: AccumulatorUpdate[];
}

export type TaskResult = { milliseconds: number; printed?: Printed } & ({ output: TaskOutput } | { error: ErrorData });

/** What an executor says of its memory at the end of any work. */
export interface MemoryAccount {
  /** What it no longer needs. */
  returned: ByteRange[];
  /** The most that the work had allocated at once. */
  peakBytes: number;
}

export interface BatchReply extends MemoryAccount {
  /** When it began, on the driver's clock. */
  start: number;
  /** In the batch's order. The first error ends the batch. */
  results: TaskResult[];
}

/** Sends an executor to work at a loop's board. */
export interface ShiftOrder extends Order {
  executor: number;
  board: BoardLayout;
}

/** A loop's task that has something for the driver. */
export interface HandedInTask {
  partition: number;
  error: ErrorData | undefined;
  printed: Printed;
  accumulatorUpdates: AccumulatorUpdate[];
  /** The allocations that it keeps. */
  allocations: ByteRange[];
}

export interface ShiftReply extends MemoryAccount {
  handedIn: HandedInTask[];
}

/** The calls that the driver makes to an executor. The promise never settles if the executor dies. */
export interface ExecutorLink {
  runBatch(batch: TaskBatch): Promise<BatchReply>;
  runShift(order: ShiftOrder): Promise<ShiftReply>;
}

/** The calls that an executor makes to the driver. The answer comes through the control words. */
export interface MemoryProvider {
  /** It first takes back what is `returned`. */
  requestMemory(needed: number, wanted: number, returned: ByteRange[]): void;
}
