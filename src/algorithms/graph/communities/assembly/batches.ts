// Each vertex has a byte in `turns`. Its low bits hold the batch that visits it in this sweep, from 1, or 0 for none.
// Tasks that run together may all set its AGAIN bit. They write the same byte, so their order does not matter.
import { WORD, addToWord, doubleAt, setDouble, setWord, wordAt } from '../../../../engine/core/memory/assembly/arrays';

/** The vertex is to be visited in the next sweep. */
export const AGAIN: u32 = 0x80;

/** Vertices whose costs have the same number of leading zeros form a class. */
const CLASSES: usize = 32;

// @inline
export function visitAgain(turns: usize, vertex: usize): void {
  store<u8>(turns + vertex, load<u8>(turns + vertex) | AGAIN);
}

/** A number strictly between 0 and 1. */
// @inline
function uniformHash(vertex: usize, salt: u32): f64 {
  let hash = (u32(vertex) + salt) * 0x9e3779b1;
  hash = (hash ^ (hash >>> 16) ^ salt) * 0x7feb352d;
  hash = (hash ^ (hash >>> 15)) * 0x846ca68b;
  return (f64(hash >>> 16) + 0.5) / 65536;
}

/** Lists the vertices that are to be visited again, clears all turns, and returns the length of the list. */
function takeDue(first: usize, last: usize, turns: usize, due: usize): usize {
  let count: usize = 0;
  for (let from = first; from < last; from += 8) {
    if (from + 8 <= last && load<u64>(turns + from) === 0) continue;
    for (let vertex = from, end = min(from + 8, last); vertex < end; vertex++) {
      setWord(due, count, vertex);
      count += usize(u32(load<u8>(turns + vertex)) >= AGAIN);
      store<u8>(turns + vertex, 0);
    }
  }
  return count;
}

/**
 * Deals the vertices from `first` up to `last` that are due a visit into batches of about equal cost: at random, or with
 * `hubsFirst` at random within each class. Batch b is then `queue[bounds[b - 1]]` up to `queue[bounds[b]]`, in
 * ascending order. Returns what visiting them all will cost. `due` and `costBefore`, of 33 doubles, are scratch.
 */
export function dealBatches(
  first: usize,
  last: usize,
  salt: u32,
  batches: usize,
  hubsFirst: bool,
  vertexCost: usize,
  starts: usize,
  ends: usize,
  turns: usize,
  queue: usize,
  bounds: usize,
  due: usize,
  costBefore: usize,
): f64 {
  const count = takeDue(first, last, turns, due);
  memory.fill(costBefore, 0, (CLASSES + 1) << 3);
  for (let i: usize = 0; i < count; i++) {
    const cost = vertexCost + wordAt(ends, wordAt(due, i)) - wordAt(starts, wordAt(due, i));
    const nextClass = (hubsFirst ? clz(cost) : 0) + 1;
    setDouble(costBefore, nextClass, doubleAt(costBefore, nextClass) + f64(cost));
  }
  for (let c: usize = 0; c < CLASSES; c++) {
    setDouble(costBefore, c + 1, doubleAt(costBefore, c + 1) + doubleAt(costBefore, c));
  }
  const total = doubleAt(costBefore, CLASSES);

  memory.fill(bounds, 0, (batches + 1) * WORD);
  for (let i: usize = 0; i < count; i++) {
    const vertex = wordAt(due, i);
    const c = hubsFirst ? clz(vertexCost + wordAt(ends, vertex) - wordAt(starts, vertex)) : 0;
    const classCost = doubleAt(costBefore, c + 1) - doubleAt(costBefore, c);
    const place = doubleAt(costBefore, c) + classCost * uniformHash(vertex, salt);
    const batch = min(batches, usize(place * (f64(batches) / total)) + 1);
    store<u8>(turns + vertex, batch);
    addToWord(bounds, batch, 1);
  }
  for (let batch: usize = 0, place = first; batch <= batches; batch++) {
    const size = wordAt(bounds, batch);
    setWord(bounds, batch, place);
    place += size;
  }
  for (let i: usize = 0; i < count; i++) {
    const vertex = wordAt(due, i);
    setWord(queue, addToWord(bounds, load<u8>(turns + vertex), 1), vertex);
  }
  return total;
}
