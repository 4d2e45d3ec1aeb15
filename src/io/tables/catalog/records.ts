import { KindlingError } from '../../../engine/core/common/errors.ts';
import { describeFailure } from '../nodes/folder.ts';
import { blocksOf, packEntry, type Unit } from './entry.ts';
import { unitFileName } from './file-names.ts';
import type { LocatedEntry, LocatedFile, StoreSnapshot, NodeSnapshot } from './snapshot.ts';

// Everything here that writes needs the store's lock.

/** An entry, or without `packed` the note that its name was dropped. */
export interface CatalogRecord {
  name: string;
  packed?: Uint8Array<ArrayBuffer>;
}

export function putRecord({ folder }: NodeSnapshot, { name, packed }: CatalogRecord): Promise<void> {
  return packed ? folder.publish(name, packed) : folder.mark(name);
}

/** What cannot be removed now is found again by the next survey. */
export async function removeFiles(files: Pick<LocatedFile, 'node' | 'name'>[]): Promise<void> {
  await Promise.allSettled(files.map(({ node, name }) => node.folder.remove(name)));
}

/** The commit: it makes `unit`, or its absence, the newest record of a key. If too few nodes take it, it is withdrawn. */
export async function commitRecord(
  survey: StoreSnapshot,
  key: string,
  sequence: number,
  unit: Unit | undefined,
): Promise<void> {
  const name = unitFileName(key, sequence, unit ? 'entry' : 'dropped');
  const record = { name, packed: unit && (await packEntry(name, unit)) };
  const outcomes = await Promise.allSettled(survey.online.map((node) => putRecord(node, record)));
  const failures = outcomes.filter((outcome) => outcome.status === 'rejected');
  if (outcomes.length - failures.length >= survey.writeQuorum) return;
  await removeFiles(survey.online.map((node) => ({ node, name })));
  throw new KindlingError(`The catalogue could not be written, because ${describeFailure(failures[0].reason)}.`);
}

/** How one key's files differ from what they should be. */
export interface Inconsistency {
  key: string;
  found: LocatedEntry | undefined;
  record: CatalogRecord | undefined;
  /** Online nodes without the newest record. */
  behind: NodeSnapshot[];
  /** Pieces of a change after the newest record, which never committed. */
  unfinished: LocatedFile[];
  /** Older records, drafts, and pieces that the newest record has no use for. */
  obsolete: LocatedFile[];
}

/** Undefined if all is in order, and also if the newest entry cannot be read, since then nothing is known to be waste. */
export async function findInconsistency(survey: StoreSnapshot, key: string): Promise<Inconsistency | undefined> {
  const outcome = await survey.find(key).catch(() => 'unreadable' as const);
  if (outcome === 'unreadable') return undefined;
  const found = outcome === 'absent' ? undefined : outcome;
  const copies = survey.newest(key);
  const newest = copies.at(0);
  const pieces = found ? blocksOf(found.unit).flatMap((block) => block.pieces) : [];
  const needed = new Set([newest?.name, ...pieces.map(({ file }) => file)]);
  const spare = survey
    .filesOf(key)
    .filter(({ node, name, kind }) => node.state === 'online' && !needed.has(name) && !(kind === 'used' && found));
  const isUnfinished = ({ kind, sequence }: LocatedFile): boolean =>
    kind === 'piece' && sequence > (newest?.sequence ?? 0);
  const behind = newest ? survey.online.filter((node) => !copies.some((copy) => copy.node === node)) : [];
  if (spare.length + behind.length === 0) return undefined;
  return {
    key,
    found,
    record: newest && { name: newest.name, packed: found?.packed },
    behind,
    unfinished: spare.filter(isUnfinished),
    obsolete: spare.filter((file) => !isUnfinished(file)),
  };
}

/**
 * Brings every online node up to date and removes leftovers. Nothing goes before a quorum holds a record that outranks
 * it. An absent node may hold the only entry of an unfinished change, so that change is outranked first, by committing
 * the present state again.
 */
export async function reconcile(survey: StoreSnapshot, disorder: Inconsistency): Promise<void> {
  const { key, found, record, behind, unfinished, obsolete } = disorder;
  if (unfinished.length > 0) {
    // With no node absent they can go first, which makes room on a full disk.
    if (survey.isComplete) await removeFiles(unfinished);
    await commitRecord(survey, key, survey.nextSequence(key), found?.unit);
    return removeFiles([...unfinished, ...obsolete, ...survey.newest(key)]);
  }
  const outcomes = await Promise.allSettled(behind.map((node) => putRecord(node, record!)));
  const failures = outcomes.filter(({ status }) => status === 'rejected').length;
  if (survey.online.length - failures >= survey.writeQuorum) await removeFiles(obsolete);
}
