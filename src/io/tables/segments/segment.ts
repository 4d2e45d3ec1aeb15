import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Fingerprinted } from '../../../engine/core/common/fingerprint.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { blocksOf, titleOf, type StoredBlock } from '../catalog/entry.ts';
import { StoreSnapshot, type LocatedEntry } from '../catalog/snapshot.ts';
import type { Destination } from '../catalog/table-store.ts';
import type { Bytes } from '../coding/kernels.ts';
import type { NodeAddress } from '../nodes/storage-host.ts';
import { PADDING_BYTES, readBlock, writeBlock } from './block.ts';

/** A task holds a block about four times over while it encodes and verifies it. */
export const MAX_BLOCK_BYTES = 8 * 2 ** 20;

/** The fingerprint depends on the rows alone, so cached results stay valid when the table is encoded or repaired. */
export interface SegmentSource extends Fingerprinted {
  title: string;
  key: string;
  version: string;
  sequence: number;
  nodes: NodeAddress[];
  /** The position of its first block among the unit's. */
  firstBlock: number;
  blocks: StoredBlock[];
}

/** For each table of a unit, a source for each segment. */
export function sourcesOf({ unit, key, sequence, nodes }: LocatedEntry): SegmentSource[][] {
  const { version } = unit;
  let nextBlock = 0;
  return unit.tables.map(({ segments }) =>
    segments.map(({ blocks }) => {
      const firstBlock = nextBlock;
      nextBlock += blocks.length;
      const $fingerprint = `${key}/${version}/${firstBlock}`;
      return { $fingerprint, title: titleOf(unit), key, version, sequence, nodes, firstBlock, blocks };
    }),
  );
}

async function readBlocks(
  task: TaskContext,
  { title, firstBlock, blocks }: SegmentSource,
  buffer: Bytes,
): Promise<void> {
  let position = 0;
  for (const [i, block] of blocks.entries()) {
    // The next block overwrites this one's padding.
    await readBlock(task, { title, index: firstBlock + i, block }, subslice(buffer, position));
    position += block.bytes;
  }
}

/** Readers take no lock, so the shards may have been replaced meanwhile. Returns the new source if so. */
async function followChange(source: SegmentSource): Promise<SegmentSource | undefined> {
  const found = await (await StoreSnapshot.of(source.nodes)).find(source.key);
  if (found === 'unreadable' || (found !== 'absent' && found.sequence <= source.sequence)) return undefined;
  if (found === 'absent' || found.unit.version !== source.version) {
    throw new KindlingError(`The ${source.title} was changed or dropped while it was being read. Run this again.`);
  }
  const blocks = blocksOf(found.unit).slice(source.firstBlock, source.firstBlock + source.blocks.length);
  return { ...source, sequence: found.sequence, blocks };
}

export async function readSegment(task: TaskContext, source: SegmentSource): Promise<Bytes> {
  const length = sumOf(source.blocks.map(({ bytes }) => bytes));
  const buffer = task.allocate('u8', length + PADDING_BYTES);
  for (let current = source; ;) {
    try {
      await readBlocks(task, current, buffer);
      return subslice(buffer, 0, length);
    } catch (error) {
      task.checkCancelled();
      const next = await followChange(current);
      if (!next) throw error;
      current = next;
    }
  }
}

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
