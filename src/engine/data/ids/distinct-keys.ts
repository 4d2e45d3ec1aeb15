// A sample sort that drops duplicates: each partition finds its distinct keys, splitters sampled from those divide them
// into ranges, and one task merges and sorts each range.
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { DictionaryBuilder, RunsView } from '../columns/dictionary.ts';
import { allocateArray } from '../columns/scratch.ts';
import { textsOf, type Texts } from '../columns/text-table.ts';
import { countColumnRead } from '../columns/size.ts';
import type { Batch, ByteRuns } from '../columns/types.ts';
import type { IdPartition } from './id-columns.ts';
import { allocateKeys, appendKey, keysOfIntegers, type Keys } from './keys.ts';

const KEYS_PER_RANGE = 2 ** 16;
const MAX_RANGES = 128;
const SAMPLES_PER_RANGE = 32;
const MAX_SORTED_BY_INSERTION = 24;

/** The radix: digit 0 is for a key that has ended, and the others are the byte values. */
const DIGITS = 257;

export function keyCount({ offsets }: ByteRuns): number {
  return offsets.length - 1;
}

function sortByInsertion(keys: RunsView, order: Int32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const key = order[i];
    let place = i;
    for (; place > start && keys.compare(order[place - 1], keys, key) > 0; place--) order[place] = order[place - 1];
    order[place] = key;
  }
}

/** The positions of the first `count` keys in ascending order, by a most-significant-digit radix sort. */
function sortKeys(task: TaskContext, keys: RunsView, count: number): Int32Array {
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

function copyOf(task: TaskContext, keys: Keys, chosen: Int32Array): ByteRuns {
  let bytes = 0;
  for (let i = 0; i < chosen.length; i++) bytes += keys.offsets[chosen[i] + 1] - keys.offsets[chosen[i]];
  const runs = allocateKeys(task, chosen.length, bytes);
  const copy = new RunsView(task.heap, runs);
  for (let i = 0; i < chosen.length; i++) appendKey(copy, i, keys, chosen[i]);
  return runs;
}

function select(task: TaskContext, keys: ByteRuns, chosen: Int32Array): Texts {
  const offsets = task.heap.view(keys.offsets);
  const [startOf, starts] = allocateArray(task, 'i32', chosen.length);
  const [endOf, ends] = allocateArray(task, 'i32', chosen.length);
  for (let i = 0; i < chosen.length; i++) {
    startOf[i] = offsets[chosen[i]];
    endOf[i] = offsets[chosen[i] + 1];
  }
  return { bytes: keys.bytes, starts, ends };
}

function distinctOf(task: TaskContext, selections: Texts[]): ByteRuns {
  const distinct = new DictionaryBuilder(task);
  const codes = task.allocate('i32', Math.max(0, ...selections.map(({ starts }) => starts.length)));
  for (const texts of selections) {
    task.checkCancelled();
    distinct.addAll(texts, codes);
  }
  return distinct.finish();
}

function sortedDistinctOf(task: TaskContext, selections: Texts[]): ByteRuns {
  const runs = distinctOf(task, selections);
  const keys = new RunsView(task.heap, runs);
  return copyOf(task, keys, sortKeys(task, keys, keyCount(runs)));
}

const findKeys = defineTask('ids.keys', (task, text: boolean, { batch, column }: IdPartition<Batch>): ByteRuns => {
  const values = batch.columns[column];
  task.rows = batch.rows;
  countColumnRead(task, values);
  if (values.encoding === 'plain') return distinctOf(task, [textsOf(keysOfIntegers(task, values, text))]);
  if (values.encoding !== 'dictionary') throw new TypeError(`A ${values.encoding} column holds no ids.`);
  const codes = task.heap.view(values.codes);
  const isUsed = task.heap.view(task.zeros('u8', keyCount(values.dictionary)));
  const used = task.heap.view(task.allocate('i32', Math.min(codes.length, isUsed.length)));
  let count = 0;
  for (let row = 0; row < codes.length; row++) isUsed[codes[row]] = 1;
  for (let code = 0; code < isUsed.length; code++) if (isUsed[code]) used[count++] = code;
  if (count === isUsed.length) return values.dictionary;
  return copyOf(task, new RunsView(task.heap, values.dictionary), used.subarray(0, count));
});

/** `count` positions spread evenly below `length`. */
function spread(count: number, length: number): Int32Array {
  return Int32Array.from({ length: count }, (_, i) => ((i + 1) * length) / (count + 1));
}

const chooseSplitters = defineTask(
  'ids.splitters',
  (task, { keySets, total, ranges }: { keySets: ByteRuns[]; total: number; ranges: number }): ByteRuns => {
    const share = Math.min(1, (ranges * SAMPLES_PER_RANGE) / Math.max(1, total));
    const samples = keySets.map((keySet) =>
      select(task, keySet, spread(Math.ceil(keyCount(keySet) * share), keyCount(keySet))),
    );
    const sorted = sortedDistinctOf(task, samples);
    return copyOf(task, new RunsView(task.heap, sorted), spread(ranges - 1, keyCount(sorted)));
  },
);

const splitKeys = defineTask('ids.split', (task, splitters: ByteRuns, keySet: ByteRuns) => {
  const bounds = new RunsView(task.heap, splitters);
  const keys = new RunsView(task.heap, keySet);
  const rangeOf = task.heap.view(task.allocate('u8', keyCount(keySet)));
  const cuts = new Int32Array(keyCount(splitters) + 2);
  for (let key = 0; key < rangeOf.length; key++) {
    let low = 0;
    for (let high = cuts.length - 2; low < high;) {
      const middle = (low + high) >> 1;
      if (keys.compare(key, bounds, middle) < 0) high = middle;
      else low = middle + 1;
    }
    rangeOf[key] = low;
    cuts[low + 1]++;
  }
  for (let range = 1; range < cuts.length; range++) cuts[range] += cuts[range - 1];
  const order = task.allocate('i32', rangeOf.length);
  const places = cuts.slice();
  const positions = task.heap.view(order);
  for (let key = 0; key < rangeOf.length; key++) positions[places[rangeOf[key]]++] = key;
  task.rows = rangeOf.length;
  return { order, cuts: [...cuts] };
});

const sortRange = defineTask('ids.sort', (task, keySets: ByteRuns[], chosen: Slice<'i32'>[]): ByteRuns => {
  const selections = keySets.map((keySet, i) => select(task, keySet, task.heap.view(chosen[i])));
  const sorted = sortedDistinctOf(task, selections);
  task.rows = keyCount(sorted);
  return sorted;
});

/** The distinct keys of all the partitions, in ascending order, as consecutive ranges. */
export async function sortedDistinctKeys(procedure: Procedure, ids: IdPartition[], text: boolean): Promise<ByteRuns[]> {
  const keySets = await procedure.stage({ name: 'Find distinct ids', task: findKeys, shared: text, partitions: ids });
  const total = keySets.reduce((sum, keySet) => sum + keyCount(keySet), 0);
  const ranges = Math.max(1, Math.min(MAX_RANGES, Math.ceil(total / KEYS_PER_RANGE)));
  const [splitters] = await procedure.stage({
    name: 'Sample the ids',
    task: chooseSplitters,
    shared: { keySets, total, ranges },
    partitions: 1,
  });
  const buckets = await procedure.stage({
    name: 'Split the ids into ranges',
    task: splitKeys,
    shared: splitters,
    partitions: keySets,
  });
  const sorted = await procedure.stage({
    name: 'Sort the ids',
    task: sortRange,
    shared: keySets,
    partitions: Array.from({ length: ranges }, (_, range) =>
      buckets.map(({ order, cuts }) => subslice(order, cuts[range], cuts[range + 1])),
    ),
  });
  procedure.free([keySets, buckets]);
  return sorted;
}
