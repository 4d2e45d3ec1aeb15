import { toErrorData } from '../common/errors.ts';
import type { ByteRange } from '../memory/range-set.ts';
import type { LoopBoard } from './loop-board.ts';
import { TaskStatus, type Entry } from './loop-journal.ts';
import type { LoopState, LoopTaskContext } from './loop.ts';
import { Control, type HandedInTask } from './protocol.ts';
import type { TaskContext } from './task.ts';

/** An executor that is recalled for other work first gives the loop this long, as much as a batch of tasks gets. */
export const MIN_SHIFT_MS = 16;

/** Most waits for the last task of a stage are shorter than the time it takes to wake a thread. */
const SPINS = 20_000;

/** A sleeping executor looks at its control words this often. */
const NAP_MS = 4;

/** What a shift needs of its executor. */
export interface ShiftHost {
  executor: number;
  control: Int32Array;
  maxMilliseconds: number;
  /** On the driver's clock. `past` is a time that is known to have come. */
  now(past?: number): number;
  sleep(words: Int32Array, index: number, value: number, milliseconds: number): void;
  /** Runs one task, with its memory and any slowdown, and gives the allocations that it keeps. */
  runTask(name: string, context: LoopTaskContext, run: () => void): ByteRange[];
  createContext(partition: number): TaskContext;
}

/** One executor's stay at a loop's board, from the driver's message to its reply. */
export class Shift {
  private readonly handedIn: HandedInTask[] = [];
  private stage: { entry: Entry; name: string; state: LoopState } | undefined;

  constructor(
    private readonly board: LoopBoard,
    private readonly shared: unknown,
    private readonly host: ShiftHost,
  ) {}

  work(): HandedInTask[] {
    const { board, host } = this;
    const { control } = host;
    const start = host.now();
    let spins = SPINS;
    for (let time = start; ;) {
      const { signal } = board;
      if (board.isHalted || Atomics.load(control, Control.cancelled)) break;
      const isRecalled = Atomics.load(control, Control.recalled) === 1;
      if (time - start >= (isRecalled ? MIN_SHIFT_MS : host.maxMilliseconds)) break;
      const leftToOthers = Atomics.load(control, Control.tasksLeftToOthers);
      const partition = board.claim(leftToOthers);
      if (partition >= 0) {
        time = this.runTask(partition);
        spins = SPINS;
        if (leftToOthers > 0) board.wake();
        continue;
      }
      if (isRecalled || this.handedIn.length > 0) break;
      while (spins > 0 && board.signal === signal) spins--;
      if (spins === 0) board.waitForSignal(signal, (words, index, value) => host.sleep(words, index, value, NAP_MS));
      time = host.now();
    }
    // It may have opened a stage of one task, for which nobody was woken.
    board.wake();
    return this.handedIn;
  }

  /** Gives the time at which it ended. */
  private runTask(partition: number): number {
    const { board, host, shared } = this;
    const { journal } = board;
    const { entry, name, state } = this.currentStage();
    if (journal.statusOf(entry, partition) === TaskStatus.succeeded) {
      board.complete(entry, partition, shared);
      return host.now();
    }

    journal.noteStart(entry, partition, host.executor, host.now(entry.start));
    const context: LoopTaskContext = Object.assign(host.createContext(partition), { kept: [] });
    const run = (): void => board.storeResults(partition, board.taskOf(entry)(context, shared, state));
    let allocations: ByteRange[] = [];
    let error: HandedInTask['error'];
    try {
      allocations = host.runTask(name, context, run);
    } catch (thrown) {
      error = toErrorData(thrown);
      board.halt();
    }
    const end = host.now();
    journal.noteEnd(entry, partition, end, context.rows, context.bytesRead);

    // What a task printed, accumulated or kept would die with this thread, so it is done only when the driver has that.
    const { printout: printed, accumulatorUpdates } = context;
    const needsDriver =
      error !== undefined || printed.lines.length + accumulatorUpdates.length + allocations.length > 0;
    if (needsDriver || Atomics.load(host.control, Control.cancelled)) {
      this.handedIn.push({ partition, error, printed, accumulatorUpdates, allocations });
    } else board.complete(entry, partition, shared);
    return end;
  }

  private currentStage(): { entry: Entry; name: string; state: LoopState } {
    const { board } = this;
    const entry = board.current;
    if (this.stage?.entry.position !== entry.position) {
      this.stage = { entry, name: `${board.layout.loop} ${board.phases[entry.phase]}`, state: board.stateOf(entry) };
    }
    return this.stage;
  }
}
