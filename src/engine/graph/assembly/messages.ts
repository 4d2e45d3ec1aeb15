// The passes of a Pregel superstep that call no user's function. Their tests are unpredictable, so they do not branch.
import { WORD, doubleAt, setDouble, wordAt } from '../../core/memory/assembly/arrays';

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

/**
 * Adds an outbox's numbers `start` up to `end` to the sums of their vertices. A vertex that had none is appended to
 * `receivers`, whose length is `received`. Returns the new length.
 */
export function addMessages(
  start: usize,
  end: usize,
  received: usize,
  vertices: usize,
  messages: usize,
  hasMail: usize,
  sums: usize,
  receivers: usize,
): usize {
  for (let i = start; i < end; i++) {
    const vertex = wordAt(vertices, i);
    const isFirst = load<u8>(hasMail + vertex) === 0;
    // Negative zero is the one number that changes nothing that it is added to.
    const before = select<u64>(u64(1) << 63, load<u64>(sums + (vertex << 3)), isFirst);
    setDouble(sums, vertex, reinterpret<f64>(before) + doubleAt(messages, i));
    store<u8>(hasMail + vertex, 1);
    // The word after the last receiver may be another task's, so a repeated vertex is written back where it was read.
    store<u32>(select<usize>(receivers + received * WORD, vertices + i * WORD, isFirst), vertex);
    received += usize(isFirst);
  }
  return received;
}
