import { mix32 } from '../../core/common/murmur.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { elementType } from '../../data/columns/data-types.ts';
import { hashBytes, RunsView } from '../../data/columns/dictionary.ts';
import { fieldColumns, usedElements, type TypedColumn } from './group.ts';
import { nullsOf, int32ValuesOf, wordPairsOf } from './words.ts';
import { newInts, zeroInts, type Workspace } from './workspace.ts';

const NULL_HASH = 0x5bd1e995;

function combine(hash: number, next: number): number {
  return mix32(Math.imul(hash, 0x01000193) + next);
}

function hashNumbers(space: Workspace, column: Encoded<'plain'>, key: TypedColumn, hashes: Int32Array): void {
  const integers = int32ValuesOf(space, column, key.type);
  if (integers) {
    for (let i = 0; i < hashes.length; i++) hashes[i] = mix32(integers[i]);
    return;
  }
  const pairs = wordPairsOf(space, column, key.type);
  // An integer that fits 32 bits gets the same hash here as above, since its high word only repeats its sign.
  for (let i = 0; i < hashes.length; i++)
    hashes[i] = mix32(pairs[2 * i] ^ mix32(pairs[2 * i + 1] ^ (pairs[2 * i] >> 31)));
}

function hashStrings(space: Workspace, column: Encoded<'dictionary'>, hashes: Int32Array): void {
  const { bytes, offsets, size } = new RunsView(space.heap, column.dictionary);
  const codes = space.heap.view(column.codes);
  if (size >= codes.length) {
    for (let i = 0; i < codes.length; i++) hashes[i] = hashBytes(bytes, offsets[codes[i]], offsets[codes[i] + 1]);
    return;
  }
  const entryHashes = newInts(space, size);
  for (let entry = 0; entry < size; entry++) entryHashes[entry] = hashBytes(bytes, offsets[entry], offsets[entry + 1]);
  for (let i = 0; i < codes.length; i++) hashes[i] = entryHashes[codes[i]];
}

function hashValues(space: Workspace, key: TypedColumn, rows: number): Int32Array {
  const { column, type } = key;
  if (column.encoding === 'struct') {
    return hashRows(space, fieldColumns(key), rows);
  }
  const hashes = newInts(space, rows);
  if (column.encoding === 'plain') hashNumbers(space, column, key, hashes);
  else if (column.encoding === 'dictionary') hashStrings(space, column, hashes);
  else if (column.encoding === 'serialized') {
    const { bytes, offsets } = new RunsView(space.heap, column.values);
    for (let i = 0; i < rows; i++) hashes[i] = hashBytes(bytes, offsets[i], offsets[i + 1]);
  } else {
    const { offsets, first, length, elements } = usedElements(space, column);
    const elementHashes = hashRows(space, [{ column: elements, type: elementType(type) }], length);
    for (let i = 0; i < rows; i++) {
      hashes[i] = 1;
      for (let at = offsets[i]; at < offsets[i + 1]; at++) hashes[i] = combine(hashes[i], elementHashes[at - first]);
    }
  }
  return hashes;
}

/** A hash of each row's key, equal in every partition and encoding. A single 32-bit integer key has no collisions. */
export function hashRows(space: Workspace, keys: readonly TypedColumn[], rows: number): Int32Array {
  let hashes: Int32Array | undefined;
  for (const key of keys) {
    const own = hashValues(space, key, rows);
    const nulls = nullsOf(space, key.column);
    if (nulls) for (let i = 0; i < rows; i++) if (nulls[i]) own[i] = NULL_HASH;
    if (hashes) for (let i = 0; i < rows; i++) own[i] = combine(hashes[i], own[i]);
    hashes = own;
  }
  return hashes ?? zeroInts(space, rows);
}
