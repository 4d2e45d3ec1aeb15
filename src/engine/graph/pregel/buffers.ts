// Encoded values have sizes that nobody knows beforehand, so the task that outgrows a buffer replaces it. A table in the
// shared memory tells the other tasks, and the driver, where each buffer is now.
import type { Procedure } from '../../core/driver/job.ts';
import type { LoopTaskContext } from '../../core/executor/loop.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';

/**
 * An `arena` has a range's vertex values, and a `stream` a sending task's messages, where they are not numbers. A `log`
 * has a sparse superstep's messages. `notes` are what a task of the last stage has to tell the driver.
 */
type Kind = 'arena' | 'stream' | 'log' | 'notes';

/** For each buffer: its address, its capacity and the bytes in use. */
export type BufferTable = Record<Kind, Slice<'u32'>>;

const ENTRY_WORDS = 3;

/** A buffer is given room to spare, so that it is replaced only a logarithmic number of times. */
const GROWTH = 1.5;
const MIN_CAPACITY = 16 * 1024;

/** There are `count` buffers of each kind. */
export async function allocateBufferTable(procedure: Procedure, count: number): Promise<BufferTable> {
  const entries = (): Promise<Slice<'u32'>> => procedure.zeros('u32', ENTRY_WORDS * count);
  return { arena: await entries(), stream: await entries(), log: await entries(), notes: await entries() };
}

function entryOf(heap: Heap, table: Slice<'u32'>, index: number): Uint32Array {
  return heap.view(subslice(table, ENTRY_WORDS * index, ENTRY_WORDS * (index + 1)));
}

function sliceOf([offset, , length]: Uint32Array): Slice<'u8'> | undefined {
  return offset > 0 ? { $slice: 'u8', offset, length, allocation: offset } : undefined;
}

/** One task's use of the buffers. */
export class Buffers {
  /** By address. */
  private readonly allocated = new Map<number, Slice<'u8'>>();

  constructor(
    private readonly task: TaskContext,
    private readonly table: BufferTable,
  ) {}

  read(kind: Kind, index: number): Uint8Array | undefined {
    const slice = sliceOf(entryOf(this.task.heap, this.table[kind], index));
    return slice && this.task.heap.view(slice);
  }

  write(kind: Kind, index: number, bytes: Uint8Array): void {
    this.resize(kind, index, bytes.length).set(bytes);
  }

  /** The buffer's contents are lost. */
  resize(kind: Kind, index: number, length: number): Uint8Array {
    const { task, allocated } = this;
    const entry = entryOf(task.heap, this.table[kind], index);
    if (length > entry[1]) {
      task.free(allocated.get(entry[0]));
      allocated.delete(entry[0]);
      const slice = task.allocate('u8', Math.max(MIN_CAPACITY, Math.ceil(GROWTH * length)));
      allocated.set(slice.offset, slice);
      entry.set([slice.offset, slice.length]);
    }
    entry[2] = length;
    return this.read(kind, index)!;
  }

  /** Hands the new buffers to the procedure as the task ends, and returns whether there were any. */
  keepNew(task: LoopTaskContext): boolean {
    task.kept.push(...this.allocated.values());
    return this.allocated.size > 0;
  }
}

/** The driver's side, which frees what tasks have replaced. */
export class BufferOwner {
  private owned: Slice<'u8'>[] = [];

  constructor(
    private readonly procedure: Procedure,
    private readonly table: BufferTable,
  ) {}

  list(kind: Kind): (Slice<'u8'> | undefined)[] {
    const table = this.table[kind];
    return Array.from({ length: table.length / ENTRY_WORDS }, (_, i) =>
      sliceOf(entryOf(this.procedure.heap, table, i)),
    );
  }

  freeReplaced(): void {
    const kinds = Object.keys(this.table) as Kind[];
    const current = kinds.flatMap((kind) => this.list(kind)).filter((slice) => slice !== undefined);
    const addresses = new Set(current.map(({ offset }) => offset));
    this.procedure.free(this.owned.filter(({ offset }) => !addresses.has(offset)));
    this.owned = current;
  }

  /** Frees all the buffers of these kinds. */
  clear(...kinds: Kind[]): void {
    this.freeReplaced();
    for (const kind of kinds) this.procedure.heap.clear(this.table[kind]);
    this.freeReplaced();
  }

  /** The buffer must not exist yet. */
  allocate(kind: Kind, index: number, length: number): void {
    const slice = this.procedure.allocate('u8', length);
    entryOf(this.procedure.heap, this.table[kind], index).set([slice.offset, length, length]);
    this.owned.push(slice);
  }
}
