import type { Job } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { reviveClosure, shipClosure, type Closure, type ShippedClosure } from '../../data/closures/closure.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import { collectFields, throwInvalidResult } from '../functions/collect-fields.ts';
import { columnsNamed, findColumnReads, readersOf, rowMaker } from '../functions/rows.ts';
import type { TypedBatch } from '../functions/typed-batch.ts';
import { defineGraphOperator, partsOf, type LoweredGraph, type NamedColumn } from '../graph.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { inducedSubgraph, type Flags } from './induced-subgraph.ts';
import { withEdgeBatches } from './map-edges.ts';
import { repartition } from './repartition.ts';

/** For each edge, the next one with the same ends, or -1. */
function chainParallelEdges(task: TaskContext, partition: EdgePartition): Int32Array {
  const [offsets, sources] = [task.heap.view(partition.offsets), task.heap.view(partition.localSources)];
  const latest = allocateArray(task, 'i32', partition.sources.vertices.length)[0].fill(-1);
  const next = allocateArray(task, 'i32', partition.edges)[0].fill(-1);
  for (let t = 0; t < offsets.length - 1; t++) {
    for (let edge = offsets[t]; edge < offsets[t + 1]; edge++) {
      if (latest[sources[edge]] >= offsets[t]) next[latest[sources[edge]]] = edge;
      latest[sources[edge]] = edge;
    }
  }
  return next;
}

const flagFirstEdges = defineTask('graph.firstEdges', (task, keepLoops: boolean, partition: EdgePartition): Flags => {
  const { heap } = task;
  const [sources, targets] = [heap.view(partition.sources.vertices), heap.view(partition.targets.vertices)];
  const [offsets, localSources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
  const next = chainParallelEdges(task, partition);
  const [flags, slice] = allocateArray(task, 'u8', partition.edges);
  flags.fill(1);
  for (let t = 0; t < targets.length; t++) {
    for (let edge = offsets[t]; edge < offsets[t + 1]; edge++) {
      if (next[edge] >= 0) flags[next[edge]] = 0;
      if (!keepLoops && sources[localSources[edge]] === targets[t]) flags[edge] = 0;
    }
  }
  task.rows = partition.edges;
  return slice;
});

interface MergeInput {
  whole: EdgePartition;
  /** The first edge of each group. */
  firsts: EdgePartition;
  columns: NamedColumn<Batch>[];
}

const mergePartition = defineTask('graph.groupEdges', (task, fn: ShippedClosure, own: MergeInput): TypedBatch => {
  const merge = reviveClosure<(a: object, b: unknown) => unknown>(task, fn);
  const next = chainParallelEdges(task, own.whole);
  const origins = task.heap.view(own.firsts.origins!);
  const attributesAt = rowMaker(task, own.columns);
  const existing = new Map(
    Array.from(readersOf(task, own.columns), ([name, read]) => [name, (row: number): unknown => read(origins[row])]),
  );
  return collectFields(task, { call: 'groupEdges', rows: origins.length, existing }, (row) => {
    if (next[origins[row]] < 0) return undefined;
    let merged = attributesAt(origins[row]) as object;
    for (let edge = next[origins[row]]; edge >= 0; edge = next[edge]) {
      const result = merge(merged, attributesAt(edge));
      if (typeof result !== 'object' || Array.isArray(result)) throwInvalidResult('groupEdges', result);
      merged = { ...merged, ...result };
    }
    return merged;
  });
});

/** Returns the graph with parallel edges in the same partition, and its subgraph of the first edge of each group. */
async function firstOfEachGroup(
  job: Job,
  graph: LoweredGraph,
  keepLoops: boolean,
): Promise<[LoweredGraph, LoweredGraph]> {
  const { directed, partitioning } = graph.structure;
  const whole = directed ? graph : await repartition(job, graph, { partitioning, ascending: true });
  const { partitions } = whole.structure;
  const { blocks } = job.dataset({ name: 'Find parallel edges', task: flagFirstEdges, shared: keepLoops, partitions });
  return [whole, await inducedSubgraph(job, whole, { edges: blocks })];
}

export const simplify = defineGraphOperator(
  'graph.simplify',
  async (job, graph, _options: undefined) => (await firstOfEachGroup(job, graph, false))[1],
);

export const groupEdges = defineGraphOperator('graph.groupEdges', async (job, graph, { fn }: { fn: Closure }) => {
  columnsNamed('groupEdges', 'edge', await findColumnReads(fn.source), graph.edgeColumns);
  const [whole, grouped] = await firstOfEachGroup(job, graph, true);
  const batches = job.dataset({
    name: 'groupEdges',
    task: mergePartition,
    shared: shipClosure(job, fn),
    partitions: grouped.structure.partitions.map((firsts, p) => ({
      whole: whole.structure.partitions[p],
      firsts,
      columns: partsOf(whole.edgeColumns, p),
    })),
    retention: 'kept',
  });
  return withEdgeBatches(job, grouped, batches);
});
