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

/** Every node joins before any states the size, so a founding that is cut short never looks like a loss of nodes. */
export async function initializeStore({ nodes, store = randomId() }: StoreSnapshot): Promise<void> {
  checkSize(nodes.length);
  const joined = markerName(store, 0);
  await markAll(nodes, joined);
  await markAll(nodes, markerName(store, nodes.length));
  await removeFiles(nodes.map((node) => ({ node, name: joined })));
}

async function newestRecords(survey: StoreSnapshot): Promise<CatalogRecord[]> {
  const records: CatalogRecord[] = [];
  for (const key of survey.keys) {
    const [newest, found] = [survey.newest(key).at(0), await survey.find(key)];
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
 * Gives every reachable node an intact catalogue, and then takes the blank ones in: a node counts towards a quorum only
 * once it knows all that the others do. With `acceptLoss`, the store shrinks to the nodes that are left.
 */
export async function repairNodes(survey: StoreSnapshot, acceptLoss: boolean): Promise<void> {
  const present = survey.nodes.filter(({ state }) => state !== 'unreachable');
  const writable = present.filter(({ state }) => state !== 'offline');
  const size = acceptLoss ? present.length : Math.max(survey.size, present.length);
  checkSize(size);
  const records = await newestRecords(survey);
  await onEach(writable, async (node) => {
    for (const record of records) if (!(await holdsIntact(node, record))) await putRecord(node, record);
    if (node.state === 'blank') await node.folder.mark(markerName(survey.store!, survey.size));
  });
  const old = markerName(survey.store!, survey.size);
  await markAll(writable, markerName(survey.store!, size));
  if (size !== survey.size) await removeFiles(writable.map((node) => ({ node, name: old })));
}
