import { mix32 } from './murmur.ts';

/** Doty-Humphrey's Small Fast Counting generator: random 32-bit words. It updates the four words of `state` in place. */
export function sfc32(state: Int32Array): () => number {
  return () => {
    const sum = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
    return sum;
  };
}

/** Fills `words` with what `sfc32` would give next, several times faster. */
export function fillRandomWords(state: Int32Array, words: Int32Array): void {
  let a = state[0];
  let b = state[1];
  let c = state[2];
  let counter = state[3];
  for (let i = 0; i < words.length; i++) {
    const sum = (((a + b) | 0) + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    words[i] = sum;
  }
  state.set([a, b, c, counter]);
}

/** Uniform numbers in [0, 1) from `sfc32`. The first `discarded` words are dropped, as they still resemble the seed. */
export function uniformFrom(state: Int32Array, discarded: number): () => number {
  const nextWord = sfc32(state);
  for (let i = 0; i < discarded; i++) nextWord();
  return () => (nextWord() >>> 0) / 2 ** 32;
}

/** A state of `sfc32` that no longer resembles the seed. Streams with different `stream` numbers are unrelated. */
export function seededState(seed: number, stream = 0): Int32Array {
  const state = Int32Array.of(mix32(seed), mix32(Math.floor(seed / 2 ** 32) + 1), mix32(stream + 2), 1);
  fillRandomWords(state, new Int32Array(12));
  return state;
}

/** Uniform numbers in [0, 1), the same on every host. */
export function seededRandom(seed: number, stream = 0): () => number {
  return uniformFrom(seededState(seed, stream), 0);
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

/** A number in [0, 1) that depends on two integers alone. */
export function uniformHash(a: number, b: number): number {
  let hash = Math.imul(a + 1, 0x9e3779b1) ^ Math.imul(b + 1, 0x85ebca77);
  hash = Math.imul(hash ^ (hash >>> 16), 0x7feb352d);
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
