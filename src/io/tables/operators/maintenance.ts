import { CancelledError, KindlingError, toErrorData } from '../../../engine/core/common/errors.ts';
import type { Job, Procedure } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { blocksOf, mapBlocks, titleOf, type StoredBlock, type Unit } from '../catalog/entry.ts';
import { lossError, describeUnit, marginOf, type TableInfo } from '../catalog/overview.ts';
import type { Destination } from '../catalog/table-store.ts';
import type { StorageSettings } from '../catalog/usage.ts';
import { checksumOf } from '../coding/kernels.ts';
import { cheapestPolicy, isCheaper, shardBytes, shardCount, type Policy } from '../coding/policies.ts';
import { folderOf } from '../nodes/open-folder.ts';
import { loadBlock, placeShards, readShard, splitIntoShards, writeBlock, type NamedBlock } from '../segments/block.ts';
import { runOnce, storeOf, withChange } from './client.ts';

/** Returns the files of the shards that exist but fail their checksums. */
const checkBlock = defineTask('storage.check', async (task, _: undefined, block: StoredBlock): Promise<string[]> => {
  const buffer = task.allocate('u8', shardBytes(block));
  const damaged: string[] = [];
  for (const shard of block.pieces) {
    task.checkCancelled();
    if (shard.at && !(await readShard(task, shard, buffer))) damaged.push(shard.file);
  }
  return damaged;
});

const recodeBlock = defineTask(
  'storage.recode',
  async (task, { destination, policy }: { destination: Destination; policy: Policy }, named: NamedBlock) =>
    writeBlock(task, destination, { ...named, policy, data: await loadBlock(task, named) }),
);

/** Rebuilds the shards at the positions `lost`, as long as there are nodes without an intact shard of this block. */
const repairBlock = defineTask(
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
const damageShard = defineTask(
  'storage.damage',
  async (task, { block, index }: { block: StoredBlock; index: number }) => {
    const shard = block.pieces[index];
    const buffer = task.allocate('u8', shardBytes(block));
    if (!(await readShard(task, shard, buffer))) return;
    const bytes = task.heap.view(buffer).slice();
    bytes[bytes.length >> 1] ^= 1;
    const folder = folderOf(shard.at!);
    await folder.remove(shard.file);
    await folder.create(shard.file, bytes);
  },
);

export interface TableStatus extends TableInfo {
  /** How many pieces are missing, fail their checksums, or were moved to the node of another piece of their block. */
  damaged: number;
}

export interface RepairReport {
  /** How many pieces were rebuilt. */
  repaired: number;
  /** How many are still missing, because every online node already holds a piece of their block. */
  damaged: number;
}

interface ShardEdit {
  procedure: Procedure;
  unit: Unit;
  destination: Destination;
  /** Commits the unit with some blocks replaced. `changed` is keyed by position in `blocksOf`. */
  commit(this: void, changed: Map<number, StoredBlock>, settledAt: number): Promise<void>;
}

async function editShards<T>(job: Job, name: string, work: (edit: ShardEdit) => Promise<T>): Promise<T> {
  const store = storeOf(job);
  await store.lookUp(name);
  return runOnce(job, 'Change the pieces', (procedure) =>
    withChange(job, name, async ({ id, key, sequence, nodes, current }) => {
      if (typeof current === 'string') throw new KindlingError(`"${name}" was dropped meanwhile.`);
      const { unit } = current;
      const commit: ShardEdit['commit'] = (changed, settledAt) =>
        store.commit(id, { ...mapBlocks(unit, (block, i) => changed.get(i) ?? block), settledAt });
      return work({ procedure, unit, destination: { key, sequence, nodes }, commit });
    }),
  );
}

function namedBlocks(unit: Unit): NamedBlock[] {
  return blocksOf(unit).map((block, index) => ({ title: titleOf(unit), index, block }));
}

/** Reads every shard, and returns the files of those that exist but fail their checksums. */
async function findDamage(procedure: Procedure, unit: Unit, blocks = blocksOf(unit)): Promise<Set<string>> {
  const name = `Check the pieces of the ${titleOf(unit)}`;
  const weights = blocks.map((block) => shardBytes(block) * block.pieces.length);
  return new Set(
    (await procedure.stage({ name, task: checkBlock, shared: undefined, partitions: blocks, weights })).flat(),
  );
}

/** A shard that was moved by hand onto another's node counts as lost, since one node failure would take both. */
function lostPositions({ pieces }: StoredBlock, damaged: Set<string>): number[] {
  const holders = pieces.map(({ at, file }) => (damaged.has(file) ? undefined : at?.name));
  return holders.flatMap((holder, i) => (holder !== undefined && holders.indexOf(holder) === i ? [] : [i]));
}

export const checkTable = defineOperator('storage.status', (job, _: [], { name }: { name: string }) =>
  runOnce(job, 'Check the pieces', async (procedure): Promise<{ status: TableStatus; damagedFiles: string[] }> => {
    for (let found = await storeOf(job).lookUp(name); ;) {
      const files = await findDamage(procedure, found.unit);
      const damaged = blocksOf(found.unit).flatMap((block) => lostPositions(block, files)).length;
      // The shards may only seem lost because another writer has just replaced them, so look again.
      const latest = damaged > 0 ? await storeOf(job).lookUp(name) : found;
      if (latest.sequence === found.sequence)
        return { status: { ...describeUnit(found), damaged }, damagedFiles: [...files] };
      found = latest;
    }
  }),
);

function recode(job: Job, name: string, choose: (nodes: number) => Policy): Promise<void> {
  return editShards(job, name, async ({ procedure, unit, destination, commit }) => {
    const policy = choose(destination.nodes.length);
    // A block that already has a cheaper code keeps it, since that code also survives more losses.
    const isDue = ({ block }: NamedBlock): boolean =>
      policy === 'replicated' ? block.policy !== policy : isCheaper(policy, block.policy);
    const partitions = namedBlocks(unit).filter(isDue);
    if (partitions.length === 0) return;
    const blocks = await procedure.stage({
      name:
        policy === 'replicated' ? `Write replicas of the ${titleOf(unit)}` : `Encode the ${titleOf(unit)} as ${policy}`,
      task: recodeBlock,
      shared: { destination, policy },
      partitions,
      weights: partitions.map(({ block }) => block.bytes),
    });
    await commit(new Map(partitions.map(({ index }, i) => [index, blocks[i]])), Date.now());
  });
}

export const encodeTable = defineOperator('storage.encode', (job, _: [], { name }: { name: string }) =>
  recode(job, name, (nodes) => {
    if (cheapestPolicy(nodes) !== 'replicated') return cheapestPolicy(nodes);
    throw new KindlingError(
      `"${name}" cannot be encoded: that takes ${shardCount('RS-3-2')} storage nodes, and ${nodes} are online. It is unchanged.`,
    );
  }),
);

export const replicateTable = defineOperator('storage.replicate', (job, _: [], { name }: { name: string }) =>
  recode(job, name, () => 'replicated'),
);

/** Adds its counts to `report`. It repairs every block that it can before it throws for one that it cannot. */
async function repairUnit({ procedure, unit, destination, commit }: ShardEdit, report: RepairReport): Promise<void> {
  const damaged = await findDamage(procedure, unit);
  const degraded = namedBlocks(unit)
    .map((named) => ({ ...named, lost: lostPositions(named.block, damaged) }))
    .filter(({ lost }) => lost.length > 0);
  if (degraded.length === 0) return;
  const partitions = degraded.filter(({ block }) => marginOf(block, damaged) >= 0);
  const results = await procedure.stage({
    name: `Repair the ${titleOf(unit)}`,
    task: repairBlock,
    shared: destination,
    partitions,
  });
  if (results.some(({ rebuilt }) => rebuilt > 0)) {
    await commit(new Map(partitions.map(({ index }, i) => [index, results[i].block])), unit.settledAt);
  }
  const unrecoverable = degraded.find((named) => !partitions.includes(named));
  if (unrecoverable) throw lossError(unrecoverable.title, unrecoverable.block, unrecoverable.index, damaged);
  for (const [i, { rebuilt, failure }] of results.entries()) {
    const left = partitions[i].lost.length - rebuilt;
    if (left > 0 && failure)
      throw new KindlingError(`The ${titleOf(unit)} was not fully repaired, because ${failure}.`);
    report.repaired += rebuilt;
    report.damaged += left;
  }
}

export const repairTables = defineOperator(
  'storage.repair',
  async (
    job,
    _: [],
    { name, acceptLoss }: { name: string | undefined; acceptLoss: boolean },
  ): Promise<RepairReport> => {
    const store = storeOf(job);
    const report = { repaired: 0, damaged: 0 };
    const failures: string[] = [];
    const recordFailure = (error: unknown): void => {
      if (error instanceof CancelledError) throw error;
      failures.push(toErrorData(error).message);
    };
    await store.repair(acceptLoss).catch(recordFailure);
    const { units, unreadable } = await store.overview();
    for (const each of name === undefined ? units.map(({ unit }) => unit.name) : [name]) {
      await editShards(job, each, (edit) => repairUnit(edit, report)).catch(recordFailure);
    }
    if (name === undefined && unreadable > 0)
      job.notify(`Left alone: ${unreadable} of the catalogue's entries cannot be read.`);
    if (failures.length > 0) throw new KindlingError(failures.join('\n'));
    if (report.damaged > 0)
      job.notify('Some pieces have no node to go to. Bring back the absent nodes, or replace them, and repair again.');
    return report;
  },
);

/**
 * Damages a shard, for teaching. It refuses unless the online nodes can still rebuild the shard, so no data is lost.
 */
export const damageTable = defineOperator(
  'storage.damage',
  (job, _: [], { name, file }: { name: string; file: string }) =>
    editShards(job, name, async ({ procedure, unit }) => {
      const block = blocksOf(unit).find(({ pieces }) => pieces.some((shard) => shard.file === file && shard.at));
      if (!block) throw new KindlingError('That piece is no longer there.');
      const damaged = await findDamage(procedure, unit, [block]);
      if (marginOf(block, damaged.add(file)) < 0) {
        throw new KindlingError(
          `That piece was left alone: without it, the ${titleOf(unit)} could not be rebuilt. Repair first. ` +
            'To see a read fail, take nodes offline, which can be undone.',
        );
      }
      const index = block.pieces.findIndex((shard) => shard.file === file);
      await procedure.stage({ name: 'Damage a piece', task: damageShard, shared: { block, index }, partitions: 1 });
    }),
);

export const listTables = defineOperator('storage.tables', async (job: Job) =>
  (await storeOf(job).list()).map(describeUnit),
);

export const dropTable = defineOperator(
  'storage.drop',
  (job, _: [], { name, ifExists }: { name: string; ifExists: boolean }) => storeOf(job).drop(name, ifExists),
);

export const configureStorage = defineOperator('storage.configure', (job, _: [], options: Partial<StorageSettings>) =>
  storeOf(job).configure(options),
);
