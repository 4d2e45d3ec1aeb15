import { KindlingError } from '../../../engine/core/common/errors.ts';
import { describeFailure } from '../nodes/folder.ts';
import { blocksOf, packEntry, type Unit } from './entry.ts';
import { unitFileName } from './file-names.ts';
import type { LocatedEntry, LocatedFile, StoreSnapshot, NodeSnapshot } from './snapshot.ts';

// Everything here that writes needs the store's lock.

/** An entry or, without `packed`, the tombstone of a dropped name. */
export interface CatalogRecord {
  name: string;
  packed?: Uint8Array<ArrayBuffer>;
}

export function putRecord({ folder }: NodeSnapshot, { name, packed }: CatalogRecord): Promise<void> {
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
