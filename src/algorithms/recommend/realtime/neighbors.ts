// The item-to-item similarity table.
import type { Block, Dataset } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { allocateArray, allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { IdIndex } from '../../../engine/data/ids/id-index.ts';

/** Item i's neighbours are entries `offsets[i]` up to `offsets[i + 1]`, by descending similarity and then by id. */
export interface Neighbors {
  offsets: Slice<'i32'>;
  others: Slice<'i32'>;
  similarities: Slice<'f64'>;
}

/** Pairs of similar items, in any order. A pair with a negative item index is ignored. */
export interface Pairs {
  items: Slice<'i32'>;
  others: Slice<'i32'>;
  similarities: Slice<'f64'>;
}

interface LinkInput {
  pairs: Pairs[];
  index: IdIndex;
  minSimilarity: number;
}

function forEachDirection(
  task: TaskContext,
  { pairs, minSimilarity }: LinkInput,
  visit: (item: number, other: number, similarity: number) => void,
): void {
  const { heap } = task;
  for (const part of pairs) {
    const [items, others] = [heap.view(part.items), heap.view(part.others)];
    const similarities = heap.view(part.similarities);
    task.checkCancelled();
    for (let i = 0; i < items.length; i++) {
      if (items[i] < 0 || others[i] < 0 || items[i] === others[i] || similarities[i] < minSimilarity) continue;
      visit(items[i], others[i], similarities[i]);
      visit(others[i], items[i], similarities[i]);
    }
  }
}

/** Each item's neighbours in the order of the pairs, with any repeats. */
function groupByItem(task: TaskContext, input: LinkInput): Neighbors {
  const { count } = input.index;
  const [starts, offsets] = allocateZeros(task, 'i32', count + 1);
  forEachDirection(task, input, (item) => starts[item + 1]++);
  for (let item = 0; item < count; item++) starts[item + 1] += starts[item];
  const [placedOthers, others] = allocateArray(task, 'i32', starts[count]);
  const [placedSimilarities, similarities] = allocateArray(task, 'f64', starts[count]);
  const ends = starts.slice();
  forEachDirection(task, input, (item, other, similarity) => {
    placedOthers[ends[item]] = other;
    placedSimilarities[ends[item]++] = similarity;
  });
  return { offsets, others, similarities };
}

/** Each pair counts in both directions. A pair that is listed twice gets the greater similarity. */
const linkTask = defineTask('realtime.link', (task, input: LinkInput): Neighbors => {
  const { heap } = task;
  const grouped = groupByItem(task, input);
  const [starts, others] = [heap.view(grouped.offsets), heap.view(grouped.others)];
  const similarities = heap.view(grouped.similarities);
  const [newStarts, offsets] = allocateZeros(task, 'i32', starts.length);
  // A row only ever shrinks, so it can be written back over the rows that have been read.
  let end = 0;
  for (let item = 0; item < input.index.count; item++) {
    task.checkCancelled();
    const row = new Map<number, number>();
    for (let i = starts[item]; i < starts[item + 1]; i++) {
      row.set(others[i], Math.max(similarities[i], row.get(others[i]) ?? input.minSimilarity));
    }
    for (const [other, similarity] of [...row].sort((a, b) => b[1] - a[1] || a[0] - b[0])) {
      others[end] = other;
      similarities[end++] = similarity;
    }
    newStarts[item + 1] = end;
  }
  task.rows = end;
  return { offsets, others: subslice(grouped.others, 0, end), similarities: subslice(grouped.similarities, 0, end) };
});

export function linkNeighbors(
  planner: Planner,
  pairs: Dataset<Pairs>,
  index: Block<IdIndex>,
  minSimilarity: number,
): Block<Neighbors> {
  const shared = { pairs, index, minSimilarity };
  return planner.dataset({ name: 'Link similar items', task: linkTask, shared, partitions: 1, retention: 'kept' })
    .blocks[0];
}
