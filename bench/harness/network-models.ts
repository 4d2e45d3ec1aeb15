// Generated data with the traits that make real data hard to sample: hubs, communities, deep trees and long tails.
import type { RatingsShape } from './generators.ts';

type Random = () => number;

function pick<T>(from: T[], random: Random): T {
  return from[Math.floor(random() * from.length)];
}

export interface SocialShape {
  vertices: number;
  /** The mean of the edges that a new vertex brings. */
  degree: number;
  communities: number;
}

/** Preferential attachment that closes triangles (Holme and Kim, 2002), mostly within a vertex's own community. */
export function* socialLines({ vertices, degree, communities }: SocialShape, random: Random): Generator<string> {
  const [TRIANGLE_CHANCE, STRANGER_CHANCE, REPLY_CHANCE] = [0.5, 0.05, 0.3];
  const neighbors = Array.from({ length: vertices }, (): number[] => []);
  const endsIn = Array.from({ length: communities }, (_, first) => [first]);
  for (let v = communities; v < vertices; v++) {
    const ends = endsIn[Math.floor(communities * random() ** 2)];
    const chosen = new Set<number>();
    let last = pick(ends, random);
    for (let left = 1 - (degree - 1) * Math.log(1 - random()); left >= 1; left--) {
      chosen.add(last);
      const closesTriangle = random() < TRIANGLE_CHANCE && neighbors[last].length > 0;
      last = pick(closesTriangle ? neighbors[last] : random() < STRANGER_CHANCE ? pick(endsIn, random) : ends, random);
    }
    for (const u of chosen) {
      neighbors[u].push(v);
      neighbors[v].push(u);
      ends.push(u, v);
      yield `${v} ${u}`;
      if (random() < REPLY_CHANCE) yield `${u} ${v}`;
    }
  }
}

/** A tree in which a few parents have most children, with a link across it for every other vertex. */
export function* taxonomyLines(vertices: number, random: Random): Generator<string> {
  const parents = [0];
  for (let v = 1; v < vertices; v++) {
    const parent = random() < 0.3 ? Math.floor(random() * v) : pick(parents, random);
    parents.push(parent);
    yield `${v} ${parent}`;
    if (random() < 0.5) yield `${Math.floor(random() * v)} ${v}`;
  }
}

/** A third of the vertices each link to ten at random, and the rest to none. */
export function* overlayLines(vertices: number, random: Random): Generator<string> {
  for (let v = 0; v < vertices; v += 3) for (let i = 0; i < 10; i++) yield `${v} ${Math.floor(random() * vertices)}`;
}

/** Most users and most items have only a few ratings. The count is approximate. */
export function* longTailRatingLines({ users, items, count }: RatingsShape, random: Random): Generator<string> {
  const activity = Array.from({ length: users }, () => (1 - 0.995 * random()) ** -0.8);
  const unit = count / activity.reduce((a, b) => a + b);
  const offset = items / 500;
  yield 'user,item,rating';
  for (const [user, share] of activity.entries()) {
    const drawItem = (): number => Math.floor(offset * ((1 + items / offset) ** random() - 1));
    for (const item of new Set(Array.from({ length: Math.ceil(share * unit) }, drawItem))) {
      yield `${user},${item},${1 + ((user + item) % 3) + Math.floor(3 * random())}`;
    }
  }
}
