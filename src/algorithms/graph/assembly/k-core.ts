import { setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';

const PREFETCH_LISTS: usize = 16;

export function startPeeling(count: usize, starts: usize, ends: usize, degrees: usize, remaining: usize): void {
  for (let vertex: usize = 0; vertex < count; vertex++) {
    setWord(degrees, vertex, wordAt(ends, vertex) - wordAt(starts, vertex));
    setWord(remaining, vertex, vertex);
  }
}

/**
 * Finds the least degree above `k` among the first `listed` vertices of `remaining`. Appends those that have it to the
 * queue, whose length is `queued`, and returns the new length. Vertices that were peeled before leave `remaining`.
 */
export function queueLevel(
  k: i32,
  listed: usize,
  queued: usize,
  queue: usize,
  degrees: usize,
  remaining: usize,
): usize {
  let end = queued;
  for (let i: usize = 0, kept: usize = 0, least: usize = u32.MAX_VALUE; i < listed; i++) {
    const vertex = wordAt(remaining, i);
    const degree = wordAt(degrees, vertex);
    if (<i32>degree <= k) continue;
    setWord(remaining, kept++, vertex);
    if (degree > least) continue;
    if (degree < least) end = queued;
    least = degree;
    setWord(queue, end++, vertex);
  }
  return end;
}

/** Lowers a vertex's degree to no less than `k`, and queues it if it reaches that. Returns the queue's new length. */
// @inline
function lowerDegree(vertex: usize, k: usize, queued: usize, queue: usize, degrees: usize): usize {
  const degree = wordAt(degrees, vertex);
  setWord(degrees, vertex, degree - usize(degree > k));
  if (degree === k + 1) setWord(queue, queued++, vertex);
  return queued;
}

/** Removes the vertices from `queue[from]` up to `queue[to]` or the queue's growing end, and returns its length. */
export function peel(
  k: usize,
  from: usize,
  to: usize,
  queued: usize,
  queue: usize,
  degrees: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
): usize {
  for (let next = from; next < min(to, queued); next++) {
    const vertex = wordAt(queue, next);
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++)
      queued = lowerDegree(wordAt(neighbors, i), k, queued, queue, degrees);
  }
  return queued;
}

/**
 * Cuts the queue from `from` on into at most `maxShares` shares of about `shareSize` entries, and adds their vertices to
 * the bitmap `removed`. Share s has the places `cuts[2s]` up to `cuts[2s + 2]`, and `cuts[2s + 1]` entries come before
 * it. Returns the number of shares. The caller must allow for `maxShares * shareSize` entries and one more list.
 */
export function cutShares(
  from: usize,
  queued: usize,
  shareSize: usize,
  maxShares: usize,
  queue: usize,
  starts: usize,
  ends: usize,
  removed: usize,
  cuts: usize,
): usize {
  let shares: usize = 0;
  let next = from;
  for (let entries: usize = 0; next < queued && entries < maxShares * shareSize; shares++) {
    setWord(cuts, 2 * shares, next);
    setWord(cuts, 2 * shares + 1, entries);
    for (const limit = (entries / shareSize + 1) * shareSize; next < queued && entries < limit; next++) {
      const vertex = wordAt(queue, next);
      entries += wordAt(ends, vertex) - wordAt(starts, vertex);
      setWord(removed, vertex >> 5, wordAt(removed, vertex >> 5) | (1 << vertex));
    }
  }
  setWord(cuts, 2 * shares, next);
  return shares;
}

/** Copies to `found` the neighbours of `queue[from]` up to `queue[to]` that are not `removed`, and returns their number. */
export function findLiveNeighbors(
  from: usize,
  to: usize,
  queue: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  removed: usize,
  found: usize,
): usize {
  let count: usize = 0;
  for (let next = from; next < to; next++) {
    if ((next - from) % PREFETCH_LISTS === 0) {
      for (let ahead = next; ahead < min(to, next + PREFETCH_LISTS); ahead++)
        wordAt(neighbors, wordAt(starts, wordAt(queue, ahead)));
    }
    const vertex = wordAt(queue, next);
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++) {
      const neighbor = wordAt(neighbors, i);
      setWord(found, count, neighbor);
      count += ~(wordAt(removed, neighbor >> 5) >> neighbor) & 1;
    }
  }
  return count;
}

/** Lowers the degrees of the `count` vertices in `found`, and returns the queue's new length. */
export function lowerDegrees(k: usize, count: usize, queued: usize, queue: usize, degrees: usize, found: usize): usize {
  for (let i: usize = 0; i < count; i++) queued = lowerDegree(wordAt(found, i), k, queued, queue, degrees);
  return queued;
}
