import { replaceAll } from '../common/nested-values.ts';
import type { BlockStore, StoredBlock } from './block-store.ts';
import { Dataset, isReference, type Block } from './dataset.ts';

/** A set of blocks that cannot be evicted or freed until `end` is called. */
export class Reading {
  private readonly held = new Map<string, StoredBlock>();

  /** `used` gathers the blocks that the surrounding job or procedure has touched. */
  constructor(
    private readonly store: BlockStore,
    private readonly used: Set<StoredBlock>,
  ) {}

  /** Holds the block if it exists, and says whether it does. One that was lost while held does not. */
  tryHold(block: Block): boolean {
    const held = this.held.get(block.$fingerprint);
    if (held && this.store.exists(held)) return true;
    const stored = this.store.startReading(block);
    if (stored) this.adopt(stored);
    return stored !== undefined;
  }

  /** Stores a new block and holds it from the start, so that making its siblings cannot evict it. */
  add(block: Block, value: unknown, owner: number | undefined): void {
    this.adopt(this.store.add(block, value, owner));
  }

  get(block: Block): StoredBlock {
    return this.held.get(block.$fingerprint)!;
  }

  /** `value` with the contents of its blocks and datasets, all of which must be held, in their places. */
  resolve(value: unknown): unknown {
    return replaceAll(value, isReference, (found) =>
      found instanceof Dataset ? found.blocks.map((block) => this.get(block).value) : this.get(found).value,
    );
  }

  end(): void {
    for (const stored of this.held.values()) this.store.stopReading(stored);
    this.held.clear();
  }

  private adopt(stored: StoredBlock): void {
    const lost = this.held.get(stored.key);
    if (lost) this.store.stopReading(lost);
    this.held.set(stored.key, stored);
    if (this.used.has(stored)) return;
    this.used.add(stored);
    stored.users++;
  }
}
