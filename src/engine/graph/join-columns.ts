import { concatColumns } from '../data/columns/concat.ts';
import { gather } from '../data/columns/gather.ts';
import { allocateArray } from '../data/columns/scratch.ts';
import type { Batch, DataType, Table } from '../data/columns/types.ts';
import type { Block } from '../core/driver/dataset.ts';
import type { Job } from '../core/driver/job.ts';
import { defineTask } from '../core/executor/task.ts';
import { checkIdType, type IdIndex } from '../data/ids/id-index.ts';
import { lookUpIds } from '../data/ids/lookup.ts';
import type { Slice } from '../core/memory/slice.ts';
import { findColumn, VERTEX_DATASETS, type NamedColumn, type VertexSet } from './graph.ts';
import { oneTask } from './operator.ts';

/** For each vertex, the first row of a table that has its id, or -1. */
export interface RowMatches {
  rows: Slice<'i32'>;
  /** Rows that came after another with the same id. */
  repeats: number;
}

const lookUpRows = defineTask(
  'graph.lookUpRows',
  (task, { index, column }: { index: IdIndex; column: number }, batch: Batch): Slice<'i32'> => {
    task.rows = batch.rows;
    return lookUpIds(task, index, batch.columns[column]);
  },
);

const matchRows = defineTask(
  'graph.matchRows',
  (task, { found, vertexCount }: { found: Slice<'i32'>[]; vertexCount: number }): RowMatches => {
    const [rowOf, rows] = allocateArray(task, 'i32', vertexCount);
    let repeats = 0;
    let row = 0;
    rowOf.fill(-1);
    for (const vertices of found.map((slice) => task.heap.view(slice))) {
      for (let i = 0; i < vertices.length; i++, row++) {
        if (vertices[i] < 0) continue;
        if (rowOf[vertices[i]] < 0) rowOf[vertices[i]] = row;
        else repeats++;
      }
    }
    task.rows = row;
    return { rows, repeats };
  },
);

const joinColumn = defineTask(
  'graph.joinColumn',
  (
    task,
    { batches, matches }: { batches: readonly Batch[]; matches: RowMatches },
    own: { type: DataType; column: number },
  ): Batch => {
    const parts = batches.map((batch) => batch.columns[own.column]);
    const whole = concatColumns(
      task,
      own.type,
      parts,
      batches.map((batch) => batch.rows),
    );
    task.rows = matches.rows.length;
    return { rows: task.rows, columns: [gather(task, whole, task.heap.view(matches.rows))] };
  },
);

export function positionOf(table: Table, name: string, owner: string): number {
  return table.schema.indexOf(findColumn(table.schema, name, owner));
}

/** The table's columns other than `id`, in the order of the vertices, with null where a vertex has no row. */
export async function joinColumns(
  job: Job,
  { index, ranges }: VertexSet,
  table: Table,
): Promise<{ columns: NamedColumn[]; matches: Block<RowMatches> }> {
  const column = positionOf(table, 'id', 'The table of vertices has');
  checkIdType({ table, column });
  const batches = table.partitions;
  const found = job.dataset({
    name: 'Find the vertices',
    task: lookUpRows,
    shared: { index, column },
    partitions: batches,
  });
  const matches = oneTask(job, 'Match rows to vertices', matchRows, { found, vertexCount: ranges.vertexCount });
  const { repeats } = await job.summarize(matches);
  if (repeats > 0) {
    job.notify(`${repeats} of the vertex rows repeat an earlier id. The first row of each id was used.`);
  }
  const fields = table.schema.map((field, i) => ({ ...field, column: i })).filter((field) => field.column !== column);
  const { blocks } = job.dataset({
    name: VERTEX_DATASETS.joined,
    task: joinColumn,
    shared: { batches, matches },
    partitions: fields,
    retention: 'kept',
  });
  return { columns: fields.map(({ name, type }, i) => ({ name, type, batch: blocks[i], column: 0 })), matches };
}
