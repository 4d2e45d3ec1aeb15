import type { StoredBlock } from './block-store.ts';

/** A line keeps this many rounds whatever their size, and older ones up to the two limits. */
const MIN_ROUNDS = 3;
const MAX_ROUNDS = 100;
const MAX_BYTES = 64 * 2 ** 20;

/** The blocks from one line that one job was the last to use. */
interface Round {
  blocks: Set<StoredBlock>;
  bytes: number;
}

/**
 * Finds what a loop of jobs has left behind. Each round of k-means shuffles anew and never looks back, so its outputs
 * would fill the whole budget before the first was evicted.
 */
export class Rounds {
  /** Oldest first. */
  private readonly byLine = new Map<string, Round[]>();
  private readonly roundOf = new WeakMap<StoredBlock, Round>();

  /** Takes the blocks that a job has used, and gives those that they make too old to keep. */
  add(used: StoredBlock[]): StoredBlock[] {
    const newest = new Map<string, Round>();
    for (const stored of used) {
      this.forget(stored);
      const round = newest.get(stored.line) ?? { blocks: new Set(), bytes: 0 };
      round.blocks.add(stored);
      round.bytes += stored.bytes;
      newest.set(stored.line, round);
      this.roundOf.set(stored, round);
    }
    return [...newest].flatMap(([line, round]) => {
      const rounds = [...(this.byLine.get(line) ?? []).filter(({ blocks }) => blocks.size > 0), round];
      this.byLine.set(line, rounds);
      let bytes = 0;
      const tooOld = rounds.findLastIndex((older, position) => {
        const age = rounds.length - position;
        return age > MAX_ROUNDS || (age > MIN_ROUNDS && (bytes += older.bytes) > MAX_BYTES);
      });
      return rounds.splice(0, tooOld + 1).flatMap(({ blocks }) => [...blocks]);
    });
  }

  forget(stored: StoredBlock): void {
    const round = this.roundOf.get(stored);
    if (round?.blocks.delete(stored)) round.bytes -= stored.bytes;
  }
}
