import type { Allocator, Heap } from '../memory/heap.ts';
import type { Slice } from '../memory/slice.ts';
import { journalLength, LoopJournal, TaskStatus, type Entry, type IterationReport } from './loop-journal.ts';
import { findLoop, MAX_TASK_RESULTS, type Loop, type LoopState, type LoopTask, type LoopTurn } from './loop.ts';

/** All that another thread needs to find a board. */
export interface BoardLayout {
  loop: string;
  stateKeys: string[];
  words: Slice<'i32'>;
  journal: Slice<'f64'>;
  results: Slice<'f64'>;
}

/** Tickets number the tasks of all stages in turn. The two words that every task changes have cache lines of their own. */
const Word = {
  /** Goes up whenever a waiting executor should look again. */
  signal: 0,
  /** The ticket after the current stage's last. */
  open: 1,
  /** The position of the current stage in the journal. */
  current: 2,
  /** The position before which the driver has read the journal. */
  logged: 3,
  halted: 4,
  claimed: 16,
  done: 32,
  count: 48,
} as const;

const BEFORE_FIRST_STAGE = -1;
const AFTER_LAST_STAGE = -2;

/**
 * Where executors share out a loop's tasks without the driver. Each claims the next task of the current stage, and
 * whoever finishes the last opens the next stage. Nobody holds a lock, and anything unusual *halts* the board: all leave,
 * and the driver reopens it from the journal alone. So a thread may die at any instruction.
 */
export class LoopBoard {
  readonly journal: LoopJournal;
  readonly phases: string[];
  private readonly loop: Loop<unknown, LoopState, string>;
  private readonly words: Int32Array;
  private readonly results: Float64Array;

  constructor(
    private readonly heap: Heap,
    readonly layout: BoardLayout,
  ) {
    this.loop = findLoop(layout.loop);
    this.phases = Object.keys(this.loop.phases);
    this.words = heap.view(layout.words);
    this.results = heap.view(layout.results);
    this.journal = new LoopJournal(heap, layout.journal, layout.stateKeys.length);
  }

  static create(allocator: Allocator, loop: string, state: LoopState, maxTasks: number, start: number): LoopBoard {
    const board = new LoopBoard(allocator.heap, {
      loop,
      stateKeys: Object.keys(state),
      words: allocator.allocate('i32', Word.count),
      journal: allocator.allocate('f64', journalLength(maxTasks)),
      results: allocator.allocate('f64', maxTasks * MAX_TASK_RESULTS),
    });
    board.words.fill(0);
    board.journal.write(0, { phase: BEFORE_FIRST_STAGE, tasks: 0, start, state: Object.values(state), reports: [] }, 0);
    return board;
  }

  get current(): Entry {
    return this.journal.entryAt(Atomics.load(this.words, Word.current));
  }

  get hasEnded(): boolean {
    return this.current.phase === AFTER_LAST_STAGE;
  }

  get isHalted(): boolean {
    return Atomics.load(this.words, Word.halted) === 1;
  }

  get signal(): number {
    return Atomics.load(this.words, Word.signal);
  }

  stateOf(entry: Entry): LoopState {
    const state: LoopState = {};
    this.layout.stateKeys.forEach((key, index) => (state[key] = this.journal.stateOf(entry, index)));
    return state;
  }

  taskOf({ phase }: Entry): LoopTask<unknown, LoopState> {
    return this.loop.phases[this.phases[phase]];
  }

  /** Takes a task of the current stage if more than `leftToOthers` remain, and gives its number, or else -1. */
  claim(leftToOthers: number): number {
    const { words } = this;
    for (;;) {
      const ticket = Atomics.load(words, Word.claimed);
      const remaining = (Atomics.load(words, Word.open) - ticket) | 0;
      if (remaining <= leftToOthers) return -1;
      // The stage stays current until this task is done.
      if (Atomics.compareExchange(words, Word.claimed, ticket, ticket + 1) === ticket)
        return this.current.tasks - remaining;
    }
  }

  storeResults(task: number, values: readonly number[] | void): void {
    const count = values?.length ?? 0;
    if (count > MAX_TASK_RESULTS) throw new Error(`A task of ${this.loop.name} returned ${count} numbers.`);
    for (let i = 0; i < MAX_TASK_RESULTS; i++) this.results[task * MAX_TASK_RESULTS + i] = i < count ? values![i] : NaN;
  }

  /** Counts a claimed task as done, and opens the next stage if it was the last. */
  complete(entry: Entry, task: number, shared: unknown): void {
    const { words } = this;
    this.journal.setStatus(entry, task, TaskStatus.succeeded);
    const end = Atomics.load(words, Word.open);
    if (((Atomics.add(words, Word.done, 1) + 1) | 0) !== end) return;
    try {
      if (!this.advance(entry, shared)) this.halt();
    } catch {
      // The driver tries again when it reopens the board, and gets the same error.
      this.halt();
    }
  }

  /** For the driver, once everyone has left and it has read the journal. Tasks that succeeded are not run again. */
  reopen(shared: unknown): void {
    const { current, journal, words } = this;
    const unfinished = Array.from({ length: current.tasks }, (_, task) => task).filter(
      (task) => journal.statusOf(current, task) !== TaskStatus.succeeded,
    );
    for (const task of unfinished) journal.setStatus(current, task, TaskStatus.waiting);
    for (const word of [Word.claimed, Word.done, Word.open, Word.halted]) Atomics.store(words, word, 0);
    if (unfinished.length > 0) Atomics.store(words, Word.open, current.tasks);
    else if (!this.advance(current, shared)) throw new Error(`${this.loop.name} reports too much between two stages.`);
  }

  /** The executors that are in tasks of the current stage with higher numbers than this. */
  executorsAfter(partition: number): Set<number> {
    const { current, journal } = this;
    const executors = new Set<number>();
    for (let task = partition + 1; task < current.tasks; task++) {
      if (journal.statusOf(current, task) === TaskStatus.running)
        executors.add(journal.recordOf(current, task).executor);
    }
    return executors;
  }

  /** Lets the journal be overwritten up to this entry. */
  noteLogged({ position }: Entry): void {
    Atomics.store(this.words, Word.logged, position);
  }

  halt(): void {
    Atomics.store(this.words, Word.halted, 1);
    this.wake();
  }

  wake(): void {
    Atomics.add(this.words, Word.signal, 1);
    Atomics.notify(this.words, Word.signal);
  }

  /** Returns early if the signal is no longer `seen`. */
  waitForSignal(seen: number, wait: (words: Int32Array, index: number, value: number) => void): void {
    wait(this.words, Word.signal, seen);
  }

  /** Says whether the journal had room for the next stage. */
  private advance(finished: Entry, shared: unknown): boolean {
    const { words, loop } = this;
    const reports: IterationReport[] = [];
    const state = this.stateOf(finished);
    const step = loop.next(this.turnAfter(finished, reports), shared, state);
    const tasks = step?.tasks ?? 0;
    if (step && !(Number.isInteger(tasks) && tasks >= 1 && tasks * MAX_TASK_RESULTS <= this.results.length)) {
      throw new Error(`The phase ${step.phase} of ${loop.name} cannot have ${tasks} tasks.`);
    }
    const phase = step ? this.phases.indexOf(step.phase) : AFTER_LAST_STAGE;
    const start = this.journal.endTimeOf(finished);
    const header = { phase, tasks, start, state: this.layout.stateKeys.map((key) => state[key]), reports };
    if (!this.journal.write(finished.end, header, Atomics.load(words, Word.logged))) return false;
    Atomics.store(words, Word.current, finished.end);
    Atomics.add(words, Word.open, tasks);
    if (!step) this.halt();
    // This thread is about to claim a task, so a single one is not worth waking another for.
    else if (tasks > 1) this.wake();
    return true;
  }

  private turnAfter({ phase, tasks }: Entry, reports: IterationReport[]): LoopTurn<string> {
    const results = (position: number): number[] => {
      const values: number[] = [];
      for (let task = 0; task < tasks; task++) values.push(this.results[task * MAX_TASK_RESULTS + position]);
      return values;
    };
    return {
      heap: this.heap,
      finished: this.phases[phase],
      results,
      total: (position) => results(position).reduce((sum, value) => sum + value, 0),
      reportIteration: (iteration, figures) => void reports.push({ iteration, figures }),
    };
  }
}
