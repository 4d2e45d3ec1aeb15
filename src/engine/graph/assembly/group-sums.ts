import { WORD, doubleAt, setDouble, wordAt } from '../../core/memory/assembly/arrays';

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
