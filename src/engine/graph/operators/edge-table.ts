// A table of edges as a graph reads it: the ends in several passes, and the other columns only if something asks.
import type { Block } from '../../core/driver/dataset.ts';
import type { Job } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { isLarge } from '../../data/columns/partitioning.ts';
import { blocksWith } from '../../data/columns/table-source.ts';
import type { Batch, Table } from '../../data/columns/types.ts';
import { edgeColumn, type EdgeColumn } from '../graph.ts';
import { positionOf } from './join-vertices.ts';

/** The columns `src` and `dst`, at these positions of `table`. */
export interface EdgeEnds {
  table: Table;
  src: number;
  dst: number;
  /** Whether its blocks were made for this graph alone, and can go once it has read them. */
  isOwn: boolean;
}

const takeColumns = defineTask('graph.takeColumns', (task, positions: readonly number[], batch: Batch): Batch => {
  task.rows = batch.rows;
  return { rows: batch.rows, columns: positions.map((position) => batch.columns[position]) };
});

/** Whether the blocks are small, and stay between one pass and the next. */
function areAtHand(blocks: readonly Block[]): boolean {
  return blocks.every(({ flow, dataset }) => !flow && (dataset.retention === 'kept' || dataset.plan.cached));
}

export function endColumnsOf(edges: Table): number[] {
  return ['src', 'dst'].map((name) => positionOf(edges, name, 'The table of edges has'));
}

/** Taking the ends copies nothing. It lets the table's blocks go while the ends stay, so that they are read only once. */
export function endsOf(job: Job, edges: Table): EdgeEnds {
  const columns = endColumnsOf(edges);
  const { blocks, positions } = blocksWith(job, edges, columns);
  if (blocks === edges.partitions && areAtHand(blocks))
    return { table: edges, src: positions[0], dst: positions[1], isOwn: false };
  const holdsOnlyEnds = blocks !== edges.partitions || edges.schema.length === columns.length;
  const { blocks: partitions } = job.dataset({
    name: 'Take the ends of the edges',
    task: takeColumns,
    shared: positions,
    partitions: blocks,
    retention: 'kept',
    consumesInputs: holdsOnlyEnds && isLarge(blocks),
  });
  return { table: { schema: columns.map((column) => edges.schema[column]), partitions }, src: 0, dst: 1, isOwn: true };
}

/** The columns besides the ends. Each is placed from all its parts at once, so a large table's are first taken apart. */
export function attributesOf(job: Job, edges: Table): EdgeColumn[] {
  const endColumns = endColumnsOf(edges);
  return edges.schema.flatMap((field, column) => {
    if (endColumns.includes(column)) return [];
    const { blocks, positions } = blocksWith(job, edges, [column]);
    if (blocks !== edges.partitions || !blocks.some(({ flow }) => flow)) return edgeColumn(field, blocks, positions[0]);
    const name = `Take the edge column ${field.name}`;
    return edgeColumn(field, job.dataset({ name, task: takeColumns, shared: positions, partitions: blocks }).blocks);
  });
}
