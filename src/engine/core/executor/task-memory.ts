import { OutOfMemoryError, type Allocator, type Heap } from '../memory/heap.ts';
import { RangeSet, type ByteRange } from '../memory/range-set.ts';
import { alignedSize, byteLength, slicesIn, type ElementType, type Slice } from '../memory/slice.ts';

/** Kept between batches, so that small tasks never wait for the driver. */
const STANDING_LOAN_BYTES = 256 * 1024;

/** A task that has allocated much will allocate more, so it borrows ahead, up to this. */
const MAX_BYTES_AHEAD = 16 * 1024 * 1024;

/** Carves one executor's allocations out of what the driver has lent it. */
export class TaskMemory implements Allocator {
  private readonly spare = new RangeSet();
  private readonly live = new Map<number, number>();
  private allocatedBytes = 0;

  constructor(
    readonly heap: Heap,
    private readonly borrow: (needed: number, wanted: number) => ByteRange | undefined,
  ) {}

  allocate<T extends ElementType>(type: T, length: number): Slice<T> {
    if (!Number.isInteger(length) || length < 0) throw new RangeError(`Cannot allocate ${length} elements.`);
    const bytes = alignedSize(byteLength({ $slice: type, length }));
    const { offset } = this.spare.take(bytes) ?? this.takeFromNewLoan(bytes);
    this.live.set(offset, bytes);
    this.allocatedBytes += bytes;
    return { $slice: type, offset, length, allocation: offset };
  }

  free(value: unknown): void {
    for (const { allocation } of slicesIn(value)) {
      this.spare.add({ offset: allocation, bytes: this.live.get(allocation) ?? 0 });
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
      this.spare.add({ offset: offset + bytes, bytes: allocated - bytes });
    }
    this.live.clear();
    this.allocatedBytes = 0;
    return kept;
  }

  /** Ends a batch: gives up all but the standing loan. */
  takeSurplus(): ByteRange[] {
    if (this.spare.bytes <= STANDING_LOAN_BYTES) return [];
    const standing = this.spare.take(STANDING_LOAN_BYTES);
    const surplus = this.spare.takeAll();
    if (standing) this.spare.add(standing);
    return surplus;
  }

  private takeFromNewLoan(bytes: number): ByteRange {
    const loan = this.borrow(bytes, bytes + STANDING_LOAN_BYTES + Math.min(this.allocatedBytes, MAX_BYTES_AHEAD));
    // The driver, which knows the budget, words the message.
    if (!loan) throw new OutOfMemoryError(`${bytes} bytes were refused.`);
    this.spare.add(loan);
    return this.spare.take(bytes)!;
  }
}
