import { KindlingError } from '../../core/common/errors.ts';
import type { Block } from '../../core/driver/dataset.ts';
import type { Planner, Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { sumOf } from '../columns/concat.ts';
import { isIntegral, typeName } from '../columns/data-types.ts';
import type { Column, DataType, Table } from '../columns/types.ts';
import { denseRange, indexByDirectTable, indexDirectlyInTask, type DirectLookup } from './direct-table.ts';
import { indexByHashTable, type HashLookup } from './hash-table.ts';
import { columnOf, type IdColumn, type IdPartition } from './id-columns.ts';
import { scanIds, scanIdsInTask } from './id-statistics.ts';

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

/** One task indexes this many ids in about the time that it takes to schedule three stages. */
const MAX_ROWS_FOR_ONE_TASK = 2 ** 20;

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

const indexFewIds = defineTask('ids.indexFew', (task, columns: IdColumn[]) => {
  const statistics = scanIdsInTask(task, columns);
  const range = denseRange(statistics);
  return { statistics, index: range && indexDirectlyInTask(task, columns, range) };
});

async function buildIndex(procedure: Procedure, input: { partitions: IdPartition[]; text: boolean }): Promise<IdIndex> {
  const { partitions, text } = input;
  // Without this, a table that is not cached would be computed again for each pass.
  const columns = (await procedure.hold(partitions)).map(columnOf);
  if (!text && sumOf(columns.map(({ rows }) => rows)) <= MAX_ROWS_FOR_ONE_TASK) {
    const spec = { name: 'Index the ids', task: indexFewIds, shared: columns, partitions: 1 };
    const [{ statistics, index }] = await procedure.stage(spec);
    return index ?? indexByHashTable(procedure, partitions, statistics.encoding);
  }
  const statistics = await scanIds(procedure, columns);
  const range = !text && denseRange(statistics);
  if (range) return indexByDirectTable(procedure, columns, range);
  return indexByHashTable(procedure, partitions, text ? 'text' : statistics.encoding);
}
