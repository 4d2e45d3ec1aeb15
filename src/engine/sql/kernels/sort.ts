import { subslice, type Slice } from '../../core/memory/slice.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Attribute } from '../bound.ts';
import type { SortKey } from '../syntax/ast.ts';
import type { TypedColumn } from '../vectors/group.ts';
import type { Rows } from '../vectors/rows.ts';
import { sortWords, type SortWords } from '../vectors/sort-words.ts';
import { RowOrder } from '../vectors/sorting/row-order.ts';
import { sequentialInts, gatherInts, newInts, withScratch, type Workspace } from '../vectors/workspace.ts';

export type Keys = readonly SortKey<Attribute>[];

/** Top-k stops narrowing its candidates by the next key once this few are tied, since sorting them is then cheaper. */
const MAX_TIED_ROWS = 2048;

export function wordsOfKey(space: Workspace, rows: Rows, key: SortKey<Attribute>, only?: Int32Array): SortWords {
  const { id, type } = key.expression;
  const column = only ? gather(space, rows.columns[id].get(), only) : rows.columns[id].get();
  return sortWords(space, { column, type }, only?.length ?? rows.count, key.descending, key.nullsFirst);
}

/** The rows in ascending order of their values, with nulls first. */
export function orderOfValues(space: Workspace, values: TypedColumn, rows: number): Int32Array {
  const order = new RowOrder(space, rows);
  withScratch(space, (keySpace) => order.breakTiesBy(sortWords(keySpace, values, rows)));
  return order.rows;
}

export function breakTiesByKeys(space: Workspace, order: RowOrder, rows: Rows, keys: Keys): void {
  for (const key of keys)
    if (order.hasTies) withScratch(space, (keySpace) => order.breakTiesBy(wordsOfKey(keySpace, rows, key)));
}

/** Rows with equal keys keep their order. */
export function sortRows(space: Workspace, rows: Rows, keys: Keys): Rows {
  const order = new RowOrder(space, rows.count);
  breakTiesByKeys(space, order, rows, keys);
  return rows.pick(space, order.rows);
}

/** The `k`th smallest word, found with a max-heap of the `k` smallest so far. */
function kthSmallest(space: Workspace, word: Int32Array, k: number): number {
  const heap = newInts(space, k).fill(2 ** 31 - 1);
  let greatest = heap[0];
  for (let i = 0; i < word.length; i++) {
    const value = word[i];
    if (value >= greatest) continue;
    let parent = 0;
    for (let child = 1; child < k; child = 2 * parent + 1) {
      if (child + 1 < k && heap[child + 1] > heap[child]) child++;
      if (heap[child] <= value) break;
      heap[parent] = heap[child];
      parent = child;
    }
    heap[parent] = value;
    greatest = heap[0];
  }
  return greatest;
}

/** Selects the first `k` rows by one sort word at a time: rows before the `k`th are chosen, and only ties remain. */
class TopSelection {
  private readonly chosen: Int32Array;
  private readonly chosenSlice: Slice<'i32'>;
  private chosenCount = 0;
  /** The rows that are still tied, in order. It is undefined while all rows are. */
  tied: Int32Array | undefined;

  constructor(
    private readonly space: Workspace,
    private readonly k: number,
  ) {
    [this.chosen, this.chosenSlice] = allocateArray(space, 'i32', k + MAX_TIED_ROWS);
  }

  /** `words` are those of the tied rows. */
  narrow(words: SortWords): void {
    let positions: Int32Array | undefined;
    for (const whole of words) {
      const word = positions ? gatherInts(this.space, whole, positions) : whole;
      const ties = this.split(word);
      positions = positions ? gatherInts(this.space, positions, ties) : ties;
      this.tied = this.tied ? gatherInts(this.space, this.tied, ties) : ties;
    }
  }

  /** A superset of the first `k` rows, in their original order. */
  finish(): Slice<'i32'> {
    const tied = this.tied ?? sequentialInts(this.space, this.chosen.length);
    const taken = tied.subarray(0, this.chosen.length - this.chosenCount);
    this.chosen.set(taken, this.chosenCount);
    this.chosen.subarray(0, this.chosenCount + taken.length).sort();
    return subslice(this.chosenSlice, 0, this.chosenCount + taken.length);
  }

  private split(word: Int32Array): Int32Array {
    const { chosen, tied } = this;
    const threshold = kthSmallest(this.space, word, this.k - this.chosenCount);
    const ties = newInts(this.space, word.length);
    let tieCount = 0;
    for (let i = 0; i < word.length; i++) {
      ties[tieCount] = i;
      tieCount += +(word[i] === threshold);
      if (word[i] < threshold) chosen[this.chosenCount++] = tied ? tied[i] : i;
    }
    return ties.subarray(0, tieCount);
  }
}

/** The first `k` rows of `sortRows`, without sorting the rest. */
export function topRows(space: Workspace, rows: Rows, keys: Keys, k: number): Rows {
  if (k === 0) return rows.slice(0, 0);
  if (rows.count <= 4 * k + MAX_TIED_ROWS) return sortRows(space, rows, keys).slice(0, k);
  const candidates = withScratch(space, (scratch) => {
    const selection = new TopSelection(scratch, k);
    for (const key of keys) {
      if ((selection.tied?.length ?? Infinity) > MAX_TIED_ROWS)
        selection.narrow(wordsOfKey(scratch, rows, key, selection.tied));
    }
    return selection.finish();
  });
  return sortRows(space, rows.pick(space, space.heap.view(candidates)), keys).slice(0, k);
}
