import { buildColumn } from '../../data/columns/build.ts';
import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch, DataType, Table } from '../../data/columns/types.ts';
import type { Block } from '../../core/driver/dataset.ts';
import type { Job } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { defineOperator, type Plan } from '../../core/plan/plan.ts';
import { decodeValue } from '../../data/values/index.ts';
import { convertColumn } from '../functions/join-pieces.ts';
import { commonType } from '../functions/value-types.ts';
import { columnAt, findColumn, withVertexColumns, type LoweredGraph, type NamedColumn } from '../graph.ts';
import { joinColumns, type RowMatches } from '../join-columns.ts';
import { oneTask, type GraphPlan } from '../operator.ts';

/** A value for the vertices that have no row, encoded. */
export interface DefaultValue {
  name: string;
  type: DataType;
  bytes: Uint8Array;
}

interface Filling {
  joined: NamedColumn<Batch>;
  matches: RowMatches;
  filler: NamedColumn<Batch> | DefaultValue;
  type: DataType;
}

const fillUnmatched = defineTask('graph.fillUnmatched', (task, { joined, matches, filler, type }: Filling): Batch => {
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
  const type = commonType(joined.type, filler.type);
  const batch = oneTask(job, `Fill in ${joined.name}`, fillUnmatched, { joined, matches, filler, type });
  return { name: joined.name, type, batch, column: 0 };
}

async function join(
  job: Job,
  [graphPlan, tablePlan]: [GraphPlan, Plan<Table>],
  fillersFor: (graph: LoweredGraph, joined: NamedColumn[]) => readonly (NamedColumn | DefaultValue)[],
): Promise<LoweredGraph> {
  const [graph, table] = await Promise.all([job.lower(graphPlan), job.lower(tablePlan)]);
  const { columns, matches } = await joinColumns(job, graph.structure.vertices, table);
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
