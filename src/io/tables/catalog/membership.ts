import { KindlingError } from '../../../engine/core/common/errors.ts';
import { describeFailure } from '../nodes/folder.ts';
import { unpackEntry } from './entry.ts';
import { markerName, randomId } from './file-names.ts';
import { putRecord, removeFiles, type CatalogRecord } from './records.ts';
import { MIN_NODES, type StoreSnapshot, type NodeSnapshot } from './snapshot.ts';

// Everything here needs the store's lock.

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
