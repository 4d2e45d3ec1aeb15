import { sumOf } from '../../columns/concat.ts';
import type { Planner } from '../../driver/job.ts';
import { childrenOf, type Logical } from '../logical.ts';

const ROWS_PER_GROUP = 10;
const ELEMENTS_PER_LIST = 4;

/**
 * Guesses the size of each step from the true sizes of the tables. It ignores filters and looks through `cache()` on
 * purpose: then neither moving a filter nor caching a step changes how the rest is run, or the order of its rows.
 */
export class RowEstimates {
  private readonly known = new Map<Logical, Promise<number>>();

  constructor(private readonly planner: Planner) {}

  of(node: Logical): Promise<number> {
    if (!this.known.has(node))
      this.known.set(
        node,
        Promise.resolve().then(() => this.estimate(node)),
      );
    return this.known.get(node)!;
  }

  private async estimate(node: Logical): Promise<number> {
    if (node.kind === 'scan') {
      if (node.origin) return this.of(node.origin);
      return sumOf((await this.planner.summarize(node.table.partitions)).map((batch) => batch.rows));
    }
    if (node.kind === 'aggregate' && node.keys.length === 0) return 1;
    if (node.kind === 'limit' && node.count < Infinity) return node.count;
    if (node.kind === 'sort' && node.top !== undefined) return node.top;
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
        return sumOf(inputs);
    }
  }
}
