import type { Block } from '../../core/driver/dataset.ts';
import type { Job } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { buildColumn } from '../../data/columns/build.ts';
import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import { mergeTypesLosslessly } from '../../data/columns/infer-type.ts';
import { withPlainNumbers } from '../../data/columns/plain-numbers.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch, DataType, Table } from '../../data/columns/types.ts';
import { checkIdType, type IdIndex } from '../../data/ids/id-index.ts';
import { lookUpIds } from '../../data/ids/lookup.ts';
import { decodeValue } from '../../data/values/codec.ts';
import { convertColumn } from '../functions/typed-batch.ts';
import { findColumn, VERTEX_DATASETS, oneTask, columnAt, withVertexColumns } from '../graph.ts';
import type { NamedColumn, VertexSet, LoweredGraph, GraphPlan } from '../graph.ts';

/** For each vertex, the first row of a table that has its id, or -1. */
interface RowMatches {
  rows: Slice<'i32'>;
  /** Rows that came after another with the same id. */
  duplicates: number;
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
    let duplicates = 0;
    let row = 0;
    rowOf.fill(-1);
    for (const vertices of found.map((slice) => task.heap.view(slice))) {
      for (let i = 0; i < vertices.length; i++, row++) {
        if (vertices[i] < 0) continue;
        if (rowOf[vertices[i]] < 0) rowOf[vertices[i]] = row;
        else duplicates++;
      }
    }
    task.rows = row;
    return { rows, duplicates };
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
  const { duplicates } = await job.summarize(matches);
  if (duplicates > 0) {
    job.notify(`${duplicates} of the vertex rows repeat an earlier id. The first row of each id was used.`);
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

/** A value for the vertices that have no row, encoded. */
export interface DefaultValue {
  name: string;
  type: DataType;
  bytes: Uint8Array;
}

interface FillInput {
  joined: NamedColumn<Batch>;
  matches: RowMatches;
  filler: NamedColumn<Batch> | DefaultValue;
  type: DataType;
}

const fillUnmatched = defineTask('graph.fillUnmatched', (task, { joined, matches, filler, type }: FillInput): Batch => {
  const isDefault = 'bytes' in filler;
  const others = isDefault ? buildColumn(task, filler.type, [decodeValue(filler.bytes, task)]) : columnAt(filler);
  const parts = [
    convertColumn(task, columnAt(joined), joined.type, type),
    convertColumn(task, others, filler.type, type),
  ];
  const matched = task.heap.view(matches.rows);
  const [rows] = allocateArray(task, 'i32', matched.length);
  for (let v = 0; v < rows.length; v++) rows[v] = matched[v] >= 0 ? v : rows.length + (isDefault ? 0 : v);
  task.rows = rows.length;
  return { rows: rows.length, columns: [gather(task, concatColumns(task, type, parts), rows)] };
});

function filled(
  job: Job,
  joined: NamedColumn,
  matches: Block<RowMatches>,
  filler?: NamedColumn | DefaultValue,
): NamedColumn {
  if (!filler) return joined;
  const type = mergeTypesLosslessly(joined.type, filler.type);
  const batch = oneTask(job, `Fill in ${joined.name}`, fillUnmatched, { joined, matches, filler, type });
  return { name: joined.name, type, batch, column: 0 };
}

async function join(
  job: Job,
  [graphPlan, tablePlan]: [GraphPlan, Plan<Table>],
  fillersFor: (graph: LoweredGraph, joined: NamedColumn[]) => readonly (NamedColumn | DefaultValue)[],
): Promise<LoweredGraph> {
  const [graph, table] = await Promise.all([job.lower(graphPlan), job.lower(tablePlan)]);
  const { columns, matches } = await joinColumns(job, graph.structure.vertices, withPlainNumbers(job, table));
  const fillers = new Map(fillersFor(graph, columns).map((filler) => [filler.name, filler]));
  return withVertexColumns(
    graph,
    columns.map((column) => filled(job, column, matches, fillers.get(column.name))),
  );
}

/** A vertex with no row keeps the values that it had. */
export const joinVertices = defineOperator(
  'graph.joinVertices',
  (job, inputs: [GraphPlan, Plan<Table>], _options: undefined) => join(job, inputs, (graph) => graph.vertexColumns),
);

/** A vertex with no row gets the defaults, and else null. */
export const outerJoinVertices = defineOperator(
  'graph.outerJoinVertices',
  (job, inputs: [GraphPlan, Plan<Table>], { defaults }: { defaults: DefaultValue[] }) =>
    join(job, inputs, (_graph, joined) =>
      defaults.map((value) => ({
        ...value,
        name: findColumn(joined, value.name, 'For the defaults, the joined table has').name,
      })),
    ),
);
