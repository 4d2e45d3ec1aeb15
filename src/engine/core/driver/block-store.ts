import type { DropCause } from '../events/events.ts';
import type { Heap } from '../memory/heap.ts';
import { EVICTION_ORDER, MemoryManager, type Evictable } from '../memory/memory-manager.ts';
import { byteLength, slicesIn } from '../memory/slice.ts';
import { BlockGenerations } from './block-generations.ts';
import { BlockStatusTracker } from './block-status.ts';
import { outlastsJobs, type Block, type Retention, type StoredBlock } from './dataset.ts';
import { expectedBytesOf } from './flow.ts';

export interface KeptDataset {
  name: string;
  partitions: number;
  bytes: number;
  /** Pinned by `cache()`. */
  cached: boolean;
}

/** Blocks with hardly any bytes never fill the budget, but their records would fill the driver's heap. */
const MAX_BLOCKS = 200_000;

/** A block is distilled if its inputs were this many times its size. */
const MIN_DISTILLED_RATIO = 8;

/** While distilled blocks take more of the budget than this, they are evicted like any others. */
const MAX_DISTILLED_SHARE = 1 / 4;

/** Evicting any other block, such as the layout of a file, would make no room. */
function holdsMemory({ allocations }: StoredBlock): boolean {
  return allocations.length > 0;
}

/** The blocks that exist now, in order of last use. */
export class BlockStore {
  readonly memory: MemoryManager;
  readonly status = new BlockStatusTracker((datasetKey) => this.cachedDatasets.has(datasetKey));
  /** How many blocks have been lost with executors. */
  losses = 0;
  private readonly blocks = new Map<string, StoredBlock>();
  private readonly cachedByPlan = new Map<number, string[]>();
  private readonly generations = new BlockGenerations();
  /** Blocks that a scan too large for memory has passed, the latest last. */
  private readonly spent = new Set<StoredBlock>();
  private cachedDatasets = new Set<string>();
  private distilledBytes = 0;

  constructor(heap: Heap, budget: number) {
    this.memory = new MemoryManager(heap, budget, {
      evictOne: (kind) => this.evictOne(kind),
      idleAllocations: () =>
        [...this.blocks.values()].flatMap(({ readers, allocations }) => (readers > 0 ? [] : allocations)),
    });
  }

  /** Stores a block, with the caller as its first reader. */
  add(
    { $fingerprint: key, dataset, flow }: Block,
    value: unknown,
    owner: number | undefined,
    job: number,
  ): StoredBlock {
    const slices = slicesIn(value);
    const allocations = [...new Set(slices.map((slice) => slice.allocation))];
    for (const allocation of allocations) this.memory.retain(allocation);
    const bytes = slices.reduce((total, slice) => total + byteLength(slice), 0);
    const stored: StoredBlock = {
      key,
      datasetKey: dataset.$fingerprint,
      datasetName: dataset.name,
      line: `${dataset.plan.site?.cell}:${dataset.plan.site?.line}`,
      value,
      bytes,
      allocations,
      isDistilled: dataset.retention === 'kept' && MIN_DISTILLED_RATIO * bytes < expectedBytesOf(flow?.inputs ?? []),
      owner,
      job,
      retention: dataset.retention,
      planId: dataset.plan.id,
      readers: 1,
      users: 0,
    };
    this.blocks.set(key, stored);
    this.status.noteAdded(stored, dataset, job);
    if (stored.isDistilled) this.distilledBytes += bytes;
    if (this.blocks.size > MAX_BLOCKS) this.evictOldest();
    return stored;
  }

  /** Takes a read lock on the block, if it exists. */
  lockForReading({ $fingerprint: key, dataset }: Block): StoredBlock | undefined {
    const stored = this.blocks.get(key);
    if (!stored) return undefined;
    this.blocks.delete(key);
    this.blocks.set(key, stored);
    this.spent.delete(stored);
    stored.readers++;
    stored.planId = dataset.plan.id;
    if (outlastsJobs(dataset.retention) && stored.retention !== 'kept') this.retain(stored, dataset.retention);
    return stored;
  }

  /** The block's size, if it exists. */
  bytesOf({ $fingerprint: key }: Block): number | undefined {
    return this.blocks.get(key)?.bytes;
  }

  /** Puts a block first in line for eviction, until it is read again. */
  markSpent({ $fingerprint: key }: Block): void {
    const stored = this.blocks.get(key);
    if (stored) this.spent.add(stored);
  }

  /** Drops a block that only the caller is reading, unless it is pinned. */
  consume({ $fingerprint: key }: Block): void {
    const stored = this.blocks.get(key);
    if (stored?.readers === 1 && !this.isCached(stored)) this.drop(stored);
  }

  unlock(stored: StoredBlock): void {
    stored.readers--;
    if (this.exists(stored)) this.dropIfUnwanted(stored);
    else if (stored.readers === 0) this.releaseMemory(stored);
  }

  /** Called when a job or procedure ends, with all the blocks that it used. */
  stopUsing(used: StoredBlock[]): void {
    for (const stored of used) stored.users--;
    const remaining = used.filter((stored) => this.exists(stored));
    const isIdle = ({ retention, users }: StoredBlock): boolean => retention === 'recent' && users === 0;
    const tooOld = this.generations.add(remaining.filter(isIdle));
    for (const stored of tooOld) if (isIdle(stored)) this.retain(stored, 'job');
    for (const stored of new Set([...remaining, ...tooOld])) this.dropIfUnwanted(stored);
  }

  exists(stored: StoredBlock): boolean {
    return this.blocks.get(stored.key) === stored;
  }

  /** Pins these datasets, present and future blocks alike, in place of whatever the plan pinned before. */
  cache(planId: number, datasetKeys: string[]): void {
    // Every job pins again all the cached plans under it, which seldom changes anything.
    if (this.cachedByPlan.get(planId)?.join() === datasetKeys.join()) return;
    if (datasetKeys.length > 0) this.cachedByPlan.set(planId, datasetKeys);
    else this.cachedByPlan.delete(planId);
    const before = this.cachedDatasets;
    this.cachedDatasets = new Set([...this.cachedByPlan.values()].flat());
    for (const key of [...before, ...datasetKeys]) {
      if (before.has(key) !== this.cachedDatasets.has(key)) this.status.noteChanged(key);
    }
  }

  /** Unpins what the plan pinned, and drops the blocks that it made unless another plan pins them. */
  unpersist(planId: number): void {
    this.cache(planId, []);
    this.dropWhere((stored) => stored.planId === planId && !this.isCached(stored));
    for (const stored of this.blocks.values()) this.dropIfUnwanted(stored);
  }

  /** Drops the plan's datasets of these names, pinned or not. */
  dropNamed(planId: number, names: readonly string[]): void {
    this.dropWhere((stored) => stored.planId === planId && names.includes(stored.datasetName));
  }

  /** Forgets every pin. The blocks stay, as kept results. */
  unpinAll(): void {
    for (const stored of this.blocks.values()) if (this.isCached(stored)) stored.retention = 'kept';
    for (const key of this.cachedDatasets) this.status.noteChanged(key);
    this.cachedByPlan.clear();
    this.cachedDatasets.clear();
  }

  dropDataset(key: string): void {
    this.dropWhere((stored) => stored.datasetKey === key);
  }

  dropMadeBy(job: number): void {
    this.dropWhere((stored) => stored.job === job);
  }

  dropUnpinned(): void {
    this.dropWhere((stored) => !this.isCached(stored) && stored.readers === 0);
  }

  /** Gives the number of blocks lost. */
  dropOwnedBy(executor: number): number {
    const lost = this.dropWhere((stored) => stored.owner === executor, 'lost');
    this.losses += lost;
    return lost;
  }

  /** Evicts every block that nobody is reading, pinned or not. */
  evictAll(): void {
    this.dropWhere((stored) => stored.readers === 0, 'evicted');
  }

  setBudget(budget: number): void {
    this.memory.budget = budget;
    while (this.memory.usedBytes > budget && EVICTION_ORDER.some((kind) => this.evictOne(kind)));
  }

  keptDatasets(): KeptDataset[] {
    const datasets = new Map<string, KeptDataset>();
    for (const stored of this.blocks.values()) {
      const { datasetKey, datasetName: name } = stored;
      const dataset = datasets.get(datasetKey) ?? { name, partitions: 0, bytes: 0, cached: this.isCached(stored) };
      dataset.partitions++;
      dataset.bytes += stored.bytes;
      datasets.set(datasetKey, dataset);
    }
    return [...datasets.values()];
  }

  /**
   * Of spent blocks the latest goes, so that a long scan reuses its own memory and leaves its first splits for the next
   * one. Of the others, the least recently used.
   */
  private evictOne(kind: Evictable): boolean {
    const isVictim = (stored: StoredBlock): boolean =>
      stored.readers === 0 && holdsMemory(stored) && this.kindOf(stored) === (kind === 'spent' ? 'unpinned' : kind);
    const spent = [...this.spent].findLast(isVictim);
    const victim = spent ?? (kind === 'spent' ? undefined : this.leastRecentlyUsed(isVictim));
    if (victim) this.drop(victim, 'evicted');
    return victim !== undefined;
  }

  /** Makes room for the record of another block. */
  private evictOldest(): void {
    const victim =
      this.leastRecentlyUsed((stored) => stored.readers === 0 && !this.isCached(stored)) ??
      this.leastRecentlyUsed(({ readers }) => readers === 0);
    if (victim) this.drop(victim, 'evicted');
  }

  private kindOf(stored: StoredBlock): Exclude<Evictable, 'spent'> {
    if (this.isCached(stored)) return 'pinned';
    const isSpared = stored.isDistilled && this.distilledBytes <= MAX_DISTILLED_SHARE * this.memory.budget;
    return isSpared ? 'distilled' : 'unpinned';
  }

  private leastRecentlyUsed(suits: (stored: StoredBlock) => boolean): StoredBlock | undefined {
    for (const stored of this.blocks.values()) if (suits(stored)) return stored;
    return undefined;
  }

  private retain(stored: StoredBlock, retention: Retention): void {
    if (stored.retention !== retention) this.status.noteChanged(stored.datasetKey);
    stored.retention = retention;
  }

  private isCached(stored: StoredBlock): boolean {
    return this.cachedDatasets.has(stored.datasetKey);
  }

  private dropIfUnwanted(stored: StoredBlock): void {
    const isWanted = outlastsJobs(stored.retention) || (stored.retention === 'job' && stored.users > 0);
    if (stored.readers === 0 && !isWanted && !this.isCached(stored)) this.drop(stored);
  }

  private dropWhere(shouldDrop: (stored: StoredBlock) => boolean, cause?: DropCause): number {
    const dropped = [...this.blocks.values()].filter(shouldDrop);
    for (const stored of dropped) this.drop(stored, cause);
    return dropped.length;
  }

  /** New readers no longer find the block. Its memory is freed when its last read lock is released. */
  private drop(stored: StoredBlock, cause?: DropCause): void {
    if (this.blocks.delete(stored.key)) {
      this.status.noteDropped(stored, cause);
      if (stored.isDistilled) this.distilledBytes -= stored.bytes;
    }
    this.generations.forget(stored);
    this.spent.delete(stored);
    if (stored.readers === 0) this.releaseMemory(stored);
  }

  private releaseMemory(stored: StoredBlock): void {
    for (const allocation of stored.allocations) this.memory.release(allocation);
  }
}
