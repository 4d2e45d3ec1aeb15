import type { StoredBlock } from './dataset.ts';

/** Each notebook line keeps its newest generations whatever their size, and older ones up to the two limits below. */
const MIN_GENERATIONS = 3;
const MAX_GENERATIONS = 100;
const MAX_BYTES = 64 * 2 ** 20;

/** The blocks made by one notebook line and last used by one job. */
interface Generation {
  blocks: Set<StoredBlock>;
  bytes: number;
}

/**
 * Finds the blocks that a loop of jobs no longer needs. Each iteration of k-means writes a new shuffle and never reads the
 * old ones, which would fill the whole budget before the first was evicted.
 */
export class BlockGenerations {
  /** Oldest first. */
  private readonly byLine = new Map<string, Generation[]>();
  private readonly generationOf = new WeakMap<StoredBlock, Generation>();

  /** Takes the blocks that a job has used, as a new generation, and gives the blocks that have expired. */
  add(used: StoredBlock[]): StoredBlock[] {
    const newest = new Map<string, Generation>();
    for (const stored of used) {
      this.forget(stored);
      const generation = newest.get(stored.line) ?? { blocks: new Set(), bytes: 0 };
      generation.blocks.add(stored);
      generation.bytes += stored.bytes;
      newest.set(stored.line, generation);
      this.generationOf.set(stored, generation);
    }
    return [...newest].flatMap(([line, generation]) => {
      const generations = [...(this.byLine.get(line) ?? []).filter(({ blocks }) => blocks.size > 0), generation];
      this.byLine.set(line, generations);
      let bytes = 0;
      const tooOld = generations.findLastIndex((older, position) => {
        const age = generations.length - position;
        return age > MAX_GENERATIONS || (age > MIN_GENERATIONS && (bytes += older.bytes) > MAX_BYTES);
      });
      return generations.splice(0, tooOld + 1).flatMap(({ blocks }) => [...blocks]);
    });
  }

  forget(stored: StoredBlock): void {
    const generation = this.generationOf.get(stored);
    if (generation?.blocks.delete(stored)) generation.bytes -= stored.bytes;
  }
}
