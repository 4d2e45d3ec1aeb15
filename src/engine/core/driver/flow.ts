import { groupBy } from '../common/group-by.ts';
import type { Block } from './dataset.ts';

/** How a block derives, partition by partition, from sources that said how large they are. */
export interface Flow {
  /** A rough size: its share of its source's, or else that of its inputs. It never changes a result. */
  bytes: number;
  /** Its task's own inputs that have a flow too. A source has none. */
  inputs: readonly Block[];
  /** How many stages lie between it and its farthest source. */
  depth: number;
  /** The key of the first source block that it is made from, unless it is one. */
  split: string | undefined;
}

/** The flow of a block made from `ownBlocks`. `statedBytes` is its size, if its dataset gave one. */
export function flowOf(ownBlocks: readonly Block[], statedBytes: number | undefined): Flow | undefined {
  const inputs = ownBlocks.filter(({ flow }) => flow);
  if (inputs.length === 0 && statedBytes === undefined) return undefined;
  // Adding up different datasets would double the estimate in each round of a loop that zips two of them.
  const byDataset = [...groupBy(inputs, ({ dataset }) => dataset.$fingerprint).values()];
  return {
    bytes: statedBytes ?? byDataset.reduce((most, blocks) => Math.max(most, expectedBytesOf(blocks)), 0),
    inputs,
    depth: inputs.reduce((depth, { flow }) => Math.max(depth, flow!.depth + 1), 0),
    split: inputs.length > 0 ? splitOf(inputs[0]) : undefined,
  };
}

/** Blocks that come from no source of a known size count as nothing. */
export function expectedBytesOf(blocks: readonly Block[]): number {
  return blocks.reduce((total, { flow }) => total + (flow?.bytes ?? 0), 0);
}

export function splitOf(block: Block): string {
  return block.flow?.split ?? block.$fingerprint;
}
