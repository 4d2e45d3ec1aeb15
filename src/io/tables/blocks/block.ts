import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import type { StoredBlock } from '../catalogue/entry.ts';
import type { Destination } from '../catalogue/table-store.ts';
import { checksumOf, type Bytes } from '../coding/kernels.ts';
import { pieceBytes, pieceCount, POLICIES, type Policy } from '../coding/policies.ts';
import { decodeShards, encodeShards } from '../coding/reed-solomon.ts';
import { lossError } from './loss.ts';
import { placePieces, readPiece } from './pieces.ts';

/** A block's last data piece is padded with fewer bytes than this, which a buffer for the block needs room for. */
export const PADDING_BYTES = 8;

/** A block, and what an error should call it. */
export interface NamedBlock {
  title: string;
  index: number;
  block: StoredBlock;
}

function split(buffer: Bytes, count: number, length: number): Bytes[] {
  return Array.from({ length: count }, (_, i) => subslice(buffer, i * length, (i + 1) * length));
}

/** Reads a block into the front of `target`, going around pieces that are missing or damaged. */
export async function readBlock(task: TaskContext, { title, index, block }: NamedBlock, target: Bytes): Promise<void> {
  const { policy, pieces, bytes, checksum } = block;
  const code = POLICIES[policy];
  const length = pieceBytes(block);
  const shards = split(target, code.data, length);
  const intact: number[] = [];
  const damaged = new Set<string>();
  for (let next = 0; intact.length < code.data;) {
    task.checkCancelled();
    const tried = [...pieces.keys()].slice(next, (next += code.data - intact.length));
    if (tried.length === 0) throw lossError(title, block, index, damaged);
    for (const i of tried) shards[i] ??= policy === 'replicated' ? shards[0] : task.allocate('u8', length);
    const outcomes = await Promise.all(tried.map((i) => readPiece(task, pieces[i], shards[i])));
    tried.forEach((i, position) => (outcomes[position] ? intact.push(i) : damaged.add(pieces[i].file)));
  }
  if (policy === 'replicated') return;
  decodeShards(task, code, shards, intact);
  task.free(shards.slice(code.data));
  if (checksumOf(task.heap, subslice(target, 0, bytes)) === checksum) return;
  throw new KindlingError(
    `The ${title} cannot be read: its block ${index + 1} fails its checksum. Save it again from its source.`,
  );
}

export async function loadBlock(task: TaskContext, named: NamedBlock): Promise<Bytes> {
  const buffer = task.allocate('u8', named.block.bytes + PADDING_BYTES);
  await readBlock(task, named, buffer);
  return subslice(buffer, 0, named.block.bytes);
}

/** The contents of a block's pieces. Unless they are replicas, `data` must be followed by room for padding. */
export function cutIntoPieces(task: TaskContext, data: Bytes, policy: Policy): Bytes[] {
  if (policy === 'replicated') return Array.from({ length: pieceCount(policy) }, () => data);
  const code = POLICIES[policy];
  const length = pieceBytes({ bytes: data.length, policy });
  task.heap.clear(subslice(data, data.length, code.data * length));
  const newShards = (): Bytes[] => split(task.allocate('u8', code.spare * length), code.spare, length);
  const shards = [...split(data, code.data, length), ...newShards()];
  encodeShards(task, code, shards);

  // The pieces that these replace are about to be deleted, so first see that the parity can stand in for data.
  const rebuilt = newShards();
  decodeShards(task, code, [...rebuilt, ...shards.slice(code.spare)], [...shards.keys()].slice(code.spare));
  if (rebuilt.some((shard, i) => checksumOf(task.heap, shard) !== checksumOf(task.heap, shards[i]))) {
    throw new Error('The parity that was computed does not give the data back, so it was not stored.');
  }
  task.free(rebuilt);
  return shards;
}

/** Stores a block with all its pieces, or fails. `index` spreads blocks over the nodes. */
export async function writeBlock(
  task: TaskContext,
  destination: Destination,
  { title, index, data, policy }: { title: string; index: number; data: Bytes; policy: Policy },
): Promise<StoredBlock> {
  const { nodes, sequence } = destination;
  const first = (sequence + index * pieceCount('replicated')) % nodes.length;
  const rotated = { ...destination, nodes: [...nodes.slice(first), ...nodes.slice(0, first)] };
  const { pieces, failure } = await placePieces(task, rotated, cutIntoPieces(task, data, policy));
  if (!pieces.every((piece) => piece !== undefined)) {
    throw new KindlingError(
      `The ${title} could not be written, because ${failure}. What was saved before is unchanged. ` +
        'Make room, for example with spark.storage.drop(name), or mend the disk, and try again.',
    );
  }
  return { bytes: data.length, checksum: checksumOf(task.heap, data), policy, pieces };
}
