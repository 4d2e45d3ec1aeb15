import { KindlingError } from '../../../engine/core/common/errors.ts';
import { describeFailure } from '../nodes/folder.ts';
import { blocksOf, packEntry, unpackEntry, type Unit } from './entry.ts';
import { unitFileName, markerName, randomId } from './file-names.ts';
import { MIN_NODES, type LocatedEntry, type LocatedFile, type NodeSnapshot, type StoreSnapshot } from './snapshot.ts';

// The writes to the catalog: its records, and the markers that make nodes members. Each needs the store's lock.

/** An entry or, without `packed`, the tombstone of a dropped name. */
interface CatalogRecord {
  name: string;
  packed?: Uint8Array<ArrayBuffer>;
}

function putRecord({ folder }: NodeSnapshot, { name, packed }: CatalogRecord): Promise<void> {
  return packed ? folder.publish(name, packed) : folder.mark(name);
}

/** Ignores failures, since a later sweep finds the same files again. */
export async function removeFiles(files: Pick<LocatedFile, 'node' | 'name'>[]): Promise<void> {
  await Promise.allSettled(files.map(({ node, name }) => node.folder.remove(name)));
}

/**
 * Commits `unit`, or a tombstone, as the newest record of a key. Without a write quorum, the record is removed again.
 */
export async function commitRecord(
  snapshot: StoreSnapshot,
  key: string,
  sequence: number,
  unit: Unit | undefined,
): Promise<void> {
  const name = unitFileName(key, sequence, unit ? 'entry' : 'dropped');
  const record = { name, packed: unit && (await packEntry(name, unit)) };
  const outcomes = await Promise.allSettled(snapshot.online.map((node) => putRecord(node, record)));
  const failures = outcomes.filter((outcome) => outcome.status === 'rejected');
  if (outcomes.length - failures.length >= snapshot.writeQuorum) return;
  await removeFiles(snapshot.online.map((node) => ({ node, name })));
  throw new KindlingError(`The catalogue could not be written, because ${describeFailure(failures[0].reason)}.`);
}

/** How one key's files differ from what they should be. */
export interface Inconsistency {
  key: string;
  found: LocatedEntry | undefined;
  record: CatalogRecord | undefined;
  /** Online nodes without the newest record. */
  lagging: NodeSnapshot[];
  /** Shards of a change that began after the newest record and never committed. */
  unfinished: LocatedFile[];
  /** Older records, drafts, and shards that the newest record does not refer to. */
  obsolete: LocatedFile[];
}

/** Undefined if the key is consistent. Also if its newest entry is unreadable, since any file might then be needed. */
export async function findInconsistency(snapshot: StoreSnapshot, key: string): Promise<Inconsistency | undefined> {
  const outcome = await snapshot.find(key).catch(() => 'unreadable' as const);
  if (outcome === 'unreadable') return undefined;
  const found = outcome === 'absent' ? undefined : outcome;
  const copies = snapshot.newest(key);
  const newest = copies.at(0);
  const shards = found ? blocksOf(found.unit).flatMap((block) => block.pieces) : [];
  const needed = new Set([newest?.name, ...shards.map(({ file }) => file)]);
  const unneeded = snapshot
    .filesOf(key)
    .filter(({ node, name, kind }) => node.state === 'online' && !needed.has(name) && !(kind === 'used' && found));
  const isUnfinished = ({ kind, sequence }: LocatedFile): boolean =>
    kind === 'piece' && sequence > (newest?.sequence ?? 0);
  const lagging = newest ? snapshot.online.filter((node) => !copies.some((copy) => copy.node === node)) : [];
  if (unneeded.length + lagging.length === 0) return undefined;
  return {
    key,
    found,
    record: newest && { name: newest.name, packed: found?.packed },
    lagging,
    unfinished: unneeded.filter(isUnfinished),
    obsolete: unneeded.filter((file) => !isUnfinished(file)),
  };
}

/**
 * Brings every online node up to date and removes leftovers. A file is removed only once a quorum holds a newer record.
 * An absent node may hold the only entry of an unfinished change, so that change is first superseded by committing the
 * present state again.
 */
export async function reconcile(snapshot: StoreSnapshot, inconsistency: Inconsistency): Promise<void> {
  const { key, found, record, lagging, unfinished, obsolete } = inconsistency;
  if (unfinished.length > 0) {
    // With every node online, the unfinished shards can be removed first, which makes room on a full disk.
    if (snapshot.isComplete) await removeFiles(unfinished);
    await commitRecord(snapshot, key, snapshot.nextSequence(key), found?.unit);
    return removeFiles([...unfinished, ...obsolete, ...snapshot.newest(key)]);
  }
  const outcomes = await Promise.allSettled(lagging.map((node) => putRecord(node, record!)));
  const failures = outcomes.filter(({ status }) => status === 'rejected').length;
  if (snapshot.online.length - failures >= snapshot.writeQuorum) await removeFiles(obsolete);
}

async function onEach(nodes: NodeSnapshot[], change: (node: NodeSnapshot) => Promise<void>): Promise<void> {
  for (const [i, outcome] of (await Promise.allSettled(nodes.map(change))).entries()) {
    if (outcome.status === 'fulfilled') continue;
    const cause = describeFailure(outcome.reason);
    throw new KindlingError(`The storage node ${nodes[i].address.name} could not be written to, because ${cause}.`);
  }
}

function checkSize(size: number): void {
  if (size >= MIN_NODES) return;
  throw new KindlingError(`Three replicas need ${MIN_NODES} storage nodes, but there are ${size}. Add more folders.`);
}

function markAll(nodes: NodeSnapshot[], marker: string): Promise<void> {
  return onEach(nodes, async (node) => {
    if (!node.names.includes(marker)) await node.folder.mark(marker);
    await removeFiles(node.markers.filter(({ name }) => name !== marker).map(({ name }) => ({ node, name })));
  });
}

/** Every node gets a marker before any marker states the size, so an interruption never looks like a loss of nodes. */
export async function initializeStore({ nodes, store = randomId() }: StoreSnapshot): Promise<void> {
  checkSize(nodes.length);
  const joined = markerName(store, 0);
  await markAll(nodes, joined);
  await markAll(nodes, markerName(store, nodes.length));
  await removeFiles(nodes.map((node) => ({ node, name: joined })));
}

async function newestRecords(snapshot: StoreSnapshot): Promise<CatalogRecord[]> {
  const records: CatalogRecord[] = [];
  for (const key of snapshot.keys) {
    const [newest, found] = [snapshot.newest(key).at(0), await snapshot.find(key)];
    if (!newest || found === 'unreadable') continue;
    records.push({ name: newest.name, packed: found === 'absent' ? undefined : found.packed });
  }
  return records;
}

async function holdsIntact({ folder, names }: NodeSnapshot, { name, packed }: CatalogRecord): Promise<boolean> {
  if (!names.includes(name)) return false;
  const copy = packed && (await folder.read(name).catch(() => new Uint8Array()));
  return !copy || (await unpackEntry(name, copy)) !== undefined;
}

/**
 * Copies an intact catalog to every reachable node, and only then marks the blank ones as members: a node must have
 * every record before it counts towards a quorum. With `acceptLoss`, the store shrinks to the nodes that are left.
 */
export async function repairNodes(snapshot: StoreSnapshot, acceptLoss: boolean): Promise<void> {
  const present = snapshot.nodes.filter(({ state }) => state !== 'unreachable');
  const writable = present.filter(({ state }) => state !== 'offline');
  const size = acceptLoss ? present.length : Math.max(snapshot.size, present.length);
  checkSize(size);
  const records = await newestRecords(snapshot);
  await onEach(writable, async (node) => {
    for (const record of records) if (!(await holdsIntact(node, record))) await putRecord(node, record);
    if (node.state === 'blank') await node.folder.mark(markerName(snapshot.store!, snapshot.size));
  });
  const old = markerName(snapshot.store!, snapshot.size);
  await markAll(writable, markerName(snapshot.store!, size));
  if (size !== snapshot.size) await removeFiles(writable.map((node) => ({ node, name: old })));
}
