import { countOf, formatCount } from '../../core/common/format.ts';
import type { Planner } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { concatBatches } from '../../data/columns/concat.ts';
import { tableSourceOf, type TableSource } from '../../data/columns/table-source.ts';
import type { Batch, DataType, Table } from '../../data/columns/types.ts';
import { allOf, isVolatile, type Bound } from '../bound.ts';
import { outputOf, type LogicalOf } from '../logical.ts';
import { inSessionZone } from '../values/session-zone.ts';
import { describeNode } from './describe.ts';
import { mayMatch } from './may-match.ts';
import type { Physical } from './physical.ts';

/** The conditions of the filter that a scan's rows go to first, and the zone in which they are evaluated. */
export interface ScanFilter {
  conditions: Bound[];
  timeZone: string;
}

const noRows = defineTask('sql.noRows', (task, types: DataType[]): Batch => concatBatches(task, types, []));

function findSkipped({ table, columns }: LogicalOf<'scan'>, source: TableSource, filter?: ScanFilter): Set<number> {
  // The user's code sees every row that it would see without skipping.
  if (!filter || !source.boundsOf || filter.conditions.some(isVolatile)) return new Set();
  const positions = new Map(columns.map(({ attribute, position }) => [attribute.id, position]));
  const condition = allOf(filter.conditions);
  const isSkipped = (partition: number): boolean =>
    !mayMatch(condition, ({ id }) => source.boundsOf?.(partition, positions.get(id)!));
  return inSessionZone(filter.timeZone, () => new Set([...table.partitions.keys()].filter(isSkipped)));
}

/**
 * Asks the table's reader, if it has one, for only the columns that the query uses. A partition in which no row can pass
 * the filter becomes an empty one, so that the others keep their numbers, on which samples depend.
 */
export function planScan(planner: Planner, node: LogicalOf<'scan'>, filter?: ScanFilter): Physical {
  const positions = node.columns.map(({ position }) => position);
  const count = node.table.partitions.length;
  const scanOf = (table: Table, read: number[], notes: string[] = []): Physical => ({
    kind: 'scan',
    name: 'Scan',
    detail: [describeNode(node), ...notes].join(', '),
    inputs: [],
    table,
    positions: read,
    layout: outputOf(node),
    partitions: count,
  });
  const source = tableSourceOf(node.table.partitions);
  if (!source?.select) return scanOf(node.table, positions);

  const notes: string[] = [];
  const schema = positions.map((position) => node.table.schema[position]);
  let { partitions } = node.table;
  if (schema.length < node.table.schema.length) {
    partitions = source.select(planner, positions);
    notes.push(`reading ${formatCount(schema.length)} of ${countOf(node.table.schema.length, 'column')}`);
  }
  const skipped = findSkipped(node, source, filter);
  if (skipped.size > 0) {
    const types = schema.map(({ type }) => type);
    const empty = planner.dataset({ name: `Skip parts of ${node.name}`, task: noRows, shared: types, partitions: 1 });
    partitions = partitions.map((block, partition) => (skipped.has(partition) ? empty.blocks[0] : block));
    notes.push(`skipping ${formatCount(skipped.size)} of ${countOf(count, 'partition')}`);
  }
  return scanOf({ schema, partitions }, [...positions.keys()], notes);
}
