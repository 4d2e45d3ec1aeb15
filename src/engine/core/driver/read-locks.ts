import type { BlockStore } from './block-store.ts';
import { resolveWith, type Block, type StoredBlock } from './dataset.ts';

/** Read locks on a set of blocks, which cannot be evicted or freed until `release` is called. */
export class ReadLocks {
  private readonly locked = new Map<string, StoredBlock>();

  /** `used` gathers the blocks that the surrounding job or procedure has touched. */
  constructor(
    private readonly store: BlockStore,
    private readonly used: Set<StoredBlock>,
    private readonly job: number,
  ) {}

  /** Locks the block if it exists, and says whether it does. A block that was lost while locked no longer exists. */
  tryLock(block: Block): boolean {
    const locked = this.locked.get(block.$fingerprint);
    if (locked && this.store.exists(locked)) return true;
    const stored = this.store.lockForReading(block);
    if (stored) this.adopt(stored);
    return stored !== undefined;
  }

  /** Stores a new block and locks it from the start, so that making its siblings cannot evict it. */
  add(block: Block, value: unknown, owner: number | undefined): void {
    this.adopt(this.store.add(block, value, owner, this.job));
  }

  has(block: Block): boolean {
    return this.locked.has(block.$fingerprint);
  }

  get(block: Block): StoredBlock {
    return this.locked.get(block.$fingerprint)!;
  }

  /** The executors of those blocks that have one. */
  owners(): number[] {
    return [...this.locked.values()].flatMap(({ owner }) => owner ?? []);
  }

  /** `value` with the contents of its blocks and datasets, all of which must be locked, in their places. */
  resolve(value: unknown): unknown {
    return resolveWith(value, (block) => this.get(block).value);
  }

  release(): void {
    for (const stored of this.locked.values()) this.store.unlock(stored);
    this.locked.clear();
  }

  private adopt(stored: StoredBlock): void {
    const lost = this.locked.get(stored.key);
    if (lost) this.store.unlock(lost);
    this.locked.set(stored.key, stored);
    if (this.used.has(stored)) return;
    this.used.add(stored);
    stored.users++;
  }
}
