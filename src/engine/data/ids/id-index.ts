import { KindlingError } from '../../core/common/errors.ts';
import type { Block } from '../../core/driver/dataset.ts';
import type { Planner, Procedure } from '../../core/driver/job.ts';
import { isIntegral, typeName } from '../columns/data-types.ts';
import type { Column, DataType, Table } from '../columns/types.ts';
import { indexByDirectTable, type DirectLookup } from './direct-table.ts';
import { indexByHashTable, type HashLookup } from './hash-table.ts';
import { scanIds, type IdPartition } from './id-statistics.ts';

export type Id = number | bigint | string;

/** Numbers the distinct ids from 0, in their order: by value if all are integers, and else by code point. */
export interface IdIndex {
  count: number;
  /** Row i is the id whose index is i. */
  ids: Column;
  lookup: DirectLookup | HashLookup;
}

export interface IdSource {
  table: Table;
  /** The position of the id column in the table's schema. */
  column: number;
}

export interface Ids {
  /** `string` if any source is text, and else `long`. */
  type: DataType;
  index: Block<IdIndex>;
}

const OTHER_ID_KINDS = new Set<DataType['kind']>(['double', 'string', 'null']);

/** A direct table may have this many entries, of two bits each, for each row read, plus `SPARE_ENTRIES`. */
const ENTRIES_PER_ROW = 16;
const SPARE_ENTRIES = 2 ** 20;
const MAX_ENTRIES = 2 ** 30;

/** Refuses a column whose type cannot hold ids. */
export function checkIdType({ table, column }: IdSource): void {
  const { name, type } = table.schema[column];
  if (isIntegral(type) || OTHER_ID_KINDS.has(type.kind)) return;
  throw new KindlingError(
    `Ids are whole numbers or text, but the column "${name}" has the type ${typeName(type)}. Cast it to a string first.`,
  );
}

/**
 * Describes the index of all the ids in `sources`. An integer and its text are one id. A null is an error.
 * `name` is for the monitor, as in "Index the vertex ids".
 */
export function indexIds(planner: Planner, name: string, sources: readonly IdSource[]): Ids {
  sources.forEach(checkIdType);
  const text = sources.some(({ table, column }) => table.schema[column].type.kind === 'string');
  const partitions = sources.flatMap(({ table, column }) =>
    table.partitions.map((batch) => ({ batch, column, name: table.schema[column].name })),
  );
  return { type: { kind: text ? 'string' : 'long' }, index: planner.procedure(name, buildIndex, { partitions, text }) };
}

async function buildIndex(procedure: Procedure, input: { partitions: IdPartition[]; text: boolean }): Promise<IdIndex> {
  const { partitions, text } = input;
  // Without this, a table that is not cached would be computed again for each pass.
  await procedure.hold(partitions);
  const statistics = await scanIds(procedure, partitions);
  if (text) return indexByHashTable(procedure, partitions, 'text');
  const { rows, min, max, encoding } = statistics;
  const isCompact = encoding !== 'i64' && max - min < Math.min(MAX_ENTRIES, rows * ENTRIES_PER_ROW + SPARE_ENTRIES);
  if (!isCompact) return indexByHashTable(procedure, partitions, encoding);
  return indexByDirectTable(procedure, partitions, { min, span: max - min + 1, encoding });
}
