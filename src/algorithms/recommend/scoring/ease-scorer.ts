import type { Allocator, Heap } from '../../../engine/core/memory/heap.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { FLOAT_BYTES, kernelsOf } from '../kernels.ts';
import type { Row, RowReader } from '../ratings/ratings.ts';
import type { UserRatings, Scorer } from './scorer.ts';
import type { EaseWeights } from './weights.ts';

/** EASE keeps nothing for each user, so a new user is scored just as a known one is. */
export class EaseScorer implements Scorer {
  private readonly heap: Heap;
  private readonly side: number;
  private readonly matrix: Float32Array;
  private readonly itemOfSlot: Int32Array;
  private readonly slotOfItem: Int32Array;
  private readonly tieBreaks: Float32Array;
  private readonly ratedSlots: Slice<'i32'>;
  private readonly sums: Slice<'f32'>;
  private readonly isListed: Uint8Array;

  constructor(
    allocator: Allocator,
    private readonly weights: EaseWeights,
    private readonly byUser: RowReader,
  ) {
    const heap = (this.heap = allocator.heap);
    this.side = Math.sqrt(weights.weights.length);
    this.matrix = heap.view(weights.weights);
    this.itemOfSlot = heap.view(weights.itemOfSlot);
    this.slotOfItem = heap.view(weights.slotOfItem);
    this.tieBreaks = heap.view(weights.tieBreaks);
    this.ratedSlots = allocator.allocate('i32', this.side);
    this.sums = allocator.allocate('f32', this.side);
    this.isListed = new Uint8Array(this.side);
  }

  score(subjects: readonly UserRatings[], scores: Slice<'f32'>): void {
    const { heap, itemOfSlot, tieBreaks } = this;
    const sums = heap.view(this.sums);
    subjects.forEach(({ rated }, i) => {
      const count = this.listSlots(rated).length;
      heap.clear(this.sums);
      kernelsOf(heap).addRows(
        this.sums.offset,
        this.weights.weights.offset,
        this.ratedSlots.offset,
        count,
        this.side * FLOAT_BYTES,
      );
      const row = subslice(scores, i * tieBreaks.length, (i + 1) * tieBreaks.length);
      const itemScores = heap.view(row);
      itemScores.set(tieBreaks);
      for (let slot = 0; slot < itemOfSlot.length; slot++) itemScores[itemOfSlot[slot]] += sums[slot];
    });
  }

  scoreOne(user: number, item: number): number {
    const slots = this.listSlots(this.byUser.get(user));
    return slots.reduce((score, slot) => score + this.weightOf(slot, this.slotOfItem[item]), this.tieBreaks[item]);
  }

  /** What having `item` adds to each item's score. */
  similarities(item: number, scores: Slice<'f32'>): boolean {
    const from = this.slotOfItem[item];
    if (from < 0) return false;
    const similarities = this.heap.view(scores).fill(-Infinity);
    this.itemOfSlot.forEach((other, slot) => (similarities[other] = this.weightOf(from, slot)));
    return true;
  }

  contributions({ rated }: UserRatings, item: number): number[] {
    const counted = new Set<number>();
    return Array.from(this.heap.view(rated.others), (other) => {
      if (counted.has(other)) return 0;
      counted.add(other);
      return this.weightOf(this.slotOfItem[other], this.slotOfItem[item]);
    });
  }

  private weightOf(from: number, to: number): number {
    return from < 0 || to < 0 ? 0 : this.matrix[from * this.side + to];
  }

  /** The slots of the rated items, once each. The next call overwrites the result. */
  private listSlots(rated: Row): Int32Array {
    const { isListed, slotOfItem } = this;
    const slots = this.heap.view(this.ratedSlots);
    let count = 0;
    for (const item of this.heap.view(rated.others)) {
      const slot = slotOfItem[item];
      if (slot < 0 || isListed[slot]) continue;
      isListed[slot] = 1;
      slots[count++] = slot;
    }
    for (let i = 0; i < count; i++) isListed[slots[i]] = 0;
    return slots.subarray(0, count);
  }
}
