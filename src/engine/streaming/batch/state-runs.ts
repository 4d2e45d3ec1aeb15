// One partition's keyed state, as a list of immutable hash tables: the runs, oldest and largest first. A batch adds a run
// of the keys that it changed, merged with any runs of about its size, so each entry is copied a logarithmic number of
// times and a batch costs what its keys cost. Method: the log-structured merge of O'Neil and others, 1996.
//
// In 32-bit words, a run is its count of slots and of entries, the slots (an entry's position, or 0), and the entries.
// An entry is a hash, the key's length, the value's length in bytes, the key in UTF-16, and the value.
import type { Allocator, Heap } from '../../core/memory/heap.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { hashKey } from '../../rdd/keys.ts';

export type Run = Slice<'i32'>;

/** The new value of a key, or undefined to remove it. */
export type StateChange = [key: string, value: Uint8Array | undefined];

const [SLOT_COUNT, ENTRY_COUNT, SLOTS] = [0, 1, 2];
const [HASH, KEY_LENGTH, VALUE_BYTES, KEY] = [0, 1, 2, 3];
const REMOVED = -1;

/** A run is merged into the next unless it is more than this many times larger. */
const GROWTH_FACTOR = 2;

/** Values start on a multiple of eight bytes, so that they can be read as doubles. */
const even = (words: number): number => words + (words & 1);
const headWords = (keyLength: number): number => even(KEY + Math.ceil(keyLength / 2));
const valueWords = (bytes: number): number => even(Math.ceil(Math.max(0, bytes) / 4));
const entryWords = (words: Int32Array, entry: number): number =>
  headWords(words[entry + KEY_LENGTH]) + valueWords(words[entry + VALUE_BYTES]);

/** Writes the start of an entry, up to its value. */
function writeKey(words: Int32Array, entry: number, key: string): void {
  // All keys of a partition share the low bits of their plain hash, so it is mixed again.
  const mixed = Math.imul(hashKey(key), 0x9e3779b1);
  words[entry + HASH] = mixed ^ (mixed >>> 15);
  words[entry + KEY_LENGTH] = key.length;
  for (let i = 0; i < key.length; i += 2)
    words[entry + KEY + i / 2] = key.charCodeAt(i) | (key.charCodeAt(i + 1) << 16);
}

/** The slot of `run` that holds the key of `other`'s entry, or the empty slot where it belongs. */
function findSlot(run: Int32Array, other: Int32Array, wanted: number): number {
  const mask = run[SLOT_COUNT] - 1;
  const keyEnd = KEY + Math.ceil(other[wanted + KEY_LENGTH] / 2);
  for (let slot = other[wanted + HASH] & mask; ; slot = (slot + 1) & mask) {
    const entry = run[SLOTS + slot];
    if (entry === 0) return SLOTS + slot;
    let isSame = run[entry + HASH] === other[wanted + HASH] && run[entry + KEY_LENGTH] === other[wanted + KEY_LENGTH];
    for (let word = KEY; isSame && word < keyEnd; word++) isSame = run[entry + word] === other[wanted + word];
    if (isSame) return SLOTS + slot;
  }
}

function valueAt(run: Int32Array, entry: number): Uint8Array {
  const start = entry + headWords(run[entry + KEY_LENGTH]);
  return new Uint8Array(run.buffer, run.byteOffset + start * 4, run[entry + VALUE_BYTES]);
}

/** Returns a lookup function. The values that it returns are views of a run, and must not be modified. */
export function stateReader(heap: Heap, runs: Run[]): (key: string) => Uint8Array | undefined {
  const newestFirst = runs.map((run) => heap.view(run)).reverse();
  let probe = new Int32Array(0);
  return (key) => {
    if (probe.length < headWords(key.length)) probe = new Int32Array(2 * headWords(key.length));
    writeKey(probe, 0, key);
    for (const run of newestFirst) {
      const entry = run[findSlot(run, probe, 0)];
      if (entry !== 0) return run[entry + VALUE_BYTES] === REMOVED ? undefined : valueAt(run, entry);
    }
    return undefined;
  };
}

/** Returns the next version of the state: the first `kept` of `runs`, then a new run. `changes` has each key once. */
export function nextRuns(allocator: Allocator, runs: Run[], changes: StateChange[]): { runs: Run[]; kept: number } {
  if (changes.length === 0) return { runs, kept: runs.length };
  const { heap } = allocator;
  let size = changes.reduce((total, [key, value]) => total + headWords(key.length) + valueWords(value?.length ?? 0), 0);
  let kept = runs.length;
  while (kept > 0 && runs[kept - 1].length <= GROWTH_FACTOR * (size + SLOTS + 4 * changes.length))
    size += runs[--kept].length;
  const merged = runs.slice(kept).map((run) => heap.view(run));
  const maxEntries = merged.reduce((total, run) => total + run[ENTRY_COUNT], changes.length);
  const slotCount = 2 ** Math.ceil(Math.log2(2 * maxEntries));
  const slice = allocator.allocate('i32', SLOTS + slotCount + size);
  const words = heap.view(slice).fill(0, 0, SLOTS + slotCount);
  words[SLOT_COUNT] = slotCount;
  let end = SLOTS + slotCount;
  const commitEntry = (slot: number): void => {
    words[slot] = end;
    words[ENTRY_COUNT]++;
    end += entryWords(words, end);
  };

  for (const [key, value] of changes) {
    writeKey(words, end, key);
    words[end + VALUE_BYTES] = value?.length ?? REMOVED;
    if (value) valueAt(words, end).set(value);
    commitEntry(findSlot(words, words, end));
  }
  for (const run of merged.toReversed()) {
    for (let entry = SLOTS + run[SLOT_COUNT]; entry < run.length; entry += entryWords(run, entry)) {
      // A tombstone is needed only while an older run may still hold its key.
      if (run === merged[0] && kept === 0 && run[entry + VALUE_BYTES] === REMOVED) continue;
      const slot = findSlot(words, run, entry);
      if (words[slot] !== 0) continue;
      for (let word = entryWords(run, entry) - 1; word >= 0; word--) words[end + word] = run[entry + word];
      commitEntry(slot);
    }
  }
  return { runs: [...runs.slice(0, kept), subslice(slice, 0, end)], kept };
}
