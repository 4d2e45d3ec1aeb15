import { mix32 } from '../core/common/murmur.ts';
import { countUp, filterRecords, flatMapRecords, mapRecords, type Records } from './records.ts';

/** Uniform numbers in [0, 1). The nth depends only on the seed, the partition and n, so samples nest. */
export function uniformSampler(seed: number, partition: number): () => number {
  const stream = mix32(mix32(seed) + partition);
  let position = 0;
  return () => (mix32(mix32(position++ ^ stream) + stream) >>> 0) / 2 ** 32;
}

/** Keeps the records whose draw is in [low, high). */
export function bernoulliSample(next: Records, draw: () => number, low: number, high: number): Records {
  return filterRecords(next, () => {
    const drawn = draw();
    return drawn >= low && drawn < high;
  });
}

/** Repeats each record a Poisson number of times, by counting the exponential gaps that fit within `mean`. */
export function poissonSample(next: Records, draw: () => number, mean: number): Records {
  return flatMapRecords(next, (record) => {
    let times = 0;
    for (let elapsed = -Math.log(1 - draw()); elapsed < mean; elapsed -= Math.log(1 - draw())) times++;
    return mapRecords(countUp(times), () => record);
  });
}

/** `count` positions below `total`, in random order. Without replacement there are at most `total`. */
export function choosePositions(total: number, count: number, seed: number, withReplacement: boolean): number[] {
  const draw = uniformSampler(seed, 0);
  if (withReplacement) return Array.from({ length: total > 0 ? count : 0 }, () => Math.floor(draw() * total));
  // A Fisher-Yates shuffle that stores only the places it has changed.
  const moved = new Map<number, number>();
  return Array.from({ length: Math.min(count, total) }, (_, place) => {
    const other = place + Math.floor(draw() * (total - place));
    const chosen = moved.get(other) ?? other;
    moved.set(other, moved.get(place) ?? place);
    return chosen;
  });
}
