import { parseNotebook } from '../../notebook/format/parse.ts';

/** An earlier version of a notebook. Its text is stored separately, under `id`. */
export interface Version {
  id: string;
  savedAt: number;
  /** In characters. */
  size: number;
  /** Why the version was kept, if it is not a periodic snapshot. */
  note?: string;
  /** The fingerprint of the published text that the version comes from. */
  edition?: string;
}

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Up to each age, one version is kept for each interval. */
const THINNING = [
  { age: HOUR, interval: 1 },
  { age: DAY, interval: 20 * MINUTE },
  { age: 30 * DAY, interval: DAY },
  { age: Infinity, interval: 7 * DAY },
];
const NEVER_THINNED = 20;
const MAX_VERSIONS = 300;
const MAX_CHARACTERS = 50_000_000;
/** In characters: more than deleting a word removes. */
const LARGE_REMOVAL = 30;

/** Whether the text that a save replaces should go into the history, which was last added to at `keptAt`. */
export function isWorthKeeping(old: string, next: string, keptAt: number, now: number): boolean {
  return now - keptAt >= MINUTE || removedLength(old, next) >= LARGE_REMOVAL || filledCells(next) < filledCells(old);
}

function filledCells(markdown: string): number {
  return parseNotebook(markdown).filter(({ source }) => source.trim()).length;
}

function removedLength(old: string, next: string): number {
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return old.length - head - tail;
}

/**
 * Selects the versions to keep from a list that has the latest first. Versions with a note are never dropped for their
 * age, and are the last to be dropped for the limits on count and size.
 */
export function thinVersions(versions: readonly Version[], now: number): Version[] {
  const filled = new Set<string>();
  const kept = versions.filter(({ savedAt, note }, i) => {
    if (note || i < NEVER_THINNED) return true;
    const { interval } = THINNING.find(({ age }) => now - savedAt < age)!;
    const slot = `${interval} ${Math.floor(savedAt / interval)}`;
    return !filled.has(slot) && filled.add(slot);
  });
  let size = kept.reduce((sum, version) => sum + version.size, 0);
  while (kept.length > 1 && (kept.length > MAX_VERSIONS || size > MAX_CHARACTERS)) {
    size -= kept.splice(
      kept.findLastIndex(({ note }, i) => !note && i >= NEVER_THINNED),
      1,
    )[0].size;
  }
  return kept;
}
