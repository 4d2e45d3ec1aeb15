import { formatBytes } from '../common/format.ts';
import { HEAP_START, MAX_BUDGET, type Heap } from './heap.ts';
import { RangeSet, type ByteRange } from './range-set.ts';
import { alignedSize, ALIGNMENT } from './slice.ts';

/** In bytes. What is used and not allocated is reserved, as the scratch space of running tasks. */
export interface MemoryUse {
  used: number;
  allocated: number;
}

/**
 * Blocks that nobody is reading, from the cheapest to give up. A long scan has passed those that are `spent`, and it would
 * take one to make again those that are `distilled`, such as a file's sample.
 */
export const EVICTION_ORDER = ['spent', 'unpinned', 'distilled', 'pinned'] as const;

export type Evictable = (typeof EVICTION_ORDER)[number];

export interface Evictor {
  /** Drops one block of a kind, and says whether there was any. */
  evictOne(kind: Evictable): boolean;
  /** The allocations of all the blocks that nobody is reading, once for each such block. */
  idleAllocations(): Iterable<number>;
}

/**
 * The budget counts bytes, and what is in use may be scattered so that no gap is wide enough. Higher addresses then spare
 * the blocks in the way, but pages are never given back. So addresses, in lengths of the budget, and blocks take turns.
 */
const SEARCH_FOR_ROOM: readonly { budgets: number; thenEvict: Evictable }[] = [
  { budgets: 1, thenEvict: 'spent' },
  { budgets: 2, thenEvict: 'unpinned' },
  { budgets: Infinity, thenEvict: 'distilled' },
  { budgets: Infinity, thenEvict: 'pinned' },
];

/** Memory is plentiful while less of the budget than this is in use. */
const PLENTIFUL_SHARE = 1 / 2;

/** What an advance leaves unused is a gap between blocks, too narrow for the next. Beyond this much in use, they would add up. */
const MAX_PLENTIFUL_BYTES = 256 * 2 ** 20;

const MAX_ADVANCE_SHARE = 1 / 64;

/**
 * The driver's record of who has which bytes of the heap. A range is free, reserved for an executor, or an allocation
 * that is reference-counted. No other thread has this state, so a dying worker holds no lock.
 */
export class MemoryManager {
  /** The peak of each since this was last set. */
  peak: MemoryUse = { used: 0, allocated: 0 };
  /** How often it has refused bytes that the budget had room for, since no gap among all addresses was wide enough. */
  gapRefusals = 0;
  private allocatedBytes = 0;
  private readonly free = new RangeSet();
  private readonly reservations = new Map<number, RangeSet>();
  private readonly allocations = new Map<number, { bytes: number; holders: number }>();

  constructor(
    readonly heap: Heap,
    private wantedBudget: number,
    private readonly evictor: Evictor,
  ) {
    this.free.add({ offset: HEAP_START, bytes: MAX_BUDGET });
  }

  /** As it was set, or less if the device gave less address space. */
  get budget(): number {
    return Math.min(this.wantedBudget - (this.wantedBudget % ALIGNMENT), this.heap.maxBudget);
  }

  set budget(bytes: number) {
    this.wantedBudget = bytes;
  }

  get usedBytes(): number {
    return MAX_BUDGET - this.free.bytes;
  }

  /** What would still be in use if every block that can be evicted were. */
  get heldBytes(): number {
    const releases = new Map<number, number>();
    let held = this.usedBytes;
    for (const offset of this.evictor.idleAllocations()) {
      const { bytes, holders } = this.allocationAt(offset);
      const released = (releases.get(offset) ?? 0) + 1;
      releases.set(offset, released);
      if (released === holders) held -= bytes;
    }
    return held;
  }

  get use(): MemoryUse {
    return { used: this.usedBytes, allocated: this.allocatedBytes };
  }

  /** Reserves a range from which an executor allocates for its tasks. */
  reserve(executor: number, needed: number, wanted: number): ByteRange | undefined {
    const range = this.take(needed, wanted);
    if (range) this.reservationOf(executor).add(range);
    return range;
  }

  /** As `reserve`, for work that may not need it. So nothing is evicted, and it gives less or none unless there is plenty. */
  reserveIfPlentiful(executor: number, bytes: number): ByteRange | undefined {
    const wanted = alignedSize(Math.floor(Math.min(bytes, MAX_ADVANCE_SHARE * this.budget)));
    if (this.usedBytes + wanted > Math.min(PLENTIFUL_SHARE * this.budget, MAX_PLENTIFUL_BYTES)) return undefined;
    const range = this.takeWithin(this.budget, wanted, wanted);
    if (range) this.reservationOf(executor).add(range);
    return range;
  }

  unreserve(executor: number, range: ByteRange): void {
    this.reservationOf(executor).remove(range);
    this.free.add(range);
  }

  /** Call only when the executor's thread is really gone: a terminated worker may go on writing for seconds. */
  releaseReservation(executor: number): void {
    for (const range of this.reservationOf(executor).takeAll()) this.free.add(range);
    this.reservations.delete(executor);
  }

  /** Turns part of an executor's reservation into an allocation, with the caller as its one holder. */
  commit(executor: number, range: ByteRange): void {
    this.reservationOf(executor).remove(range);
    this.addAllocation(range);
  }

  /** Makes an allocation with the caller as its one holder, and gives its offset. */
  allocate(bytes: number): number | undefined {
    const range = this.take(bytes, bytes);
    if (range) this.addAllocation({ offset: range.offset, bytes });
    return range?.offset;
  }

  retain(offset: number): void {
    this.allocationAt(offset).holders++;
  }

  release(offset: number): void {
    const allocation = this.allocationAt(offset);
    if (--allocation.holders > 0) return;
    this.allocations.delete(offset);
    this.allocatedBytes -= allocation.bytes;
    this.free.add({ offset, bytes: allocation.bytes });
  }

  private addAllocation({ offset, bytes }: ByteRange): void {
    this.allocations.set(offset, { bytes, holders: 1 });
    this.peak.allocated = Math.max(this.peak.allocated, (this.allocatedBytes += bytes));
  }

  private take(needed: number, wanted: number): ByteRange | undefined {
    if (needed > this.budget) return undefined;
    let held: number | undefined;
    for (let step = 0; step < SEARCH_FOR_ROOM.length;) {
      const { budgets, thenEvict } = SEARCH_FOR_ROOM[step];
      const range = this.takeWithin(Math.min(budgets * this.budget, this.heap.maxBudget), needed, wanted);
      if (range) return range;
      // The costly blocks are not given up for a request that would be refused anyway.
      if (thenEvict === 'distilled' && (held ??= this.heldBytes) + needed > this.budget) return undefined;
      step = this.evictor.evictOne(thenEvict) ? 0 : step + 1;
    }
    if (this.usedBytes + needed <= this.budget) this.gapRefusals++;
    return undefined;
  }

  private takeWithin(addresses: number, needed: number, wanted: number): ByteRange | undefined {
    const room = this.budget - this.usedBytes;
    if (needed > room) return undefined;
    const range = this.free.take(needed, Math.min(wanted, room), HEAP_START + addresses);
    if (!range || !this.backWithPages(range)) return undefined;
    this.peak.used = Math.max(this.peak.used, this.usedBytes);
    return range;
  }

  /** A device may refuse pages that the budget allows. */
  private backWithPages(range: ByteRange): boolean {
    try {
      this.heap.growTo(range.offset + range.bytes);
      return true;
    } catch {
      this.free.add(range);
      return false;
    }
  }

  private allocationAt(offset: number): { bytes: number; holders: number } {
    const allocation = this.allocations.get(offset);
    if (!allocation) throw new Error(`A slice refers to the allocation at ${offset}, which was freed.`);
    return allocation;
  }

  private reservationOf(executor: number): RangeSet {
    let reservation = this.reservations.get(executor);
    if (!reservation) this.reservations.set(executor, (reservation = new RangeSet()));
    return reservation;
  }
}

/** Says why a step cannot have its memory, and what the user can do. */
export function outOfMemoryMessage(
  step: string,
  neededBytes: number,
  { heldBytes, budget, heap }: MemoryManager,
): string {
  const raise = budget < heap.maxBudget ? `, or raise the budget with spark.configure({ memory: '4g' })` : '';
  return (
    `"${step}" needs another ${formatBytes(neededBytes)}, but running work already holds ${formatBytes(heldBytes)} ` +
    `of the memory budget of ${formatBytes(budget)}. Work on less data (filter it, select fewer columns or take a ` +
    `sample)${raise}.`
  );
}
