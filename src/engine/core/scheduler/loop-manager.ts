import type { LoopBoard } from '../executor/loop-board.ts';
import type { HandedInTask } from '../executor/protocol.ts';
import type { ExecutorHandle, ExecutorLoss } from './executor-handle.ts';
import type { SharedInput } from './shared-input.ts';
import type { Work } from './speed-tracker.ts';
import type { TaskSet } from './task-set.ts';

/** A loop whose board is open. */
export interface OpenLoop {
  job: TaskSet['job'];
  board: LoopBoard;
  input: SharedInput;
  maxExecutors: number;
  /** The current stage's, for messages. */
  stageName: () => string;
  /** Logs what has happened since the last call, and gives each ended stage's work by executor. */
  catchUp(): Map<number, Work>[];
  /** Takes a task of the current stage that the executor could not complete by itself. */
  handIn(task: HandedInTask): void;
}

/** By executor. It lists those that held no shift too, since their blocks are gone. */
export type LoopLosses = Map<number, ExecutorLoss & { time: number }>;

export interface RunningShift {
  work: LoopManager;
  executor: ExecutorHandle;
}

/** Tracks the executors at one loop's board, until it is halted and all have left. */
export class LoopManager {
  readonly running = new Set<RunningShift>();
  private readonly losses: LoopLosses = new Map();

  constructor(
    readonly spec: OpenLoop,
    private readonly finish: (losses: LoopLosses) => void,
  ) {}

  /** How many more executors it can use. */
  get vacancies(): number {
    return this.spec.board.isHalted ? 0 : this.spec.maxExecutors - this.running.size;
  }

  get wantsExecutors(): boolean {
    return this.vacancies > 0;
  }

  noteHandedIn(executor: ExecutorHandle, tasks: HandedInTask[]): void {
    for (const task of tasks) {
      this.spec.handIn({ ...task, error: task.error && executor.explain(task.error) });
      if (task.error) this.cancelTasksAfter(task.partition);
    }
  }

  noteLost(executor: number, loss: ExecutorLoss, time: number): void {
    this.losses.set(executor, { ...loss, time });
  }

  noteEnded(shift: RunningShift): void {
    this.running.delete(shift);
    this.finishIfIdle();
  }

  /** Starts no more tasks. */
  dropWaiting(): void {
    this.spec.board.halt();
    this.finishIfIdle();
  }

  /** The error of the lowest partition is the one reported, so only the higher ones can stop. */
  private cancelTasksAfter(partition: number): void {
    const executors = this.spec.board.executorsAfter(partition);
    for (const { executor } of this.running) if (executor.alive && executors.has(executor.id)) executor.cancelBatch();
  }

  private finishIfIdle(): void {
    if (this.spec.board.isHalted && this.running.size === 0) this.finish(this.losses);
  }
}
