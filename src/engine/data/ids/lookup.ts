import type { TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { RunsView } from '../columns/dictionary.ts';
import { findTexts, textsOf } from '../columns/text-table.ts';
import type { ByteRuns, Column } from '../columns/types.ts';
import { directFinder, lookUpDirectly } from './direct-table.ts';
import type { HashLookup } from './hash-table.ts';
import type { Id, IdIndex } from './id-index.ts';
import { dataViewOf, hashKey, INTEGER_KEY_BYTES, keysOfIntegers, writeIntegerKey } from './keys.ts';

const INTEGER_TEXT = /^(0|-?[1-9]\d{0,18})$/;
const UNKNOWN = -1;
const NOT_LOOKED_UP = -2;
const MAX_ENTRIES_PER_ROW = 16;

/** Parses a 64-bit integer in its canonical spelling only: "007" is not 7. */
export function integerWrittenAs(text: string): bigint | undefined {
  if (!INTEGER_TEXT.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

/** Looks up a key outside the shared memory, which `findTexts` cannot reach. */
function findKey(slots: Int32Array, stored: RunsView, bytes: Uint8Array): number {
  const probe = { offsets: Int32Array.of(0, bytes.length), bytes };
  const mask = slots.length - 2;
  let slot = hashKey(probe, 0) & mask;
  while (slots[slot + 1] !== 0 && stored.compare(slots[slot + 1] - 1, probe, 0) !== 0) slot = (slot + 2) & mask;
  return slots[slot + 1] - 1;
}

function findKeys(heap: Heap, lookup: HashLookup, keys: ByteRuns, out: Slice<'i32'>): void {
  findTexts(heap, { ...lookup.keys, slots: lookup.slots }, textsOf(keys), out);
}

/** Gives a function from an id of any type to its index, or to -1. It works on any thread that holds the index. */
export function idFinder(heap: Heap, { lookup }: IdIndex): (id: Id) => number {
  if (lookup.method === 'direct') {
    const find = directFinder(heap, lookup);
    return (id) => find(Number(integerWrittenAs(String(id))));
  }
  const slots = heap.view(lookup.slots);
  const stored = new RunsView(heap, lookup.keys);
  const find = (bytes: Uint8Array): number => findKey(slots, stored, bytes);
  const encoder = new TextEncoder();
  if (lookup.text) return (id) => find(encoder.encode(String(id)));
  const key = new Uint8Array(INTEGER_KEY_BYTES);
  return (id) => {
    const value = integerWrittenAs(String(id));
    if (value === undefined) return UNKNOWN;
    writeIntegerKey(dataViewOf(key), 0, value);
    return find(key);
  };
}

function lookUpNumbers(
  task: TaskContext,
  index: IdIndex,
  column: Column & { encoding: 'plain' },
  slice: Slice<'i32'>,
): void {
  const { heap } = task;
  const { lookup } = index;
  const out = heap.view(slice);
  if (lookup.method === 'direct') {
    lookUpDirectly(task, lookup, column, slice);
  } else {
    const runs = keysOfIntegers(task, column, lookup.text);
    findKeys(heap, lookup, runs, slice);
    task.free(runs);
  }
  const values = heap.view(column.values);
  if (values instanceof Float32Array || values instanceof Float64Array) {
    for (let row = 0; row < out.length; row++) if (!Number.isSafeInteger(values[row])) out[row] = UNKNOWN;
  }
}

function lookUpText(
  task: TaskContext,
  index: IdIndex,
  column: Column & { encoding: 'dictionary' },
  out: Int32Array,
): void {
  const { heap } = task;
  const { lookup } = index;
  const entries = new RunsView(heap, column.dictionary);
  const codes = heap.view(column.codes);
  const scratch = task.allocate('i32', entries.size);
  const found = heap.view(scratch);
  // After a filter, few of the dictionary's entries may be left in the rows.
  const findsAll = lookup.method === 'hash' && lookup.text && found.length <= MAX_ENTRIES_PER_ROW * codes.length;
  if (findsAll) findKeys(heap, lookup, column.dictionary, scratch);
  else found.fill(NOT_LOOKED_UP);
  const find = idFinder(heap, index);
  const findEntry = (code: number): number => find(entries.text(code));
  for (let row = 0; row < out.length; row++) {
    const code = codes[row];
    if (found[code] === NOT_LOOKED_UP) found[code] = findEntry(code);
    out[row] = found[code];
  }
  task.free(scratch);
}

/** The index of each row's id, or -1 where the id is null or unknown. Integers and text match by their text. */
export function lookUpIds(task: TaskContext, index: IdIndex, column: Column): Slice<'i32'> {
  if (column.encoding !== 'plain' && column.encoding !== 'dictionary') {
    throw new TypeError(`A ${column.encoding} column holds no ids.`);
  }
  const slice = task.allocate('i32', (column.encoding === 'plain' ? column.values : column.codes).length);
  const indices = task.heap.view(slice);
  if (column.encoding === 'plain') lookUpNumbers(task, index, column, slice);
  else lookUpText(task, index, column, indices);
  if (column.nulls) {
    const nulls = task.heap.view(column.nulls);
    for (let row = 0; row < indices.length; row++) if (nulls[row]) indices[row] = UNKNOWN;
  }
  return slice;
}
