// One level of a breadth-first search, for the vertices `first` up to `last`. Tasks that reach the same vertex at once
// write the same depth, so they need no atomic operation.
import { setDouble, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';

const UNREACHED: usize = 0x7fffffff;

/** Each vertex at the depth `level` gives the next depth to its unreached neighbours. */
export function pushLevel(
  first: usize,
  last: usize,
  level: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  depths: usize,
): void {
  for (let vertex = first; vertex < last; vertex++) {
    if (wordAt(depths, vertex) !== level) continue;
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++) {
      const neighbor = wordAt(neighbors, i);
      if (wordAt(depths, neighbor) === UNREACHED) setWord(depths, neighbor, level + 1);
    }
  }
}

/**
 * Each unreached vertex takes the next depth as soon as it finds a neighbour at the depth `level`. Gives the number of
 * vertices at that next depth.
 */
export function pullLevel(
  first: usize,
  last: usize,
  level: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  depths: usize,
): usize {
  let found: usize = 0;
  for (let vertex = first; vertex < last; vertex++) {
    if (wordAt(depths, vertex) <= level) continue;
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++) {
      if (wordAt(depths, wordAt(neighbors, i)) !== level) continue;
      setWord(depths, vertex, level + 1);
      found++;
      break;
    }
  }
  return found;
}

/** Writes three words to `sizes`: the vertices reached at `level` or deeper, their entries, and the entries of the unreached. */
export function measureFrontier(
  first: usize,
  last: usize,
  level: usize,
  starts: usize,
  ends: usize,
  depths: usize,
  sizes: usize,
): void {
  let vertices: usize = 0;
  let entries: usize = 0;
  let unreachedEntries: usize = 0;
  for (let vertex = first; vertex < last; vertex++) {
    const depth = wordAt(depths, vertex);
    const degree = wordAt(ends, vertex) - wordAt(starts, vertex);
    const isInFrontier = usize(depth - level < UNREACHED - level);
    vertices += isInFrontier;
    entries += isInFrontier * degree;
    unreachedEntries += usize(depth === UNREACHED) * degree;
  }
  setWord(sizes, 0, vertices);
  setWord(sizes, 1, entries);
  setWord(sizes, 2, unreachedEntries);
}

/** Turns depths into doubles, with infinity for the unreached. */
export function depthsToDistances(first: usize, last: usize, depths: usize, distances: usize): void {
  for (let vertex = first; vertex < last; vertex++) {
    const depth = wordAt(depths, vertex);
    setDouble(distances, vertex, select<f64>(Infinity, <f64>depth, depth === UNREACHED));
  }
}
