import { mix32 } from '../core/common/murmur.ts';
import { countUp, filterRecords, flatMapRecords, mapRecords, type Records } from './records.ts';

/** Numbers in [0, 1), of which the nth depends on the seed, the partition and n alone. So smaller samples nest in larger. */
export function drawsFor(seed: number, partition: number): () => number {
  const stream = mix32(mix32(seed) + partition);
  let position = 0;
  return () => (mix32(mix32(position++ ^ stream) + stream) >>> 0) / 2 ** 32;
}

/** The records whose draw lies from `low` up to `high`. */
export function keepBetween(next: Records, draw: () => number, low: number, high: number): Records {
  return filterRecords(next, () => {
    const drawn = draw();
    return drawn >= low && drawn < high;
  });
}

/** Each record a Poisson number of times: as many as the arrivals, at exponential gaps, that fall within `mean`. */
export function repeatAtRandom(next: Records, draw: () => number, mean: number): Records {
  return flatMapRecords(next, (record) => {
    let times = 0;
    for (let elapsed = -Math.log(1 - draw()); elapsed < mean; elapsed -= Math.log(1 - draw())) times++;
    return mapRecords(countUp(times), () => record);
  });
}

/** `count` positions below `total`, in random order. Without replacement there are at most `total`. */
export function choosePositions(total: number, count: number, seed: number, withReplacement: boolean): number[] {
  const draw = drawsFor(seed, 0);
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
