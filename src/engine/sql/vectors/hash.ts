import { mix32 } from '../../core/common/murmur.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { elementType } from '../../data/columns/data-types.ts';
import { gatherSlice } from '../../data/columns/gather.ts';
import { hashTexts, pickTexts, textsOf } from '../../data/columns/text-table.ts';
import { fieldColumns, usedElements, type TypedColumn } from './group.ts';
import { nullsOf, int32ValuesOf, wordKernels, wordPairsOf } from './words.ts';
import { newInts, viewAddresses, zeroInts, type Workspace } from './workspace.ts';

const NULL_HASH = 0x5bd1e995;

function combine(hash: number, next: number): number {
  return mix32(Math.imul(hash, 0x01000193) + next);
}

function hashNumbers(space: Workspace, column: Encoded<'plain'>, key: TypedColumn, hashes: Int32Array): void {
  const kernels = wordKernels(space.heap);
  const integers = int32ValuesOf(space, column, key.type);
  if (integers) kernels.hashInts(hashes.length, ...viewAddresses(integers, hashes));
  else kernels.hashPairs(hashes.length, ...viewAddresses(wordPairsOf(space, column, key.type), hashes));
}

function hashStrings(space: Workspace, { codes, dictionary }: Encoded<'dictionary'>): Int32Array {
  const { heap } = space;
  const entries = textsOf(dictionary);
  // A column of nothing but nulls may have no entry at all.
  if (entries.starts.length === 0) return zeroInts(space, codes.length);
  if (entries.starts.length <= 2 * codes.length)
    return heap.view(gatherSlice(space, hashTexts(space, entries), heap.view(codes)));
  return heap.view(hashTexts(space, pickTexts(space, dictionary, heap.view(codes))));
}

function hashValues(space: Workspace, key: TypedColumn, rows: number): Int32Array {
  const { column, type } = key;
  if (column.encoding === 'struct') {
    return hashRows(space, fieldColumns(key), rows);
  }
  if (column.encoding === 'dictionary') return hashStrings(space, column);
  if (column.encoding === 'serialized') return space.heap.view(hashTexts(space, textsOf(column.values)));
  const hashes = newInts(space, rows);
  if (column.encoding === 'plain') hashNumbers(space, column, key, hashes);
  else {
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
  const kernels = wordKernels(space.heap);
  let hashes: Int32Array | undefined;
  for (const key of keys) {
    const own = hashValues(space, key, rows);
    const nulls = nullsOf(space, key.column);
    if (nulls) kernels.replaceNulls(rows, NULL_HASH, ...viewAddresses(nulls, own, own));
    if (hashes) kernels.combineHashes(rows, ...viewAddresses(hashes, own));
    hashes ??= own;
  }
  return hashes ?? zeroInts(space, rows);
}
