import { KindlingError } from '../common/errors.ts';
import { formatBytes } from '../common/format.ts';
import { ARRAY_TYPES, type ElementType, type Slice, type SliceArrays } from './slice.ts';

const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;

/** The first page is never granted: kernels keep their constants there, and no slice has the address 0. */
export const HEAP_START = PAGE_BYTES;

/** A device that refuses even 16 MiB cannot run anything. */
const MIN_PAGES = 256;

/** All but the first page and a last one, so that no end address wraps to 0. */
function budgetOf(pages: number): number {
  return (pages - 2) * PAGE_BYTES;
}

/** What 32-bit WebAssembly can address. */
export const MAX_BUDGET = budgetOf(MAX_PAGES);

export interface SharedMemory {
  wasm: WebAssembly.Memory;
  /** The most that it can grow to hold, in bytes. */
  maxBudget: number;
}

/**
 * The one memory that holds every partition. It is made once and reused, because Chromium does not free dropped shared
 * buffers in useful time. A page that is not isolated can make it too; it only cannot post it to another thread.
 * All its addresses are reserved at once, which an iPad may refuse, so it asks for half as many until it gets them.
 */
export function createSharedMemory(): SharedMemory {
  for (let maximum = MAX_PAGES; ; maximum /= 2) {
    try {
      return { wasm: new WebAssembly.Memory({ initial: 1, maximum, shared: true }), maxBudget: budgetOf(maximum) };
    } catch (error) {
      if (maximum > MIN_PAGES) continue;
      throw new OutOfMemoryError(
        `This device refused even ${formatBytes(maximum * PAGE_BYTES)} of memory (${(error as Error).message}). ` +
          'Close other tabs and apps, and try again.',
      );
    }
  }
}

/** One thread's typed views of the shared memory. */
export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly maxBudget: number;
  private buffer: ArrayBuffer;

  constructor({ wasm, maxBudget }: SharedMemory) {
    this.memory = wasm;
    this.maxBudget = maxBudget;
    this.buffer = wasm.buffer;
  }

  /** Views stay valid when the memory grows, since a shared buffer is never detached. */
  view<T extends ElementType>({ $slice, offset, length }: Slice<T>): SliceArrays[T] {
    const ArrayType = ARRAY_TYPES[$slice];
    if (offset + length * ArrayType.BYTES_PER_ELEMENT > this.buffer.byteLength) this.refresh();
    return new ArrayType(this.buffer, offset, length) as SliceArrays[T];
  }

  /** Sets a slice to zero. */
  clear(slice: Slice): void {
    const { byteOffset, byteLength } = this.view(slice);
    // Filling shared memory goes element by element, so the widest element that fits is the fastest.
    const wide = byteOffset % 8 === 0 ? Math.floor(byteLength / 8) : 0;
    if (wide > 0) new Float64Array(this.buffer, byteOffset, wide).fill(0);
    new Uint8Array(this.buffer, byteOffset + wide * 8, byteLength - wide * 8).fill(0);
  }

  /** Makes the addresses below `end` exist. Only the driver grows the memory. */
  growTo(end: number): void {
    if (end <= this.buffer.byteLength) return;
    this.refresh();
    this.memory.grow(Math.max(0, Math.ceil((end - this.buffer.byteLength) / PAGE_BYTES)));
    this.buffer = this.memory.buffer;
  }

  private refresh(): void {
    // Another thread's growth may not show in `memory.buffer` until this thread grows too.
    this.memory.grow(0);
    this.buffer = this.memory.buffer;
  }
}

/** Hands out shared memory, which lives only as long as a returned value refers to it. */
export interface Allocator {
  readonly heap: Heap;
  /** The contents are whatever the last user left there. */
  allocate<T extends ElementType>(type: T, length: number): Slice<T>;
  /** Gives back, early, what this allocator handed out and `value` refers to. */
  free(value: unknown): void;
}

/** A new slice that holds `values`, converted to its type. */
export function allocateCopy<T extends Exclude<ElementType, 'i64'>>(
  allocator: Allocator,
  type: T,
  values: ArrayLike<number>,
): Slice<T> {
  const slice = allocator.allocate(type, values.length);
  allocator.heap.view(slice).set(values);
  return slice;
}

export class OutOfMemoryError extends KindlingError {
  override name = 'OutOfMemoryError';
}
