// The shuffle that makes a vertex cut. Each map task sorts its input's edges by partition, and each partition then
// collects its edges from every map task.
import type { Block, Lazy } from '../../core/driver/dataset.ts';
import type { Planner } from '../../core/driver/job.ts';
import { countBytesRead, defineTask, type TaskContext } from '../../core/executor/task.ts';
import { bytesIn, subslice, type Slice } from '../../core/memory/slice.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { IdIndex } from '../../data/ids/id-index.ts';
import { lookUpIds } from '../../data/ids/lookup.ts';
import type { VertexSet } from '../graph.ts';
import { countsToStarts, layOutEdges, viewEdgeEnds } from '../partitions/edge-partition.ts';
import type { EdgeList, EdgePartition } from '../partitions/edge-partition.ts';
import { strategyOf, type Partitioning } from '../partitions/strategies.ts';
import type { VertexRanges } from '../partitions/vertex-ranges.ts';
import type { Degrees } from './degrees.ts';
import { placementKeys } from './placement-keys.ts';

/**
 * A batch, with the positions of its id columns, or an existing partition. With `ascending`, edges are reversed where
 * needed to lead from the lesser vertex.
 */
type ShuffleInput = { batch: Batch; src: number; dst: number } | { partition: EdgePartition; ascending: boolean };

interface EdgeShuffle {
  vertices: VertexSet;
  partitioning: Partitioning;
  inputs: Lazy<ShuffleInput>[];
  /** The number of each input's first row. Present only if edge columns have to be shuffled too. */
  firstRows: number[] | undefined;
  degrees?: Block<Degrees>;
}

interface RouteSettings {
  index: IdIndex;
  partitioning: Partitioning;
  keys: Slice<'i32'>;
  degrees: Degrees | undefined;
  firstRows: number[] | undefined;
}

/** Partition p gets the edges `cuts[p]` up to `cuts[p + 1]`, and the reversed edges from `cuts[count + p]` likewise. */
type RoutedEdges = EdgeList & { cuts: Slice<'i32'> };

function endsOf(task: TaskContext, index: IdIndex, input: ShuffleInput): [Int32Array, Int32Array] {
  if ('partition' in input) return viewEdgeEnds(task, input.partition);
  const { heap } = task;
  const { columns } = input.batch;
  return [heap.view(lookUpIds(task, index, columns[input.src])), heap.view(lookUpIds(task, index, columns[input.dst]))];
}

/** Makes each edge lead from its lesser vertex, and returns a flag for each edge that was reversed. */
function orientAscending(task: TaskContext, sources: Int32Array, targets: Int32Array): Uint8Array {
  const [isReversed] = allocateArray(task, 'u8', sources.length);
  for (let i = 0; i < sources.length; i++) {
    const source = sources[i];
    isReversed[i] = source > targets[i] ? 1 : 0;
    sources[i] = Math.min(source, targets[i]);
    targets[i] = Math.max(source, targets[i]);
  }
  return isReversed;
}

function offsetReversedEdges(partitionIds: Uint16Array, isReversed: Uint8Array, count: number): void {
  for (let i = 0; i < partitionIds.length; i++) partitionIds[i] += isReversed[i] * count;
}

function countByPartition(partitionIds: Uint16Array, counts: Int32Array): void {
  for (let i = 0; i < partitionIds.length; i++) counts[partitionIds[i] + 1]++;
}

function scatter(partitionIds: Uint16Array, next: Int32Array, values: Int32Array, routed: Int32Array): void {
  for (let i = 0; i < partitionIds.length; i++) routed[next[partitionIds[i] + 1]++] = values[i];
}

function scatterRows(partitionIds: Uint16Array, next: Int32Array, firstRow: number, routed: Int32Array): void {
  for (let i = 0; i < partitionIds.length; i++) routed[next[partitionIds[i] + 1]++] = firstRow + i;
}

const routeEdges = defineTask('graph.route', (task, settings: RouteSettings, input: ShuffleInput): RoutedEdges => {
  const { heap } = task;
  const { partitioning, firstRows } = settings;
  const edges = 'batch' in input ? input.batch.rows : input.partition.edges;
  const ascends = 'partition' in input && input.ascending;
  // The output is allocated first, so that the scratch space after it is freed as one contiguous range.
  const routed = {
    cuts: task.zeros('i32', (ascends ? 2 : 1) * partitioning.count + 1),
    sources: task.allocate('i32', edges),
    targets: task.allocate('i32', edges),
    origins: firstRows && task.allocate('i32', edges),
  };
  const [sources, targets] = endsOf(task, settings.index, input);
  const isReversed = ascends && orientAscending(task, sources, targets);
  const [partitionIds] = allocateArray(task, 'u16', edges);
  const degrees = settings.degrees ? heap.view(settings.degrees.degree) : new Int32Array();
  strategyOf(partitioning).place({ sources, targets, keys: heap.view(settings.keys), degrees, partitionIds });
  if (isReversed) offsetReversedEdges(partitionIds, isReversed, partitioning.count);
  task.checkCancelled();

  const cuts = heap.view(routed.cuts);
  countByPartition(partitionIds, cuts);
  countsToStarts(cuts);
  if (routed.origins) scatterRows(partitionIds, cuts.slice(), firstRows![task.partition], heap.view(routed.origins));
  scatter(partitionIds, cuts.slice(), sources, heap.view(routed.sources));
  scatter(partitionIds, cuts, targets, heap.view(routed.targets));
  task.rows = edges;
  return routed;
});

const collectEdges = defineTask(
  'graph.layOut',
  (task, { inputs, ranges, count }: { inputs: RoutedEdges[]; ranges: VertexRanges; count: number }): EdgePartition => {
    const listsAt = (place: number): EdgeList[] =>
      inputs
        .filter(({ cuts }) => place < cuts.length - 1)
        .map(({ cuts, sources, targets, origins }) => {
          const [start, end] = task.heap.view(cuts).subarray(place);
          const share = (slice: Slice<'i32'>): Slice<'i32'> => subslice(slice, start, end);
          return { sources: share(sources), targets: share(targets), origins: origins && share(origins) };
        });
    // Reversed edges come last, so that the order of two opposite edges does not depend on the earlier partitioning.
    const lists = [...listsAt(task.partition), ...listsAt(count + task.partition)];
    const partition = layOutEdges(task, lists, ranges);
    countBytesRead(task, bytesIn(lists));
    task.rows = partition.edges;
    return partition;
  },
);

export function partitionEdges(planner: Planner, shuffle: EdgeShuffle): readonly Block<EdgePartition>[] {
  const { vertices, partitioning, firstRows, degrees } = shuffle;
  const keys = placementKeys(planner, vertices, partitioning);
  const inputs = planner.dataset({
    name: `Place edges by ${partitioning.strategy}`,
    task: routeEdges,
    shared: { index: vertices.index, partitioning, keys, degrees, firstRows },
    partitions: shuffle.inputs,
    retention: 'once',
  });
  return planner.dataset({
    name: 'Build the edge partitions',
    task: collectEdges,
    shared: { inputs, ranges: vertices.ranges, count: partitioning.count },
    partitions: partitioning.count,
    retention: 'kept',
  }).blocks;
}
