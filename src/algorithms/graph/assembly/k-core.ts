import { setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';

/**
 * Removes the vertices `queue[from]` up to `queue[to]`, decrementing their neighbours' degrees to no less than `k`. A
 * neighbour that reaches `k` is appended to the queue, whose length is `queued`. Returns the new length. The loop is
 * branch-free, since both tests are unpredictable.
 */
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
  for (let next = from; next < to; next++) {
    const vertex = wordAt(queue, next);
    for (let i = wordAt(starts, vertex), end = wordAt(ends, vertex); i < end; i++) {
      const neighbor = wordAt(neighbors, i);
      const degree = wordAt(degrees, neighbor);
      setWord(degrees, neighbor, degree - usize(degree > k));
      setWord(queue, queued, neighbor);
      queued += usize(degree === k + 1);
    }
  }
  return queued;
}
