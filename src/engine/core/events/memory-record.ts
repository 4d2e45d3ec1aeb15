import type { DatasetState, DroppedBlocks, EventOf, Holding } from './events.ts';
import { halveOlder } from './records.ts';

const MAX_DATASETS = 5000;
const MAX_DROPS = 200;
const MAX_SAMPLES = 2000;

/** Blocks of one dataset that are dropped for one cause within this time are reported together. */
const DROP_MERGE_WINDOW_MS = 2000;

/** The part of the event log that is about shared memory and the blocks in it. */
export class MemoryRecord {
  budget = 0;
  usedBytes = 0;
  /** Thinned out as it grows. */
  samples: { time: number; usedBytes: number }[] = [];
  /** Of all blocks, by their owner. */
  holdings: Holding[] = [];
  /** By key, oldest first. */
  readonly datasets = new Map<string, DatasetState>();
  /** The latest evictions and losses. */
  readonly drops: (DroppedBlocks & { time: number })[] = [];
  blocksEvicted = 0;

  noteUse({ budget, usedBytes, time }: { budget: number; usedBytes: number; time: number }): void {
    Object.assign(this, { budget, usedBytes });
    this.samples.push({ time, usedBytes });
    if (this.samples.length > MAX_SAMPLES) this.samples = halveOlder(this.samples);
  }

  noteBlocks({ datasets, dropped, holdings, time }: EventOf<'blocks-changed'>): void {
    this.holdings = holdings;
    for (const dataset of datasets) {
      if (dataset.holdings.length > 0) this.datasets.set(dataset.key, dataset);
      else this.datasets.delete(dataset.key);
    }
    for (const key of this.datasets.keys()) {
      if (this.datasets.size <= MAX_DATASETS) break;
      this.datasets.delete(key);
    }
    for (const drop of dropped) this.noteDrop(drop, time);
  }

  clear(time: number): void {
    this.noteUse({ budget: this.budget, usedBytes: 0, time });
    this.holdings = [];
    this.datasets.clear();
  }

  private noteDrop(drop: DroppedBlocks, time: number): void {
    if (drop.cause === 'evicted') this.blocksEvicted += drop.blocks;
    const earlier = this.drops.findLast(({ key, cause }) => key === drop.key && cause === drop.cause);
    if (earlier && time - earlier.time < DROP_MERGE_WINDOW_MS) {
      earlier.blocks += drop.blocks;
      earlier.bytes += drop.bytes;
    } else if (this.drops.push({ ...drop, time }) > MAX_DROPS) this.drops.shift();
  }
}
