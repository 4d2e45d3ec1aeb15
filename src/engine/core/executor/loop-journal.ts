import type { Heap } from '../memory/heap.ts';
import type { Slice } from '../memory/slice.ts';

export interface IterationReport {
  iteration: number;
  figures: Record<string, number>;
}

/** What was decided between two of a loop's stages. */
export interface StageHeader {
  /** The position of its phase among the loop's. Negative in the entries before the first stage and after the last. */
  phase: number;
  tasks: number;
  /** When the stage before it ended. */
  start: number;
  state: number[];
  reports: IterationReport[];
}

/** One stage in the journal: its header, then a record for each task. */
export interface Entry {
  position: number;
  phase: number;
  tasks: number;
  start: number;
  records: number;
  end: number;
}

export const TaskStatus = { waiting: 0, running: 1, succeeded: 2 } as const;

export interface TaskRecord {
  executor: number;
  start: number;
  end: number;
  rows: number;
  bytesRead: number | undefined;
}

const Header = { phase: 0, tasks: 1, start: 2, length: 3, state: 4 } as const;
/** The first number holds two words: the status and the executor. */
const Field = { words: 0, start: 1, end: 2, rows: 3, bytesRead: 4, count: 5 } as const;

/** Holds what 16 executors do between two of the driver's looks. */
const MIN_JOURNAL_LENGTH = 2 ** 15;
const MIN_STAGES_HELD = 4;

export function journalLength(maxTasks: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(MIN_JOURNAL_LENGTH, MIN_STAGES_HELD * maxTasks * Field.count)));
}

/**
 * A ring in shared memory where executors write down a loop's stages and tasks, for the driver to log. Positions count
 * on in 32 bits and may wrap, so only their differences mean anything.
 */
export class LoopJournal {
  private readonly numbers: Float64Array;
  private readonly words: Int32Array;
  private readonly mask: number;

  constructor(
    heap: Heap,
    slice: Slice<'f64'>,
    private readonly stateLength: number,
  ) {
    this.numbers = heap.view(slice);
    this.words = heap.view({ ...slice, $slice: 'i32', length: 2 * slice.length });
    this.mask = slice.length - 1;
  }

  /** Writes an entry with all its tasks waiting, unless that would overwrite anything from `keptFrom` on. */
  write(position: number, { phase, tasks, start, state, reports }: StageHeader, keptFrom: number): boolean {
    const header = [phase, tasks, start, 0, ...state];
    for (const { iteration, figures } of reports) {
      header.push(iteration, Object.keys(figures).length);
      for (const [name, value] of Object.entries(figures)) {
        header.push(value, name.length);
        for (let i = 0; i < name.length; i++) header.push(name.charCodeAt(i));
      }
    }
    header[Header.length] = header.length;
    if (((position - keptFrom) | 0) + header.length + tasks * Field.count > this.numbers.length) return false;
    for (let i = 0; i < header.length; i++) this.set(position + i, header[i]);
    for (let task = 0; task < tasks; task++) this.set(position + header.length + task * Field.count + Field.words, 0);
    return true;
  }

  entryAt(position: number): Entry {
    const tasks = this.get(position + Header.tasks);
    const records = (position + this.get(position + Header.length)) | 0;
    const end = (records + tasks * Field.count) | 0;
    const [phase, start] = [this.get(position + Header.phase), this.get(position + Header.start)];
    return { position, phase, tasks, start, records, end };
  }

  /** When the last of its tasks ended, once all have. */
  endTimeOf({ tasks, start, records }: Entry): number {
    let time = start;
    for (let task = 0; task < tasks; task++) time = Math.max(time, this.get(records + task * Field.count + Field.end));
    return time;
  }

  stateOf({ position }: Entry, index: number): number {
    return this.get(position + Header.state + index);
  }

  reportsOf({ position, records }: Entry): IterationReport[] {
    const reports: IterationReport[] = [];
    let next = position + Header.state + this.stateLength;
    const read = (): number => this.get(next++);
    while ((next | 0) !== records) {
      const report: IterationReport = { iteration: read(), figures: {} };
      for (let left = read(); left > 0; left--) {
        const value = read();
        report.figures[String.fromCharCode(...Array.from({ length: read() }, read))] = value;
      }
      reports.push(report);
    }
    return reports;
  }

  statusOf(entry: Entry, task: number): number {
    return Atomics.load(this.words, this.statusWord(entry, task));
  }

  /** Whoever sees the new status also sees what was written before it. */
  setStatus(entry: Entry, task: number, status: number): void {
    Atomics.store(this.words, this.statusWord(entry, task), status);
  }

  noteStart(entry: Entry, task: number, executor: number, time: number): void {
    this.words[this.statusWord(entry, task) + 1] = executor;
    this.set(entry.records + task * Field.count + Field.start, time);
    this.setStatus(entry, task, TaskStatus.running);
  }

  noteEnd(entry: Entry, task: number, time: number, rows: number, bytesRead: number | undefined): void {
    const record = entry.records + task * Field.count;
    this.set(record + Field.end, time);
    this.set(record + Field.rows, rows);
    this.set(record + Field.bytesRead, bytesRead ?? -1);
  }

  /** Only its executor and start are valid until the task has ended. */
  recordOf(entry: Entry, task: number): TaskRecord {
    const record = entry.records + task * Field.count;
    const bytesRead = this.get(record + Field.bytesRead);
    return {
      executor: this.words[this.statusWord(entry, task) + 1],
      start: this.get(record + Field.start),
      end: this.get(record + Field.end),
      rows: this.get(record + Field.rows),
      bytesRead: bytesRead < 0 ? undefined : bytesRead,
    };
  }

  private statusWord({ records }: Entry, task: number): number {
    return 2 * ((records + task * Field.count + Field.words) & this.mask);
  }

  private get(position: number): number {
    return this.numbers[position & this.mask];
  }

  private set(position: number, value: number): void {
    this.numbers[position & this.mask] = value;
  }
}
