import type { Block, Dataset, Lazy } from '../../core/driver/dataset.ts';
import type { Job } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { reviveClosure, shipClosure, type Closure, type ShippedClosure } from '../../data/closures/closure.ts';
import type { Batch, Field } from '../../data/columns/types.ts';
import { collectFields } from '../functions/collect-fields.ts';
import { columnsNamed, findEdgeReads, readersOf, rowMaker, type RowReader } from '../functions/rows.ts';
import { declaredColumns, analyzeReturns } from '../functions/source-analysis.ts';
import { commonFields, conformBatch, type TypedBatch } from '../functions/typed-batch.ts';
import { edgeColumn, partsOf, withEdgeColumns, defineGraphOperator } from '../graph.ts';
import type { LoweredGraph, NamedColumn } from '../graph.ts';
import { viewEdgeEnds, type EdgePartition } from '../partitions/edge-partition.ts';
import { inducedSubgraph, type Flags } from './induced-subgraph.ts';
import { flagRows, testVertices } from './map-vertices.ts';

interface EdgeCall {
  call: string;
  fn: ShippedClosure;
  src: NamedColumn<Batch>[];
  dst: NamedColumn<Batch>[];
}

interface EdgeRows<Partition = EdgePartition, Rows = Batch> {
  partition: Partition;
  attr: NamedColumn<Rows>[];
}

async function describeCall(
  job: Job,
  { structure, vertexColumns, edgeColumns }: LoweredGraph,
  call: string,
  closure: Closure,
): Promise<{ shared: Lazy<EdgeCall>; partitions: EdgeRows<Block<EdgePartition>, Block<Batch>>[] }> {
  const reads = await findEdgeReads(call, closure.source);
  const [src, dst] = [reads.src, reads.dst].map((names) => columnsNamed(call, 'vertex', names, vertexColumns));
  const attr = columnsNamed(call, 'edge', reads.attr, edgeColumns);
  return {
    shared: { call, fn: shipClosure(job, closure), src, dst },
    partitions: structure.partitions.map((partition, p) => ({ partition, attr: partsOf(attr, p) })),
  };
}

/** What the user's function gives for each edge of a partition. */
function callOnEdges(task: TaskContext, shared: EdgeCall, own: EdgeRows): RowReader {
  const call = reviveClosure<(edge: unknown) => unknown>(task, shared.fn);
  const [sourceAt, targetAt, attributesAt] = [shared.src, shared.dst, own.attr].map((read) => rowMaker(task, read));
  const [sources, targets] = viewEdgeEnds(task, own.partition);
  return (edge) => {
    const src = sourceAt(sources[edge]) as { id?: unknown };
    const dst = targetAt(targets[edge]) as { id?: unknown };
    return call({ src, dst, attr: attributesAt(edge), srcId: src.id, dstId: dst.id });
  };
}

const mapPartition = defineTask(
  'graph.mapEdges',
  (task, shared: EdgeCall, own: EdgeRows & { all: NamedColumn<Batch>[] }): TypedBatch => {
    const options = { call: shared.call, rows: own.partition.edges, existing: readersOf(task, own.all) };
    return collectFields(task, options, callOnEdges(task, shared, own));
  },
);

const conformPartition = defineTask(
  'graph.conformEdges',
  (task, fields: Field[], { batch, all }: { batch: TypedBatch; all: NamedColumn<Batch>[] }): Batch => ({
    rows: batch.rows,
    columns: fields.map((field) => {
      const column = all.find(({ name }) => name === field.name);
      return conformBatch(task, batch, field, { column, firstRow: 0 });
    }),
  }),
);

/** Adds the columns that tasks collected, one batch for each partition. */
export async function withEdgeBatches(
  job: Job,
  graph: LoweredGraph,
  batches: Dataset<TypedBatch>,
  declared: readonly string[] = [],
): Promise<LoweredGraph> {
  const fields = commonFields(await job.summarize(batches), graph.edgeColumns, declared);
  const replaced = graph.edgeColumns.filter(({ name }) => fields.some((field) => field.name === name));
  const { blocks } = job.dataset({
    name: 'Build the new columns',
    task: conformPartition,
    shared: fields,
    partitions: batches.blocks.map((batch, p) => ({ batch, all: partsOf(replaced, p) })),
    retention: 'kept',
  });
  return withEdgeColumns(
    graph,
    fields.map((field, column) => edgeColumn(field, blocks, column)),
  );
}

async function mapWith(call: string, job: Job, graph: LoweredGraph, fn: Closure): Promise<LoweredGraph> {
  const { shared, partitions } = await describeCall(job, graph, call, fn);
  const declared = declaredColumns(await analyzeReturns(call, fn), graph.edgeColumns);
  const batches = job.dataset({
    name: call,
    task: mapPartition,
    shared,
    partitions: partitions.map((own, p) => ({ ...own, all: partsOf(graph.edgeColumns, p) })),
    retention: 'kept',
  });
  return withEdgeBatches(job, graph, batches, declared);
}

// The two differ only in name, since each is given just the vertex columns that its function reads.
export const [mapEdges, mapTriplets] = ['mapEdges', 'mapTriplets'].map((call) =>
  defineGraphOperator(`graph.${call}`, (job, graph, { fn }: { fn: Closure }) => mapWith(call, job, graph, fn)),
);

const testPartition = defineTask('graph.testEdges', (task, shared: EdgeCall, own: EdgeRows): Flags =>
  flagRows(task, own.partition.edges, callOnEdges(task, shared, own)),
);

/** As in GraphX, only edges whose ends both stay are tested. */
export const subgraph = defineGraphOperator(
  'graph.subgraph',
  async (job, whole, { vertices, edges }: { vertices: Closure | undefined; edges: Closure | undefined }) => {
    const graph = vertices
      ? await inducedSubgraph(job, whole, { vertices: await testVertices(job, whole, vertices) })
      : whole;
    if (!edges) return graph;
    await analyzeReturns('the option edges of subgraph', edges);
    const call = await describeCall(job, graph, 'The edges function of subgraph', edges);
    return inducedSubgraph(job, graph, {
      edges: job.dataset({ name: 'Test the edges', task: testPartition, ...call }).blocks,
    });
  },
);
