// The passes of a Pregel superstep that call no user's function. Their tests are unpredictable, so they do not branch.
import { doubleAt, setDouble, setWord, wordAt } from '../../core/memory/assembly/arrays';

/** Updates the mirrors `start` up to `end` whose vertices have at least `minStamp`, and returns how many those are. */
export function pullChanged(
  start: usize,
  end: usize,
  minStamp: usize,
  vertices: usize,
  stamps: usize,
  masters: usize,
  mirrors: usize,
): usize {
  let shipped: usize = 0;
  for (let local = start; local < end; local++) {
    const vertex = wordAt(vertices, local);
    const isChanged = wordAt(stamps, vertex) >= minStamp;
    setDouble(mirrors, local, load<f64>(select<usize>(masters + (vertex << 3), mirrors + (local << 3), isChanged)));
    shipped += usize(isChanged);
  }
  return shipped;
}

/** Copies the messages of the mirrors whose vertices have at least the stamp `active`, with NaN for the others. */
export function keepActive(
  count: usize,
  active: usize,
  vertices: usize,
  stamps: usize,
  messages: usize,
  kept: usize,
): void {
  for (let local: usize = 0; local < count; local++) {
    const isActive = wordAt(stamps, wordAt(vertices, local)) >= active;
    store<u64>(kept + (local << 3), load<u64>(messages + (local << 3)) | (u64(isActive) - 1));
  }
}

/** Adds an outbox's numbers `start` up to `end` to the sums of their vertices. */
export function addMessages(
  start: usize,
  end: usize,
  vertices: usize,
  messages: usize,
  hasMail: usize,
  sums: usize,
): void {
  for (let i = start; i < end; i++) {
    const vertex = wordAt(vertices, i);
    // Negative zero is the one number that changes nothing that it is added to.
    const before = select<f64>(doubleAt(sums, vertex), -0.0, load<u8>(hasMail + vertex));
    setDouble(sums, vertex, before + doubleAt(messages, i));
    store<u8>(hasMail + vertex, 1);
  }
}

/** Lists those of the vertices `start` up to `end` that have mail, from `receivers[start]` on. Returns the list's end. */
export function listReceivers(start: usize, end: usize, hasMail: usize, receivers: usize): usize {
  let place = start;
  for (let vertex = start; vertex < end; vertex++) {
    setWord(receivers, place, vertex);
    place += load<u8>(hasMail + vertex);
  }
  return place;
}

/** Gives mail to those of the vertices `start` up to `end` that have a degree, lists them, and returns their number. */
export function listTargets(start: usize, end: usize, degrees: usize, hasMail: usize, receivers: usize): usize {
  for (let vertex = start; vertex < end; vertex++) store<u8>(hasMail + vertex, u8(wordAt(degrees, vertex) > 0));
  return listReceivers(start, end, hasMail, receivers) - start;
}

/** The total degree of the receivers `start` up to `end`. */
export function countArcs(start: usize, end: usize, receivers: usize, degrees: usize): usize {
  let arcs: usize = 0;
  for (let i = start; i < end; i++) arcs += wordAt(degrees, wordAt(receivers, i));
  return arcs;
}
