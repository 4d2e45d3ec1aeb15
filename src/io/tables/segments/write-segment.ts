import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import { writeBlock } from '../blocks/block.ts';
import type { StoredBlock } from '../catalogue/entry.ts';
import type { Destination } from '../catalogue/table-store.ts';
import type { Bytes } from '../coding/kernels.ts';

/** A task holds a block about four times over while it encodes and verifies it. */
export const LARGEST_BLOCK_BYTES = 8 * 2 ** 20;

export interface SegmentTarget {
  title: string;
  destination: Destination;
}

/** Stores a segment as blocks of these lengths, each with three replicas. */
export async function writeSegment(
  task: TaskContext,
  { title, destination }: SegmentTarget,
  segment: Bytes,
  lengths: number[],
): Promise<StoredBlock[]> {
  const blocks: StoredBlock[] = [];
  let position = 0;
  for (const [i, length] of lengths.entries()) {
    const data = subslice(segment, position, (position += length));
    blocks.push(await writeBlock(task, destination, { title, index: task.partition + i, data, policy: 'replicated' }));
  }
  return blocks;
}
