import { fingerprint } from '../../core/common/fingerprint.ts';
import { expectedBytesOf } from '../../core/driver/flow.ts';
import type { Planner } from '../../core/driver/job.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { isLarge, rowsIn } from '../../data/columns/partitioning.ts';
import { tableSourceOf } from '../../data/columns/table-source.ts';
import type { Table } from '../../data/columns/types.ts';
import { childrenOf, type Logical } from '../logical.ts';

const ROWS_PER_GROUP = 10;
const ELEMENTS_PER_LIST = 4;
const BYTES_PER_VALUE = 8;

/** A limit up to this size is used as the estimate, which avoids counting the rows below it. */
const MAX_UNCOUNTED_LIMIT_ROWS = 1_000_000;

/** Row counts by fingerprint, so that planning over a cached result need not reread evicted sources to count them. */
const tableSizes = new Map<string, number>();
const MAX_CACHED_SIZES = 1000;

/** Shared among queries and jobs, since each cached step refers to the queries of all those before it. */
const known = new WeakMap<Logical, number>();
const largest = new WeakMap<Logical, number>();

/**
 * Estimates the rows of each step from the sizes of the tables, which for a large one is a guess from its bytes. It
 * ignores filters and `cache()` on purpose, so that neither moving a filter nor caching a step changes the rest of the
 * physical plan, or the order of its rows.
 */
export class RowEstimates {
  /** Not shared, since these fail if this job is stopped. */
  private readonly pending = new Map<Logical, Promise<number>>();

  constructor(private readonly planner: Planner) {}

  async of(node: Logical): Promise<number> {
    if (known.has(node)) return known.get(node)!;
    if (!this.pending.has(node))
      this.pending.set(
        node,
        Promise.resolve().then(() => this.estimate(node)),
      );
    const rows = await this.pending.get(node)!;
    known.set(node, rows);
    return rows;
  }

  /** The most rows of this step or any below it, for a choice that must not rest on how much a step reduces them. */
  async ofLargestStep(node: Logical): Promise<number> {
    if (!largest.has(node)) {
      let rows = await this.of(node);
      const below = node.kind === 'scan' && node.origin ? [node.origin] : childrenOf(node);
      for (const child of below) rows = Math.max(rows, await this.ofLargestStep(child));
      largest.set(node, rows);
    }
    return largest.get(node)!;
  }

  private async rowsOf({ schema, partitions }: Table): Promise<number> {
    const source = tableSourceOf(partitions);
    if (source?.expectedRows !== undefined) return source.expectedRows;
    if (isLarge(partitions) && !source?.rows)
      return expectedBytesOf(partitions) / (BYTES_PER_VALUE * Math.max(1, schema.length));
    const key = fingerprint(partitions);
    const rows = tableSizes.get(key) ?? (await rowsIn(this.planner, partitions));
    if (tableSizes.size >= MAX_CACHED_SIZES) tableSizes.clear();
    tableSizes.set(key, rows);
    return rows;
  }

  private async estimate(node: Logical): Promise<number> {
    if (node.kind === 'scan') {
      return node.origin ? this.of(node.origin) : this.rowsOf(node.table);
    }
    if (node.kind === 'aggregate' && node.keys.length === 0) return 1;
    const maxRows = node.kind === 'limit' ? node.count : node.kind === 'sort' ? (node.top ?? Infinity) : Infinity;
    if (maxRows <= MAX_UNCOUNTED_LIMIT_ROWS) return maxRows;
    const inputs = await Promise.all(childrenOf(node).map((child) => this.of(child)));
    switch (node.kind) {
      case 'aggregate':
        return inputs[0] / ROWS_PER_GROUP;
      case 'explode':
        return inputs[0] * ELEMENTS_PER_LIST;
      case 'sample':
        return inputs[0] * (node.sampling.high - node.sampling.low);
      case 'join':
        return ['inner', 'left', 'right', 'full'].includes(node.type) ? Math.max(...inputs) : inputs[0];
      default:
        return Math.min(maxRows, sumOf(inputs));
    }
  }
}
