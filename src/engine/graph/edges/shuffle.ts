// The shuffle that makes a vertex cut: each piece of the input sorts its edges by partition, and each partition then
// collects its share of every piece.
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { Block, Lazy } from '../../core/driver/dataset.ts';
import type { Planner } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import type { IdIndex } from '../../data/ids/id-index.ts';
import { lookUpIds } from '../../data/ids/lookup.ts';
import { subslice, type Slice } from '../../core/memory/slice.ts';
import type { VertexSet } from '../graph.ts';
import type { Degrees } from './degrees.ts';
import {
  countsToStarts,
  layOutEdges,
  viewEdgeEnds,
  type EdgeList,
  type EdgePartition,
} from '../partitions/edge-partition.ts';
import { placementKeys } from './placement-keys.ts';
import { strategyOf, type Partitioning } from '../partitions/strategies.ts';
import type { VertexRanges } from '../partitions/vertex-ranges.ts';

/** Rows of a table, by the positions of their id columns; or a partition, whose edges may be turned to ascend. */
export type EdgePiece = { batch: Batch; src: number; dst: number } | { partition: EdgePartition; ascending: boolean };

export interface EdgeShuffle {
  vertices: VertexSet;
  partitioning: Partitioning;
  pieces: Lazy<EdgePiece>[];
  /** The pieces' rows are numbered on from these, if attributes are to follow the edges. */
  firstRows: number[] | undefined;
  degrees?: Block<Degrees>;
}

interface Routing {
  index: IdIndex;
  partitioning: Partitioning;
  keys: Slice<'i32'>;
  degrees: Degrees | undefined;
  firstRows: number[] | undefined;
}

/** Partition p gets the edges `cuts[p]` up to `cuts[p + 1]`, and those that were turned from a second run of cuts. */
type RoutedEdges = EdgeList & { cuts: Slice<'i32'> };

function endsOf(task: TaskContext, index: IdIndex, piece: EdgePiece): [Int32Array, Int32Array] {
  if ('partition' in piece) return viewEdgeEnds(task, piece.partition);
  const { heap } = task;
  const { columns } = piece.batch;
  return [heap.view(lookUpIds(task, index, columns[piece.src])), heap.view(lookUpIds(task, index, columns[piece.dst]))];
}

/** Gives a flag for each edge that was turned. */
function turnToAscend(task: TaskContext, sources: Int32Array, targets: Int32Array): Uint8Array {
  const [turned] = allocateArray(task, 'u8', sources.length);
  for (let i = 0; i < sources.length; i++) {
    const source = sources[i];
    turned[i] = source > targets[i] ? 1 : 0;
    sources[i] = Math.min(source, targets[i]);
    targets[i] = Math.max(source, targets[i]);
  }
  return turned;
}

function moveToSecondRun(places: Uint16Array, turned: Uint8Array, count: number): void {
  for (let i = 0; i < places.length; i++) places[i] += turned[i] * count;
}

function countByPlace(places: Uint16Array, counts: Int32Array): void {
  for (let i = 0; i < places.length; i++) counts[places[i] + 1]++;
}

function scatter(places: Uint16Array, next: Int32Array, values: Int32Array, routed: Int32Array): void {
  for (let i = 0; i < places.length; i++) routed[next[places[i] + 1]++] = values[i];
}

function scatterRows(places: Uint16Array, next: Int32Array, firstRow: number, routed: Int32Array): void {
  for (let i = 0; i < places.length; i++) routed[next[places[i] + 1]++] = firstRow + i;
}

const routeEdges = defineTask('graph.route', (task, routing: Routing, piece: EdgePiece): RoutedEdges => {
  const { heap } = task;
  const { partitioning, firstRows } = routing;
  const edges = 'batch' in piece ? piece.batch.rows : piece.partition.edges;
  const ascends = 'partition' in piece && piece.ascending;
  // What is kept comes first, so that the scratch space behind it is freed in one piece.
  const routed = {
    cuts: task.zeros('i32', (ascends ? 2 : 1) * partitioning.count + 1),
    sources: task.allocate('i32', edges),
    targets: task.allocate('i32', edges),
    origins: firstRows && task.allocate('i32', edges),
  };
  const [sources, targets] = endsOf(task, routing.index, piece);
  const turned = ascends && turnToAscend(task, sources, targets);
  const [places] = allocateArray(task, 'u16', edges);
  const degrees = routing.degrees ? heap.view(routing.degrees.degree) : new Int32Array();
  strategyOf(partitioning).place({ sources, targets, keys: heap.view(routing.keys), degrees, places });
  if (turned) moveToSecondRun(places, turned, partitioning.count);
  task.checkCancelled();

  const cuts = heap.view(routed.cuts);
  countByPlace(places, cuts);
  countsToStarts(cuts);
  if (routed.origins) scatterRows(places, cuts.slice(), firstRows![task.partition], heap.view(routed.origins));
  scatter(places, cuts.slice(), sources, heap.view(routed.sources));
  scatter(places, cuts, targets, heap.view(routed.targets));
  task.rows = edges;
  return routed;
});

const collectEdges = defineTask(
  'graph.layOut',
  (task, { pieces, ranges, count }: { pieces: RoutedEdges[]; ranges: VertexRanges; count: number }): EdgePartition => {
    const listsAt = (place: number): EdgeList[] =>
      pieces
        .filter(({ cuts }) => place < cuts.length - 1)
        .map(({ cuts, sources, targets, origins }) => {
          const [start, end] = task.heap.view(cuts).subarray(place);
          const share = (slice: Slice<'i32'>): Slice<'i32'> => subslice(slice, start, end);
          return { sources: share(sources), targets: share(targets), origins: origins && share(origins) };
        });
    // Turned edges come last, so which of two opposite edges is first does not depend on where they lay.
    const partition = layOutEdges(task, [...listsAt(task.partition), ...listsAt(count + task.partition)], ranges);
    task.rows = partition.edges;
    return partition;
  },
);

export function partitionEdges(planner: Planner, shuffle: EdgeShuffle): readonly Block<EdgePartition>[] {
  const { vertices, partitioning, firstRows, degrees } = shuffle;
  const keys = placementKeys(planner, vertices, partitioning);
  const pieces = planner.dataset({
    name: `Place edges by ${partitioning.strategy}`,
    task: routeEdges,
    shared: { index: vertices.index, partitioning, keys, degrees, firstRows },
    partitions: shuffle.pieces,
    retention: 'once',
  });
  return planner.dataset({
    name: 'Build the edge partitions',
    task: collectEdges,
    shared: { pieces, ranges: vertices.ranges, count: partitioning.count },
    partitions: partitioning.count,
    retention: 'kept',
  }).blocks;
}
