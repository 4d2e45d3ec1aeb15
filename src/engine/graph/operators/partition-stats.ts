// The routing table, and statistics that compare the graph's vertex cut with an edge cut of it.
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import { plain } from '../../data/columns/build.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { arrayOf, LONG } from '../../data/columns/data-types.ts';
import { sliceColumn } from '../../data/columns/gather.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import type { Batch, Table } from '../../data/columns/types.ts';
import { adjacencyOf, endsPerLoopEntry, viewAdjacency, type Adjacency } from '../edges/adjacency.ts';
import { placementKeys } from '../edges/placement-keys.ts';
import { columnAt, defineGraphOperator, type ColumnAt } from '../graph.ts';
import { countsToStarts, type EdgePartition } from '../partitions/edge-partition.ts';
import type { StrategyName } from '../partitions/strategies.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import { partitionSizes } from './tables.ts';

/** What the vertex cut costs. */
export interface PartitionStats {
  strategy: StrategyName;
  edgesPerPartition: number[];
  /** How many vertices each partition has a copy of. */
  mirrorsPerPartition: number[];
  /** The mean number of partitions that hold a copy of a vertex, among the vertices that have an edge. */
  replicationFactor: number;
  /** The other way to cut: each vertex in one partition, by a hash of its id, with all of its edges. */
  edgeCut: {
    /** Edges whose ends are in two partitions, and which both must store. */
    cutEdges: number;
    edgesPerPartition: number[];
    /** Counting the ghost copy that a partition needs of each neighbour elsewhere. */
    replicationFactor: number;
  };
}

interface Cut {
  ranges: VertexRanges;
  partitions: readonly EdgePartition[];
}

/** For each vertex of the task's range, the partitions that mirror it, in order. */
function listMirrors(task: TaskContext, { ranges, partitions }: Cut): Record<'offsets' | 'partitionIds', Slice<'i32'>> {
  const { heap, partition: range } = task;
  const [first, last] = boundsOf(ranges, range);
  const [latest] = allocateArray(task, 'i32', last - first);
  function forEachMirror(visit: (vertex: number, partition: number) => void): void {
    latest.fill(-1);
    partitions.forEach(({ sources, targets }, p) => {
      for (const mirrors of [sources, targets]) {
        const cuts = heap.view(mirrors.cuts);
        for (const v of heap.view(subslice(mirrors.vertices, cuts[range], cuts[range + 1]))) {
          if (latest[v - first] !== p) visit(v - first, p);
          latest[v - first] = p;
        }
      }
    });
  }
  const [next, offsets] = allocateZeros(task, 'i32', last - first + 1);
  forEachMirror((vertex) => next[vertex + 1]++);
  const [listed, partitionIds] = allocateArray(
    task,
    'i32',
    next.reduce((total, count) => total + count),
  );
  countsToStarts(next);
  forEachMirror((vertex, p) => (listed[next[vertex + 1]++] = p));
  task.rows = last - first;
  return { offsets, partitionIds };
}

const routeRange = defineTask('graph.routingTable', (task, cut: Cut & { id: ColumnAt<Batch> }): Batch => {
  const { offsets, partitionIds } = listMirrors(task, cut);
  const [ranges, masters] = allocateArray(task, 'i32', task.rows);
  ranges.fill(task.partition);
  const ids = sliceColumn(columnAt(cut.id), ...boundsOf(cut.ranges, task.partition));
  return {
    rows: task.rows,
    columns: [ids, plain(masters), { encoding: 'list', offsets, elements: plain(partitionIds) }],
  };
});

export const routingTable = defineGraphOperator('graph.routingTable', (job, graph, _options: undefined): Table => {
  const { partitions, vertices } = graph.structure;
  const shared = { ranges: vertices.ranges, partitions, id: graph.vertexColumns[0] };
  const { blocks } = job.dataset({
    name: 'Routing table',
    task: routeRange,
    shared,
    partitions: vertices.ranges.count,
  });
  const schema = [
    { name: 'id', type: vertices.idType },
    { name: 'master', type: LONG },
    { name: 'mirrors', type: arrayOf(LONG) },
  ];
  return { schema, partitions: blocks };
});

const measureRange = defineTask(
  'graph.measureCuts',
  (task, cut: Cut & { adjacency: Adjacency; edgeCutPartitions: Slice<'i32'>; endsPerLoop: number }) => {
    const mirrors = cut.partitions.map(() => 0);
    for (const p of task.heap.view(listMirrors(task, cut).partitionIds)) mirrors[p]++;

    const [first, last] = boundsOf(cut.ranges, task.partition);
    const { starts, ends, neighbors } = viewAdjacency(task.heap, cut.adjacency);
    const edgeCutPartitions = task.heap.view(cut.edgeCutPartitions);
    const stored = cut.partitions.map(() => 0);
    const lastGhost = cut.partitions.map(() => -1);
    const totals = { connected: 0, cutEnds: 0, ghosts: 0 };
    for (let v = first; v < last; v++) {
      if (ends[v] > starts[v]) totals.connected++;
      for (let i = starts[v]; i < ends[v]; i++) {
        const neighborPartition = edgeCutPartitions[neighbors[i]];
        // An edge within one partition is visited from both ends, so each visit counts a half.
        stored[edgeCutPartitions[v]] +=
          neighborPartition !== edgeCutPartitions[v] ? 1 : neighbors[i] === v ? cut.endsPerLoop / 2 : 0.5;
        if (neighborPartition === edgeCutPartitions[v]) continue;
        totals.cutEnds++;
        if (lastGhost[neighborPartition] !== v) totals.ghosts++;
        lastGhost[neighborPartition] = v;
      }
    }
    return { ...totals, mirrors, stored };
  },
);

export const partitionStats = defineGraphOperator(
  'partitionStats',
  async (job, { structure }, _options: undefined): Promise<PartitionStats> => {
    const { partitions, vertices, partitioning } = structure;
    const shared = {
      ranges: vertices.ranges,
      partitions,
      adjacency: adjacencyOf(structure, 'either'),
      edgeCutPartitions: placementKeys(job, vertices, { strategy: 'EdgePartition1D', count: partitions.length }),
      endsPerLoop: endsPerLoopEntry(structure),
    };
    const ranges = await job.summarize(
      job.dataset({ name: 'Measure the cuts', task: measureRange, shared, partitions: vertices.ranges.count }),
    );
    const total = (metric: 'connected' | 'cutEnds' | 'ghosts'): number => sumOf(ranges.map((range) => range[metric]));
    const byPartition = (metric: 'mirrors' | 'stored'): number[] =>
      partitions.map((_, p) => sumOf(ranges.map((range) => range[metric][p])));
    const perVertex = (copies: number): number => copies / Math.max(1, total('connected'));
    return {
      strategy: partitioning.strategy,
      edgesPerPartition: await partitionSizes(job, structure),
      mirrorsPerPartition: byPartition('mirrors'),
      replicationFactor: perVertex(sumOf(byPartition('mirrors'))),
      edgeCut: {
        cutEdges: total('cutEnds') / 2,
        edgesPerPartition: byPartition('stored'),
        replicationFactor: perVertex(total('connected') + total('ghosts')),
      },
    };
  },
);
