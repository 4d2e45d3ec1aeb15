import { uniformFrom } from '../../src/engine/core/common/random.ts';
import { drawRmatEdges } from '../../src/engine/graph/operators/rmat.ts';

// The bytes of every generated input depend on this seeding.
const DISCARDED_WORDS = 16;
const stateOf = (seed: number): Int32Array => Int32Array.of(0x9e3779b9, 0x243f6a88, 0xb7e15162, seed);

/** Uniform numbers in [0, 1). */
export function uniformRandom(seed: number): () => number {
  return uniformFrom(stateOf(seed), DISCARDED_WORDS);
}

function normal(random: () => number): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

function permutation(length: number, random: () => number): Int32Array {
  const order = Int32Array.from({ length }, (_, i) => i);
  for (let i = length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [order[i], order[j]] = [order[j], order[i]];
  }
  return order;
}

const EDGES_PER_CHUNK = 2 ** 14;
/** An id has at most ten digits, and a space or a line break follows it. */
const MAX_ID_BYTES = 11;
const [ZERO, SPACE, LINE_FEED] = new TextEncoder().encode('0 \n');

function edgeListOf(sources: Int32Array, targets: Int32Array): Uint8Array {
  const text = new Uint8Array(2 * sources.length * MAX_ID_BYTES);
  let start = text.length;
  function prepend(id: number, ending: number): void {
    text[--start] = ending;
    do text[--start] = ZERO + (id % 10);
    while ((id = (id / 10) | 0) > 0);
  }
  for (let edge = sources.length - 1; edge >= 0; edge--) {
    prepend(targets[edge], LINE_FEED);
    prepend(sources[edge], SPACE);
  }
  return text.subarray(start);
}

/**
 * Graph500's R-MAT with shuffled ids and, by default, 16 edges for each vertex, as chunks of whole lines. Duplicates
 * and loops are kept, as they are there.
 */
export function* rmatText(scale: number, seed: number, edges = 16 * 2 ** scale): Generator<Uint8Array> {
  const state = stateOf(seed);
  const ids = permutation(2 ** scale, uniformFrom(state, DISCARDED_WORDS));
  for (let left = edges; left > 0; left -= EDGES_PER_CHUNK) {
    const [sources, targets] = [0, 1].map(() => new Int32Array(Math.min(left, EDGES_PER_CHUNK)));
    drawRmatEdges(state, scale, sources, targets);
    for (const ends of [sources, targets]) for (let edge = 0; edge < ends.length; edge++) ends[edge] = ids[ends[edge]];
    yield edgeListOf(sources, targets);
  }
}

export function* rmatLines(scale: number, seed: number): Generator<string> {
  const decoder = new TextDecoder();
  for (const chunk of rmatText(scale, seed)) yield* decoder.decode(chunk).trimEnd().split('\n');
}

export interface RatingsShape {
  users: number;
  items: number;
  count: number;
}

const PLANTED_RANK = 10;
const MIN_RATINGS_PER_USER = 20;

/** Log-normal activity, adding up to exactly `count`. */
function ratingsPerUser({ users, items, count }: RatingsShape, random: () => number): Int32Array {
  const most = Math.floor(items * 0.6);
  const activity = Float64Array.from({ length: users }, () => Math.exp(1.1 * normal(random)));
  const unit = (count - MIN_RATINGS_PER_USER * users) / activity.reduce((a, b) => a + b);
  const counts = Int32Array.from(activity, (share) => Math.min(most, MIN_RATINGS_PER_USER + Math.floor(share * unit)));
  for (let left = count - counts.reduce((a, b) => a + b), user = 0; left > 0; user = (user + 1) % users) {
    if (counts[user] >= most) continue;
    counts[user]++;
    left--;
  }
  return counts;
}

/** Distinct pairs with ids from 1: a signal of rank 10 plus noise of deviation 0.5, in half stars. */
export function* ratingLines(shape: RatingsShape, random: () => number): Generator<string> {
  const { users, items } = shape;
  // The first dimension carries the mean and the item's bias, so that the planted matrix has exactly that rank.
  const plant = (rows: number, mean: number, deviation: number): Float64Array =>
    Float64Array.from({ length: rows * PLANTED_RANK }, (_, i) =>
      i % PLANTED_RANK ? 0.45 * normal(random) : mean + deviation * normal(random),
    );
  const userFactors = plant(users, 1, 0.08);
  const itemFactors = plant(items, 3.4, 0.35);
  const counts = ratingsPerUser(shape, random);

  // An item's popularity is proportional to 1 / (its place + offset).
  const itemAtPlace = permutation(items, random);
  const offset = items / 100;
  const lastRater = new Int32Array(items).fill(-1);
  yield 'user,item,rating';
  for (let user = 0; user < users; user++) {
    for (let rated = 0; rated < counts[user];) {
      const item = itemAtPlace[Math.floor(offset * ((1 + items / offset) ** random() - 1))];
      if (lastRater[item] === user) continue;
      lastRater[item] = user;
      rated++;
      let score = 0.5 * normal(random);
      for (let k = 0; k < PLANTED_RANK; k++) {
        score += userFactors[user * PLANTED_RANK + k] * itemFactors[item * PLANTED_RANK + k];
      }
      yield `${user + 1},${item + 1},${Math.min(5, Math.max(0.5, Math.round(score * 2) / 2))}`;
    }
  }
}
