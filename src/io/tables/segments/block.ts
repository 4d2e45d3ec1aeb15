import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { subslice } from '../../../engine/core/memory/slice.ts';
import type { Shard, StoredBlock } from '../catalog/entry.ts';
import { newShardName } from '../catalog/file-names.ts';
import { lossError } from '../catalog/overview.ts';
import type { Destination } from '../catalog/table-store.ts';
import { checksumOf, type Bytes } from '../coding/kernels.ts';
import { shardBytes, shardCount, POLICIES, type Policy } from '../coding/policies.ts';
import { decodeShards, encodeShards } from '../coding/reed-solomon.ts';
import { describeFailure } from '../nodes/folder.ts';
import { folderOf } from '../nodes/open-folder.ts';
import type { NodeAddress } from '../nodes/storage-host.ts';

/** The room that a block's buffer needs after the data, for the padding of its last data shard. */
export const PADDING_BYTES = 8;

/** Reads a shard into `target`. False if it is missing or damaged. */
export async function readShard({ heap }: TaskContext, { at, file, checksum }: Shard, target: Bytes): Promise<boolean> {
  if (!at) return false;
  const isWhole = await folderOf(at)
    .readInto(file, heap.view(target))
    .catch(() => false);
  return isWhole && checksumOf(heap, target) === checksum;
}

interface Placement {
  /** Undefined for a shard that no remaining node accepted. */
  shards: (Shard | undefined)[];
  /** The first failure to write, worded to follow "because". */
  failure: string | undefined;
}

/**
 * Writes each of `contents` as a new file on a separate node, and verifies it by reading it back. The destination's
 * nodes are used in order, and a failed write moves on to the next unused node.
 */
export async function placeShards(task: TaskContext, destination: Destination, contents: Bytes[]): Promise<Placement> {
  const spare = [...destination.nodes];
  let failure: string | undefined;

  async function write(at: NodeAddress, bytes: Bytes, copy: Bytes): Promise<Shard> {
    const file = newShardName(destination.key, destination.sequence);
    const shard = { file, checksum: checksumOf(task.heap, bytes), node: at.name };
    await folderOf(at).create(file, task.heap.view(bytes));
    if (await readShard(task, { ...shard, at }, copy)) return shard;
    throw new Error(`${at.name} did not give back what was written to it`);
  }

  async function place(bytes: Bytes, copy: Bytes): Promise<Shard | undefined> {
    for (let node = spare.shift(); node; node = spare.shift()) {
      try {
        return await write(node, bytes, copy);
      } catch (error) {
        failure ??= describeFailure(error);
      }
    }
    return undefined;
  }

  task.checkCancelled();
  // Nothing may throw once the writes have begun, or they would outlive the task's memory.
  const copies = contents.map(({ length }) => task.allocate('u8', length));
  const shards = await Promise.all(contents.map((bytes, i) => place(bytes, copies[i])));
  task.free(copies);
  return { shards, failure };
}

/** A block, with its unit's title and its position for error messages. */
export interface NamedBlock {
  title: string;
  index: number;
  block: StoredBlock;
}

function split(buffer: Bytes, count: number, length: number): Bytes[] {
  return Array.from({ length: count }, (_, i) => subslice(buffer, i * length, (i + 1) * length));
}

/** Reads a block into the start of `target`, using other shards in place of missing or damaged ones. */
export async function readBlock(task: TaskContext, { title, index, block }: NamedBlock, target: Bytes): Promise<void> {
  const { policy, pieces, bytes, checksum } = block;
  const code = POLICIES[policy];
  const length = shardBytes(block);
  const shards = split(target, code.data, length);
  const intact: number[] = [];
  const damaged = new Set<string>();
  for (let next = 0; intact.length < code.data;) {
    task.checkCancelled();
    const tried = [...pieces.keys()].slice(next, (next += code.data - intact.length));
    if (tried.length === 0) throw lossError(title, block, index, damaged);
    for (const i of tried) shards[i] ??= policy === 'replicated' ? shards[0] : task.allocate('u8', length);
    const outcomes = await Promise.all(tried.map((i) => readShard(task, pieces[i], shards[i])));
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

/** The contents of a block's shards. For an erasure code, `data` must be followed by room for padding. */
export function splitIntoShards(task: TaskContext, data: Bytes, policy: Policy): Bytes[] {
  if (policy === 'replicated') return Array.from({ length: shardCount(policy) }, () => data);
  const code = POLICIES[policy];
  const length = shardBytes({ bytes: data.length, policy });
  task.heap.clear(subslice(data, data.length, code.data * length));
  const newShards = (): Bytes[] => split(task.allocate('u8', code.parity * length), code.parity, length);
  const shards = [...split(data, code.data, length), ...newShards()];
  encodeShards(task, code, shards);

  // The old shards are about to be deleted, so first verify that the parity can rebuild the data.
  const rebuilt = newShards();
  decodeShards(task, code, [...rebuilt, ...shards.slice(code.parity)], [...shards.keys()].slice(code.parity));
  if (rebuilt.some((shard, i) => checksumOf(task.heap, shard) !== checksumOf(task.heap, shards[i]))) {
    throw new Error('The parity that was computed does not give the data back, so it was not stored.');
  }
  task.free(rebuilt);
  return shards;
}

/** Stores a block with all its shards, or fails. `index` spreads blocks over the nodes. */
export async function writeBlock(
  task: TaskContext,
  destination: Destination,
  { title, index, data, policy }: { title: string; index: number; data: Bytes; policy: Policy },
): Promise<StoredBlock> {
  const { nodes, sequence } = destination;
  const first = (sequence + index * shardCount('replicated')) % nodes.length;
  const rotated = { ...destination, nodes: [...nodes.slice(first), ...nodes.slice(0, first)] };
  const { shards, failure } = await placeShards(task, rotated, splitIntoShards(task, data, policy));
  if (!shards.every((shard) => shard !== undefined)) {
    throw new KindlingError(
      `The ${title} could not be written, because ${failure}. What was saved before is unchanged. ` +
        'Make room, for example with spark.storage.drop(name), or mend the disk, and try again.',
    );
  }
  return { bytes: data.length, checksum: checksumOf(task.heap, data), policy, pieces: shards };
}
