import type { Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { RunsView } from '../columns/dictionary.ts';
import { tableCapacity } from '../columns/scratch.ts';
import type { ByteRuns, Column } from '../columns/types.ts';
import { keyCount, sortedDistinctKeys } from './distinct-keys.ts';
import type { IdPartition } from './id-columns.ts';
import type { IntegerEncoding } from './id-statistics.ts';
import { allocateKeys, dataViewOf, hashKey, readIntegerKey, readWideIntegerKey } from './keys.ts';

/** `keys` and `slots` make a `TextTable` whose codes are the ids' indices. */
export interface HashLookup {
  method: 'hash';
  text: boolean;
  keys: ByteRuns;
  slots: Slice<'i32'>;
}

interface HashTable extends Omit<HashLookup, 'method'> {
  /** The integers, or for text the codes of a dictionary column. */
  values: Slice<IntegerEncoding>;
}

interface SortedRange {
  keys: ByteRuns;
  firstIndex: number;
  firstByte: number;
}

/** A key's slot depends on which task gets there first, but the result of a lookup does not. */
function claimSlot(slots: Int32Array, hash: number, entry: number): void {
  const mask = slots.length - 2;
  let slot = hash & mask;
  for (; ; slot = (slot + 2) & mask) {
    const holder = Atomics.compareExchange(slots, slot + 1, 0, entry);
    if (holder === 0 || holder === entry) break;
  }
  slots[slot] = hash;
}

const enterRange = defineTask('ids.enter', (task, table: HashTable, range: SortedRange): void => {
  const { firstIndex, firstByte } = range;
  const own = new RunsView(task.heap, range.keys);
  const all = new RunsView(task.heap, table.keys);
  const slots = task.heap.view(table.slots);
  const values = task.heap.view(table.values);
  const integers = dataViewOf(own.bytes);
  all.bytes.set(own.bytes, firstByte);
  task.rows = keyCount(range.keys);
  for (let key = 0; key < task.rows; key++) {
    const index = firstIndex + key;
    all.offsets[index + 1] = firstByte + own.offsets[key + 1];
    claimSlot(slots, hashKey(own, key), index + 1);
    if (values instanceof BigInt64Array) values[index] = readWideIntegerKey(integers, key);
    else values[index] = table.text ? index : readIntegerKey(integers, key);
  }
});

/** Indexes text, or sparse integers. */
export async function indexByHashTable(
  procedure: Procedure,
  partitions: IdPartition[],
  encoding: IntegerEncoding | 'text',
): Promise<{ count: number; ids: Column; lookup: HashLookup }> {
  const text = encoding === 'text';
  let count = 0;
  let bytes = 0;
  const ranges = (await sortedDistinctKeys(procedure, partitions, text)).map((keys) => {
    const range = { keys, firstIndex: count, firstByte: bytes };
    count += keyCount(keys);
    bytes += keys.bytes.length;
    return range;
  });
  const keys = allocateKeys(procedure, count, bytes);
  const slots = await procedure.zeros('i32', 2 * tableCapacity(count));
  const values = procedure.allocate(text ? 'i32' : encoding, count);
  const shared = { text, keys, slots, values };
  await procedure.stage({ name: 'Number the ids', task: enterRange, shared, partitions: ranges });
  const ids: Column = text
    ? { encoding: 'dictionary', codes: values as Slice<'i32'>, dictionary: keys }
    : { encoding: 'plain', values };
  return { count, ids, lookup: { method: 'hash', text, keys, slots } };
}
