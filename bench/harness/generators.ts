import { uniformFrom } from '../../src/engine/core/common/random.ts';

/** Uniform numbers in [0, 1). The bytes of every generated input depend on this seeding. */
export function uniformRandom(seed: number): () => number {
  return uniformFrom(Int32Array.of(0x9e3779b9, 0x243f6a88, 0xb7e15162, seed), 16);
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

/** Graph500's R-MAT with, by default, 16 edges for each vertex. Duplicates and loops are kept, as they are there. */
export function* rmatLines(scale: number, random: () => number, edges = 16 * 2 ** scale): Generator<string> {
  const [topLeft, topRight, bottomLeft] = [0.57, 0.19, 0.19];
  const top = topLeft + topRight;
  const ids = permutation(2 ** scale, random);
  for (let edge = 0; edge < edges; edge++) {
    let [src, dst] = [0, 0];
    for (let bit = 0; bit < scale; bit++) {
      const draw = random();
      src = (src << 1) | Number(draw >= top);
      dst = (dst << 1) | Number((draw >= topLeft && draw < top) || draw >= top + bottomLeft);
    }
    yield `${ids[src]} ${ids[dst]}`;
  }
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
