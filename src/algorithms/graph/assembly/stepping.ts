import { doubleAt, setDouble, setWord, wordAt } from '../../../engine/core/memory/assembly/arrays';

/**
 * Lists those of the vertices `first` up to `last` that wait at a distance of at most `threshold`, with that distance,
 * from the place `first` of `chosen` and `chosenAt` on. Gives how many they are.
 */
export function chooseNearest(
  first: usize,
  last: usize,
  threshold: f64,
  distances: usize,
  followedAt: usize,
  chosen: usize,
  chosenAt: usize,
): usize {
  let place = first;
  for (let vertex = first; vertex < last; vertex++) {
    const distance = doubleAt(distances, vertex);
    setWord(chosen, place, vertex);
    setDouble(chosenAt, place, distance);
    place += usize(distance < doubleAt(followedAt, vertex)) & usize(distance <= threshold);
  }
  return place - first;
}

/** Follows the edges of the chosen vertices at the places `first` up to `last`, and gives the number of those edges. */
export function followChosen(
  first: usize,
  last: usize,
  distances: usize,
  followedAt: usize,
  chosen: usize,
  chosenAt: usize,
  starts: usize,
  ends: usize,
  neighbors: usize,
  weights: usize,
): usize {
  let followed: usize = 0;
  for (let place = first; place < last; place++) {
    const vertex = wordAt(chosen, place);
    const own = doubleAt(chosenAt, place);
    const end = wordAt(ends, vertex);
    for (let i = wordAt(starts, vertex); i < end; i++) {
      const distance = own + doubleAt(weights, i);
      const entry = distances + (wordAt(neighbors, i) << 3);
      for (let known = load<f64>(entry); distance < known; known = load<f64>(entry))
        atomic.cmpxchg<u64>(entry, reinterpret<u64>(known), reinterpret<u64>(distance));
    }
    setDouble(followedAt, vertex, own);
    followed += end - wordAt(starts, vertex);
  }
  return followed;
}
