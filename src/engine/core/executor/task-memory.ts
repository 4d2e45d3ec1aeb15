import { OutOfMemoryError, type Allocator, type Heap } from '../memory/heap.ts';
import { RangeSet, type ByteRange } from '../memory/range-set.ts';
import { alignedSize, byteLength, slicesIn, type ElementType, type Slice } from '../memory/slice.ts';
import type { MemoryAccount } from './protocol.ts';

/** Kept between batches, so that small tasks never wait for the driver. */
export const MIN_RESERVATION_BYTES = 256 * 1024;

/** It is kept only at addresses below this, since an idle executor's would divide the room for a large array. */
const KEPT_RESERVATIONS_END = 256 * 1024 * 1024;

/** A task that has allocated much will allocate more, so it reserves ahead, up to this. */
const MAX_BYTES_AHEAD = 16 * 1024 * 1024;

/** One executor's allocator, over the ranges that the driver has reserved for it. */
export class TaskMemory implements Allocator {
  private readonly spare = new RangeSet();
  private readonly live = new Map<number, number>();
  private allocatedBytes = 0;
  /** What the last task of each kind allocated. The next is likely to need as much, and asks for it at once. */
  private readonly usualBytes = new Map<string, number>();
  private task = '';
  /** Of this batch or shift: what is allocated now, with what its tasks have kept, and the most that was. */
  private bytesInUse = 0;
  private peakBytes = 0;

  constructor(
    readonly heap: Heap,
    private readonly reserve: (needed: number, wanted: number, returned: ByteRange[]) => ByteRange | undefined,
  ) {}

  /** Starts a batch or a shift. */
  startOrder(advance: ByteRange | undefined): void {
    if (advance) this.spare.add(advance);
    this.bytesInUse = this.peakBytes = 0;
  }

  startTask(name: string): void {
    this.task = name;
  }

  allocate<T extends ElementType>(type: T, length: number): Slice<T> {
    if (!Number.isInteger(length) || length < 0) throw new RangeError(`Cannot allocate ${length} elements.`);
    const bytes = alignedSize(byteLength({ $slice: type, length }));
    const { offset } = this.spare.take(bytes) ?? this.reserveAndTake(bytes);
    this.live.set(offset, bytes);
    this.allocatedBytes += bytes;
    this.peakBytes = Math.max(this.peakBytes, (this.bytesInUse += bytes));
    return { $slice: type, offset, length, allocation: offset };
  }

  free(value: unknown): void {
    for (const { allocation } of slicesIn(value)) {
      this.release({ offset: allocation, bytes: this.live.get(allocation) ?? 0 });
      this.live.delete(allocation);
    }
  }

  /** Ends a task: keeps as much of each allocation as `output` reaches, and frees the rest. */
  finishTask(output: unknown): ByteRange[] {
    const reached = new Map<number, number>();
    for (const slice of this.live.size > 0 ? slicesIn(output) : []) {
      const bytes = alignedSize(slice.offset + byteLength(slice) - slice.allocation);
      reached.set(slice.allocation, Math.max(bytes, reached.get(slice.allocation) ?? 0));
    }
    const kept: ByteRange[] = [];
    for (const [offset, allocated] of this.live) {
      const bytes = Math.min(allocated, reached.get(offset) ?? 0);
      if (bytes > 0) kept.push({ offset, bytes });
      this.release({ offset: offset + bytes, bytes: allocated - bytes });
    }
    this.live.clear();
    this.usualBytes.set(this.task, this.allocatedBytes);
    this.allocatedBytes = 0;
    return kept;
  }

  /** Ends a batch or a shift, and returns all but the minimum reservation. */
  finishOrder(): MemoryAccount {
    return { returned: this.takeSurplus(), peakBytes: this.peakBytes };
  }

  private release(range: ByteRange): void {
    this.spare.add(range);
    this.bytesInUse -= range.bytes;
  }

  private takeSurplus(): ByteRange[] {
    if (this.spare.bytes <= MIN_RESERVATION_BYTES && this.spare.end <= KEPT_RESERVATIONS_END) return [];
    const minimum = this.spare.take(MIN_RESERVATION_BYTES, MIN_RESERVATION_BYTES, KEPT_RESERVATIONS_END);
    const surplus = this.spare.takeAll();
    if (minimum) this.spare.add(minimum);
    return surplus;
  }

  private reserveAndTake(bytes: number): ByteRange {
    const ahead = Math.max(this.allocatedBytes, (this.usualBytes.get(this.task) ?? 0) - this.allocatedBytes - bytes);
    const wanted = bytes + MIN_RESERVATION_BYTES + Math.min(ahead, MAX_BYTES_AHEAD);
    // What earlier tasks of this batch or shift have freed may be too narrow to use, yet enough to fill the budget.
    const range = this.reserve(bytes, wanted, []) ?? this.reserve(bytes, wanted, this.spare.takeAll());
    // The driver, which knows the budget, replaces this message.
    if (!range) throw new OutOfMemoryError(`${bytes} bytes were refused.`);
    this.spare.add(range);
    return this.spare.take(bytes)!;
  }
}
