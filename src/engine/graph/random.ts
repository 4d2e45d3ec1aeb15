import { mix32 } from '../data/columns/scratch.ts';

/** Uniform numbers in [0, 1), the same on every host. Streams with different `stream` numbers are unrelated. */
export function seededRandom(seed: number, stream = 0): () => number {
  // Method: Doty-Humphrey's sfc32.
  const state = Int32Array.of(mix32(seed), mix32(Math.floor(seed / 2 ** 32) + 1), mix32(stream + 2), 1);
  function next(): number {
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return (sum >>> 0) / 2 ** 32;
  }
  for (let warming = 0; warming < 12; warming++) next();
  return next;
}

/** Fills `order` with its own positions, shuffled. */
export function fillShuffled(order: Int32Array, random: () => number): Int32Array {
  for (let i = 0; i < order.length; i++) {
    const place = Math.floor(random() * (i + 1));
    order[i] = order[place];
    order[place] = i;
  }
  return order;
}
