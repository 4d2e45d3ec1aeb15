import { KindlingError } from '../../../engine/core/common/errors.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { POLICIES, shardBytes, shardCount, shardLabel, type Policy } from '../coding/policies.ts';
import { blocksOf, policyOf, segmentsOf, type StoredBlock, type Unit } from './entry.ts';
import type { LocatedEntry, NodeState } from './snapshot.ts';
import type { StorageSettings } from './usage.ts';

/** A saved table, as its catalogue entry and the nodes' lists of files describe it. */
export interface TableInfo {
  name: string;
  /** `table` for what `saveAsTable` wrote. */
  kind: string;
  rows: number;
  policy: Policy;
  /** The size of the data itself. */
  bytes: number;
  /** What it takes on the reachable nodes, with its copies of the catalogue. */
  storedBytes: number;
  /** How much less it takes than three replicas would. */
  savedBytes: number;
  savedAt: Date;
}

export interface Overview {
  nodes: { name: string; state: NodeState }[];
  /** Empty if fewer nodes than a read quorum are online. */
  units: LocatedEntry[];
  /** Entries of which no copy can be read, or that a newer release wrote. */
  unreadable: number;
  settings: StorageSettings;
  canRead: boolean;
}

export function describeUnit({ unit, packed, copies }: LocatedEntry): TableInfo {
  const blocks = blocksOf(unit);
  const stored = blocks.map((block) => shardBytes(block) * block.pieces.filter(({ at }) => at).length);
  return {
    name: unit.name,
    kind: unit.kind,
    rows: sumOf(segmentsOf(unit).map(({ rows }) => rows)),
    policy: policyOf(unit),
    bytes: sumOf(blocks.map(({ bytes }) => bytes)),
    storedBytes: sumOf(stored) + packed.length * copies,
    savedBytes: sumOf(
      blocks.map((block) => block.bytes * shardCount('replicated') - shardBytes(block) * block.pieces.length),
    ),
    savedAt: new Date(unit.savedAt),
  };
}

/** How many more shards a block can lose, given those known to be `damaged`. Below 0 it cannot be read. */
export function marginOf({ policy, pieces }: StoredBlock, damaged: ReadonlySet<string> = new Set()): number {
  return pieces.filter(({ at, file }) => at && !damaged.has(file)).length - POLICIES[policy].data;
}

export function unitMargin(unit: Unit, damaged?: ReadonlySet<string>): number {
  return blocksOf(unit).reduce((min, block) => Math.min(min, marginOf(block, damaged)), Infinity);
}

/**
 * The error for a block with too few shards. `index` is its position in the unit, and `damaged` has the files that
 * exist but fail their checksums.
 */
export function lossError(
  title: string,
  { policy, pieces }: StoredBlock,
  index: number,
  damaged: ReadonlySet<string>,
): KindlingError {
  const losses = pieces.flatMap(({ at, node, file }, i) => {
    if (at && !damaged.has(file)) return [];
    return [`${shardLabel(policy, i)} on ${at?.name ?? node} is ${at ? 'damaged' : 'missing'}`];
  });
  return new KindlingError(
    `The ${title} cannot be read: its block ${index + 1} needs ${POLICIES[policy].data} of its ${pieces.length} pieces, ` +
      `but ${losses.join(', ')}. Bring back any absent storage nodes, or save it again from its source.`,
  );
}
