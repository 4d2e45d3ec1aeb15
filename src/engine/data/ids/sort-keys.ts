import type { RunsView } from '../columns/dictionary.ts';
import type { TaskContext } from '../../core/executor/task.ts';

const MAX_SORTED_BY_INSERTION = 24;

/** One for each byte value, and before them one for keys that have ended. */
const DIGITS = 257;

function sortByInsertion(keys: RunsView, order: Int32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const key = order[i];
    let place = i;
    for (; place > start && keys.compare(order[place - 1], keys, key) > 0; place--) order[place] = order[place - 1];
    order[place] = key;
  }
}

/** The positions of the first `count` keys in ascending order, by a radix sort from the first byte. */
export function sortKeys(task: TaskContext, keys: RunsView, count: number): Int32Array {
  const { offsets, bytes } = keys;
  const order = task.heap.view(task.allocate('i32', count));
  const moved = task.heap.view(task.allocate('i32', count));
  const digits = task.heap.view(task.allocate('u16', count));
  const places = new Int32Array(DIGITS + 1);
  for (let key = 0; key < count; key++) order[key] = key;

  const unsorted = [{ start: 0, end: count, depth: 0 }];
  for (let run = unsorted.pop(); run; run = unsorted.pop()) {
    const { start, end, depth } = run;
    if (end - start <= MAX_SORTED_BY_INSERTION) {
      sortByInsertion(keys, order, start, end);
      continue;
    }
    task.checkCancelled();
    places.fill(0);
    for (let i = start; i < end; i++) {
      const at = offsets[order[i]] + depth;
      digits[i] = at < offsets[order[i] + 1] ? bytes[at] + 1 : 0;
      places[digits[i] + 1]++;
    }
    places[0] = start;
    for (let digit = 0; digit < DIGITS; digit++) {
      const size = places[digit + 1];
      places[digit + 1] += places[digit];
      if (digit > 0 && size > 1) unsorted.push({ start: places[digit], end: places[digit + 1], depth: depth + 1 });
    }
    for (let i = start; i < end; i++) moved[places[digits[i]]++] = order[i];
    for (let i = start; i < end; i++) order[i] = moved[i];
  }
  return order;
}
