import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { StoredBlock } from '../catalog/entry.ts';
import type { Destination } from '../catalog/table-store.ts';
import { checksumOf } from '../coding/kernels.ts';
import { shardBytes, type Policy } from '../coding/policies.ts';
import { folderOf } from '../nodes/folder.ts';
import { splitIntoShards, loadBlock, writeBlock, type NamedBlock, placeShards, readShard } from './block.ts';

async function findDamaged(task: TaskContext, block: StoredBlock): Promise<string[]> {
  const buffer = task.allocate('u8', shardBytes(block));
  const damaged: string[] = [];
  for (const shard of block.pieces) {
    task.checkCancelled();
    if (shard.at && !(await readShard(task, shard, buffer))) damaged.push(shard.file);
  }
  return damaged;
}

/** Returns the files of the shards that exist but fail their checksums. */
export const checkBlock = defineTask('storage.check', (task, _: undefined, block: StoredBlock) =>
  findDamaged(task, block),
);

export const recodeBlock = defineTask(
  'storage.recode',
  async (task, { destination, policy }: { destination: Destination; policy: Policy }, named: NamedBlock) =>
    writeBlock(task, destination, { ...named, policy, data: await loadBlock(task, named) }),
);

/** Rebuilds the shards at the positions `lost`, as long as there are nodes without an intact shard of this block. */
export const repairBlock = defineTask(
  'storage.repair',
  async (task, destination: Destination, { lost, ...named }: NamedBlock & { lost: number[] }) => {
    const { block, title } = named;
    const contents = splitIntoShards(task, await loadBlock(task, named), block.policy);
    if (lost.some((i) => checksumOf(task.heap, contents[i]) !== block.pieces[i].checksum)) {
      throw new Error(`A rebuilt piece of the ${title} differs from the one that was lost, so it was not stored.`);
    }
    const taken = block.pieces.flatMap(({ at }, i) => (at && !lost.includes(i) ? [at.name] : []));
    const free = destination.nodes.filter(({ name }) => !taken.includes(name));
    // Shards whose original node is online go first, and back to that node. The others may yet return with their nodes.
    const originalNodeOf = (i: number): typeof free =>
      free.filter(({ name }) => name === (block.pieces[i].at?.name ?? block.pieces[i].node));
    const order = lost.toSorted((a, b) => originalNodeOf(b).length - originalNodeOf(a).length);
    const nodes = [...new Set([...order.flatMap(originalNodeOf), ...free])];
    const placed = await placeShards(
      task,
      { ...destination, nodes },
      order.map((i) => contents[i]),
    );
    const pieces = block.pieces.map((old, i) => placed.shards[order.indexOf(i)] ?? old);
    return { block: { ...block, pieces }, rebuilt: placed.shards.filter(Boolean).length, failure: placed.failure };
  },
);

/**
 * Flips a bit of one shard, for teaching. A retried attempt finds the shard damaged, and does not flip the bit back.
 */
export const damageShard = defineTask(
  'storage.damage',
  async (task, { block, index }: { block: StoredBlock; index: number }) => {
    const shard = block.pieces[index];
    const buffer = task.allocate('u8', shardBytes(block));
    if (!(await readShard(task, shard, buffer))) return;
    const bytes = task.heap.view(buffer).slice();
    bytes[bytes.length >> 1] ^= 1;
    await folderOf(shard.at!).publish(shard.file, bytes);
  },
);
