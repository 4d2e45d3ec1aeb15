import type { DatasetState, DropCause, DroppedBlocks, Holding } from '../events/events.ts';
import { outlastsJobs, type Dataset, type StoredBlock } from './dataset.ts';

interface Entry extends Pick<DatasetState, 'name' | 'site' | 'job' | 'partitions'> {
  holdings: Holdings;
  /** The block added last. Its retention is reported for the whole dataset. */
  latest: StoredBlock;
}

class Holdings extends Map<number | undefined, Holding> {
  count({ owner: executor, bytes }: StoredBlock, sign: 1 | -1): void {
    const holding = this.get(executor) ?? { executor, blocks: 0, bytes: 0 };
    holding.blocks += sign;
    holding.bytes += sign * bytes;
    if (holding.blocks > 0) this.set(executor, holding);
    else this.delete(executor);
  }

  list(): Holding[] {
    return [...this.values()].map((holding) => ({ ...holding }));
  }
}

export interface BlockChanges {
  /** A dataset with no holdings has been dropped. */
  datasets: DatasetState[];
  dropped: DroppedBlocks[];
  holdings: Holding[];
}

/** Running totals of the block store for the event log, so that a report costs only what has changed. */
export class BlockStatusTracker {
  private readonly entries = new Map<string, Entry>();
  private readonly changed = new Set<string>();
  private readonly dropped = new Map<string, DroppedBlocks>();
  private readonly holdings = new Holdings();

  constructor(private readonly isPinned: (datasetKey: string) => boolean) {}

  noteAdded(stored: StoredBlock, { name, site, blocks }: Dataset, job: number): void {
    let entry = this.entries.get(stored.datasetKey);
    entry ??= { name, site, job, partitions: blocks.length, holdings: new Holdings(), latest: stored };
    this.entries.set(stored.datasetKey, entry);
    entry.latest = stored;
    this.count(entry, stored, 1);
  }

  /** `cause` is given when the block was still wanted. */
  noteDropped(stored: StoredBlock, cause?: DropCause): void {
    const { datasetKey: key } = stored;
    const entry = this.entries.get(key)!;
    this.count(entry, stored, -1);
    if (!cause) return;
    const { name, site, job } = entry;
    const id = `${cause} ${key}`;
    const total = this.dropped.get(id) ?? {
      key,
      name,
      site,
      job,
      cause,
      pinned: this.isPinned(key),
      blocks: 0,
      bytes: 0,
    };
    total.blocks++;
    total.bytes += stored.bytes;
    this.dropped.set(id, total);
  }

  /** Its pin or its retention has changed. */
  noteChanged(datasetKey: string): void {
    if (this.entries.has(datasetKey)) this.changed.add(datasetKey);
  }

  /** What has happened since the last call, if anything. */
  takeChanges(): BlockChanges | undefined {
    if (this.changed.size === 0) return undefined;
    const datasets = [...this.changed].map((key): DatasetState => {
      const { holdings, latest, ...description } = this.entries.get(key)!;
      if (holdings.size === 0) this.entries.delete(key);
      const keeping = this.isPinned(key) ? 'pinned' : outlastsJobs(latest.retention) ? 'kept' : 'temporary';
      return { key, ...description, keeping, holdings: holdings.list() };
    });
    const dropped = [...this.dropped.values()];
    this.changed.clear();
    this.dropped.clear();
    return { datasets, dropped, holdings: this.holdings.list() };
  }

  private count(entry: Entry, stored: StoredBlock, sign: 1 | -1): void {
    entry.holdings.count(stored, sign);
    this.holdings.count(stored, sign);
    this.changed.add(stored.datasetKey);
  }
}
