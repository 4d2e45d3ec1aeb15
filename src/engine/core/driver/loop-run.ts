import { fromErrorData, type ErrorData } from '../common/errors.ts';
import { statusOfError } from '../events/events.ts';
import type { LoopBoard } from '../executor/loop-board.ts';
import { TaskStatus } from '../executor/loop-journal.ts';
import type { LoopState } from '../executor/loop.ts';
import type { HandedInTask } from '../executor/protocol.ts';
import type { LoopLosses } from '../scheduler/loop-manager.ts';
import { SharedInput } from '../scheduler/shared-input.ts';
import { blocksIn } from './dataset.ts';
import type { LoopLog } from './loop-log.ts';
import { isOutOfMemory } from './refusal.ts';
import type { Scope } from './scope.ts';
import { TaskLosses } from './task-losses.ts';

export interface LoopInput {
  shared: unknown;
  maxTasks: number;
  /** As in `StageRun`. */
  keptAs: string | undefined;
  /** Makes an allocation that a task has kept the procedure's. */
  retain: (allocation: number) => void;
}

/** The driver's part in a loop that executors run: it holds the inputs, and acts whenever the board is halted. */
export class LoopRun {
  private maxExecutors: number;
  private readonly errors = new Map<number, ErrorData>();
  private readonly taskLosses = new TaskLosses();

  constructor(
    private readonly scope: Scope,
    private readonly board: LoopBoard,
    private readonly log: LoopLog,
    private readonly input: LoopInput,
  ) {
    this.maxExecutors = input.maxTasks;
  }

  /** It settles only when no executor can still be writing. */
  async runToEnd(): Promise<LoopState> {
    const { board, log } = this;
    try {
      while (!board.hasEnded) await this.runUntilLoss();
      return board.stateOf(board.current);
    } catch (error) {
      log.end(statusOfError(error));
      throw error;
    }
  }

  /** Inputs may go with an executor, so each loss has them looked at again. */
  private async runUntilLoss(): Promise<void> {
    const { board, log, scope } = this;
    const { job } = scope;
    const locks = await scope.lockForReading(blocksIn(this.input.shared));
    try {
      const shared = locks.resolve(this.input.shared);
      const input = new SharedInput(shared);
      let losses: LoopLosses = new Map();
      while (!board.hasEnded && losses.size === 0) {
        job.throwIfStopped();
        board.reopen(shared);
        log.catchUp();
        if (board.hasEnded) return;
        losses = await job.driver.scheduler.runLoop({
          job,
          board,
          input,
          maxExecutors: this.maxExecutors,
          stageName: () => log.stage.name,
          catchUp: () => log.catchUp(),
          handIn: (task) => this.takeIn(task, shared),
        });
        this.checkOutcome(losses);
      }
    } finally {
      locks.release();
    }
  }

  private takeIn({ partition, error, printed, accumulatorUpdates, allocations }: HandedInTask, shared: unknown): void {
    const { board, log } = this;
    const { job } = this.scope;
    if (printed.lines.length > 0) job.printout.add(log.id!, partition, printed);
    if (error) return void this.errors.set(partition, error);
    job.addAccumulatorUpdates(accumulatorUpdates, this.input.keptAs);
    for (const { offset } of allocations) this.input.retain(offset);
    board.complete(log.entry, partition, shared);
    board.wake();
  }

  /** Everyone has left, so a task that is still marked as running has thrown or was lost. */
  private checkOutcome(losses: LoopLosses): void {
    const { board, log, errors } = this;
    const { job } = this.scope;
    const failures: (Error | undefined)[] = [];
    for (let partition = 0; partition < log.entry.tasks; partition++) {
      if (board.journal.statusOf(log.entry, partition) !== TaskStatus.running) continue;
      const error = errors.get(partition);
      const loss = losses.get(board.journal.recordOf(log.entry, partition).executor)!;
      log.noteUnsuccessful(partition, error ? statusOfError(error) : 'lost', error ? undefined : loss.time);
      const stage = { id: log.id!, name: log.stage.name, isRepeatable: log.stage.repeatable !== false };
      failures.push(error ? fromErrorData(error) : this.taskLosses.note(stage, partition, loss));
    }
    errors.clear();
    job.throwIfStopped();

    // If the lowest of them is to run again it might throw, and its error would be the one to report.
    const [first] = failures;
    const isRepeatable = failures.length > 0 && log.stage.repeatable !== false;
    const hadCompany = Math.min(this.maxExecutors, job.driver.scheduler.aliveExecutors().length) > 1;
    if (isOutOfMemory(first) && hadCompany && isRepeatable) this.maxExecutors = 1;
    else if (first) throw first;
  }
}
