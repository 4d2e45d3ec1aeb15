// @inline
function wordAt(array: usize, index: usize): usize {
  return load<u32>(array + (index << 2));
}

// @inline
function addTo(array: usize, index: usize, amount: usize): void {
  store<u32>(array + (index << 2), wordAt(array, index) + amount);
}

/** Notes the mark of the vertex at `entry`, but moves on only past a real one: no branch could predict which is. */
// @inline
function noteMark(marks: usize, entry: usize, next: usize): usize {
  const mark = load<u16>(marks + (load<u32>(entry) << 1));
  store<u16>(next, mark);
  return next + (usize(mark !== 0) << 1);
}

/**
 * Finds the triangles whose lowest corner is `u`, and adds each to `gains` at all three corners. `marks` has 16 bits
 * for each vertex and `tally` 32 for each neighbour of `u` and one more; both are zero before and after. `found` has
 * 16 bits for each of those too.
 */
export function closeTriangles(
  u: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  marks: usize,
  found: usize,
  tally: usize,
  gains: usize,
): void {
  const own = neighbors + (wordAt(starts, u) << 2);
  const degree = wordAt(ends, u) - wordAt(starts, u);
  for (let i: usize = 0; i < degree; i++) store<u16>(marks + (wordAt(own, i) << 1), i + 1);

  for (let i: usize = 0; i < degree; i++) {
    const v = wordAt(own, i);
    const end = neighbors + (wordAt(ends, v) << 2);
    let entry = neighbors + (wordAt(starts, v) << 2);
    let next = found;
    for (; entry + 16 <= end; entry += 16) {
      next = noteMark(marks, entry + 4, noteMark(marks, entry, next));
      next = noteMark(marks, entry + 12, noteMark(marks, entry + 8, next));
    }
    for (; entry < end; entry += 4) next = noteMark(marks, entry, next);
    for (let mark = found; mark < next; mark += 2) addTo(tally, load<u16>(mark), 1);
    addTo(tally, i + 1, (next - found) >> 1);
    addTo(gains, u, (next - found) >> 1);
  }

  for (let i: usize = 0; i < degree; i++) {
    addTo(gains, wordAt(own, i), wordAt(tally, i + 1));
    store<u32>(tally + ((i + 1) << 2), 0);
    store<u16>(marks + (wordAt(own, i) << 1), 0);
  }
}
