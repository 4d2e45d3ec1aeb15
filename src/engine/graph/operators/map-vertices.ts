import type { Block, Lazy } from '../../core/driver/dataset.ts';
import type { Job, Procedure } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { reviveClosure, shipClosure, type Closure, type ShippedClosure } from '../../data/closures/closure.ts';
import { sliceColumn } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import { collectFields } from '../functions/collect-fields.ts';
import { columnsNamed, findColumnReads, readersOf, rowMaker, type RowReader } from '../functions/rows.ts';
import { declaredColumns, analyzeReturns } from '../functions/source-analysis.ts';
import { joinTypedBatches, type TypedBatch } from '../functions/typed-batch.ts';
import { columnAt, defineGraphOperator, withVertexBatch, type LoweredGraph, type NamedColumn } from '../graph.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import type { Flags } from './induced-subgraph.ts';

interface VertexCall<Fn = ShippedClosure, Rows = Batch> {
  ranges: VertexRanges;
  fn: Fn;
  read: NamedColumn<Rows>[];
}

type PlannedCall = VertexCall<Lazy<ShippedClosure>, Block<Batch>>;

async function describeCall(job: Job, graph: LoweredGraph, call: string, closure: Closure): Promise<PlannedCall> {
  const read = columnsNamed(call, 'vertex', await findColumnReads(closure.source), graph.vertexColumns);
  return { ranges: graph.structure.vertices.ranges, fn: shipClosure(job, closure), read };
}

function inOwnRange(
  task: TaskContext,
  ranges: VertexRanges,
  columns: readonly NamedColumn<Batch>[],
): NamedColumn<Batch>[] {
  const [start, end] = boundsOf(ranges, task.partition);
  return columns.map((named) => ({
    ...named,
    batch: { rows: end - start, columns: [sliceColumn(columnAt(named), start, end)] },
    column: 0,
  }));
}

/** How many vertices the task has, and what the user's function gives for each. */
function callOnRange(task: TaskContext, { ranges, fn, read }: VertexCall): [rows: number, RowReader] {
  const [start, end] = boundsOf(ranges, task.partition);
  const call = reviveClosure<(vertex: unknown) => unknown>(task, fn);
  const vertexAt = rowMaker(task, inOwnRange(task, ranges, read));
  return [end - start, (row) => call(vertexAt(row))];
}

export function flagRows(task: TaskContext, rows: number, resultAt: RowReader): Flags {
  const [flags, slice] = allocateArray(task, 'u8', rows);
  for (let row = 0; row < rows; row++) {
    if ((row & 0x3ff) === 0) task.checkCancelled();
    flags[row] = resultAt(row) ? 1 : 0;
  }
  task.rows = rows;
  return slice;
}

const testRange = defineTask('graph.testVertices', (task, call: VertexCall): Flags =>
  flagRows(task, ...callOnRange(task, call)),
);

export async function testVertices(
  job: Job,
  graph: LoweredGraph,
  predicate: Closure,
): Promise<readonly Block<Flags>[]> {
  await analyzeReturns('the option vertices of subgraph', predicate);
  const shared = await describeCall(job, graph, 'The vertices function of subgraph', predicate);
  return job.dataset({ name: 'Test the vertices', task: testRange, shared, partitions: shared.ranges.count }).blocks;
}

const mapRange = defineTask(
  'graph.mapVertices',
  (task, call: VertexCall & { all: readonly NamedColumn<Batch>[] }): TypedBatch => {
    const [rows, resultAt] = callOnRange(task, call);
    const existing = readersOf(task, inOwnRange(task, call.ranges, call.all));
    return collectFields(task, { call: 'mapVertices', rows, existing }, resultAt);
  },
);

async function mapRanges(
  procedure: Procedure,
  { declared, ...shared }: PlannedCall & { all: readonly NamedColumn[]; declared: string[] },
): Promise<TypedBatch> {
  const batches = await procedure.stage({
    name: 'mapVertices',
    task: mapRange,
    shared,
    partitions: shared.ranges.count,
  });
  return joinTypedBatches(procedure, batches, shared.all, declared);
}

export const mapVertices = defineGraphOperator('graph.mapVertices', async (job, graph, { fn }: { fn: Closure }) => {
  const call = await describeCall(job, graph, 'mapVertices', fn);
  const declared = declaredColumns(await analyzeReturns('mapVertices', fn), graph.vertexColumns);
  const batch = job.procedure('mapVertices', mapRanges, { ...call, all: graph.vertexColumns, declared });
  return withVertexBatch(graph, batch, (await job.summarize(batch)).fields);
});
