import type { Column } from '../columns/types.ts';
import type { TaskContext } from '../executor/task.ts';
import type { Heap } from '../memory/heap.ts';
import type { Slice } from '../memory/slice.ts';
import type { Id, IdIndex } from './id-index.ts';
import { dataViewOf, findSlot, INTEGER_KEY_BYTES, keysOfIntegers, viewKeys, writeIntegerKey } from './keys.ts';
import { numbersOf, type Numbers } from './survey.ts';

const INTEGER_TEXT = /^(0|-?[1-9]\d{0,18})$/;
const UNKNOWN = -1;
const NOT_LOOKED_UP = -2;

/** The 64-bit integer that is written exactly so: "007" is not 7. */
export function integerWrittenAs(text: string): bigint | undefined {
  if (!INTEGER_TEXT.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

/** Gives a function from an id of any type to its index, or to -1. It works on any thread that holds the index. */
export function idFinder(heap: Heap, { lookup }: IdIndex): (id: Id) => number {
  if (lookup.method === 'direct') {
    const indices = heap.view(lookup.indices);
    return (id) => indices[Number(integerWrittenAs(String(id))) - lookup.least] ?? UNKNOWN;
  }
  const slots = heap.view(lookup.slots);
  const stored = viewKeys(heap, lookup.keys);
  const find = (bytes: Uint8Array): number =>
    slots[findSlot(slots, stored, { offsets: Int32Array.of(0, bytes.length), bytes }, 0)] - 1;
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

function lookUpDirectly(values: Numbers, least: number, table: Int32Array, indices: Int32Array): void {
  for (let row = 0; row < values.length; row++) {
    const entry = values[row] - least;
    indices[row] = entry >= 0 && entry < table.length ? table[entry | 0] : UNKNOWN;
  }
}

function lookUpNumbers(
  task: TaskContext,
  index: IdIndex,
  column: Column & { encoding: 'plain' },
  out: Int32Array,
): void {
  const { heap } = task;
  const { lookup } = index;
  if (lookup.method === 'direct') {
    lookUpDirectly(numbersOf(heap, column), lookup.least, heap.view(lookup.indices), out);
  } else {
    const runs = keysOfIntegers(task, column, lookup.text);
    const [probe, stored, slots] = [viewKeys(heap, runs), viewKeys(heap, lookup.keys), heap.view(lookup.slots)];
    for (let row = 0; row < out.length; row++) out[row] = slots[findSlot(slots, stored, probe, row)] - 1;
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
  const probe = viewKeys(heap, column.dictionary);
  let findEntry: (code: number) => number;
  if (lookup.method === 'hash' && lookup.text) {
    const [stored, slots] = [viewKeys(heap, lookup.keys), heap.view(lookup.slots)];
    findEntry = (code) => slots[findSlot(slots, stored, probe, code)] - 1;
  } else {
    const find = idFinder(heap, index);
    const decoder = new TextDecoder();
    findEntry = (code) => find(decoder.decode(probe.bytes.slice(probe.offsets[code], probe.offsets[code + 1])));
  }
  const codes = heap.view(column.codes);
  const scratch = task.allocate('i32', probe.offsets.length - 1);
  const found = heap.view(scratch).fill(NOT_LOOKED_UP);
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
  if (column.encoding === 'plain') lookUpNumbers(task, index, column, indices);
  else lookUpText(task, index, column, indices);
  if (column.nulls) {
    const nulls = task.heap.view(column.nulls);
    for (let row = 0; row < indices.length; row++) if (nulls[row]) indices[row] = UNKNOWN;
  }
  return slice;
}
