import { WORD, doubleAt, setDouble, wordAt } from '../../core/memory/assembly/arrays';

export function fillMirrors(values: usize, vertices: usize, count: usize, mirrors: usize): void {
  for (let local: usize = 0; local < count; local++)
    setDouble(mirrors, local, doubleAt(values, wordAt(vertices, local)));
}

// @inline
function valueOf(mirrors: usize, edge: usize, ahead: usize): f64 {
  return doubleAt(mirrors, load<u32>(edge + ahead * WORD));
}

/** For each of `targets` groups of edges, adds up the mirrors of their sources. */
export function sumGroups(offsets: usize, targets: usize, sources: usize, mirrors: usize, sums: usize): void {
  let edge = sources;
  for (let target: usize = 0; target < targets; target++) {
    const end = sources + wordAt(offsets, target + 1) * WORD;
    let sum: f64 = 0;
    // Unrolled by four, to shorten the dependency chain of additions at high-degree vertices.
    for (; edge + 4 * WORD < end; edge += 4 * WORD) {
      sum +=
        valueOf(mirrors, edge, 0) + valueOf(mirrors, edge, 1) + (valueOf(mirrors, edge, 2) + valueOf(mirrors, edge, 3));
    }
    if (edge < end) sum += sumTail(mirrors, edge, end);
    setDouble(sums, target, sum);
    edge = end;
  }
}

/**
 * Sums the last one to four edges of a group. A branch on the count would mispredict, so it always reads four values
 * and zeroes the duplicates.
 */
// @inline
function sumTail(mirrors: usize, edge: usize, end: usize): f64 {
  const last = end - WORD;
  const second = select<f64>(valueOf(mirrors, min(edge + WORD, last), 0), 0, edge + WORD < last);
  const third = select<f64>(valueOf(mirrors, min(edge + 2 * WORD, last), 0), 0, edge + 2 * WORD < last);
  const fourth = select<f64>(valueOf(mirrors, last, 0), 0, edge < last);
  return valueOf(mirrors, edge, 0) + second + (third + fourth);
}

export function sumWeightedGroups(
  offsets: usize,
  targets: usize,
  sources: usize,
  mirrors: usize,
  sums: usize,
  weights: usize,
): void {
  for (let target: usize = 0, edge: usize = 0; target < targets; target++) {
    let sum: f64 = 0;
    for (const end = wordAt(offsets, target + 1); edge < end; edge++) {
      sum += doubleAt(weights, edge) * doubleAt(mirrors, wordAt(sources, edge));
    }
    setDouble(sums, target, sum);
  }
}

/** Adds the sums of the local ids `start` up to `end` to the totals of their vertices. */
export function addToMasters(vertices: usize, sums: usize, start: usize, end: usize, totals: usize): void {
  for (let local = start; local < end; local++) {
    const vertex = wordAt(vertices, local);
    setDouble(totals, vertex, doubleAt(totals, vertex) + doubleAt(sums, local));
  }
}

export function clearDoubles(array: usize, start: usize, end: usize): void {
  for (let index = start; index < end; index++) setDouble(array, index, 0);
}
