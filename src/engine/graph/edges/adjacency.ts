import type { Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { addressesOf, type Slice } from '../../core/memory/slice.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { ColumnAt, EdgeColumn, Structure } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import { arcsOf, type Arcs, type Direction } from './arcs.ts';
import { addGroupSizes } from './degrees.ts';
import { viewWeights } from './weights.ts';

/** The whole graph's neighbour lists: those of v are `neighbors[starts[v]]` up to `neighbors[ends[v]]`. */
export interface Adjacency {
  starts: Slice<'i32'>;
  ends: Slice<'i32'>;
  neighbors: Slice<'i32'>;
  weights: Slice<'f64'> | undefined;
}

export interface AdjacencyView {
  starts: Int32Array;
  ends: Int32Array;
  neighbors: Int32Array;
  weights: Float64Array | undefined;
}

export function viewAdjacency(heap: Heap, { starts, ends, neighbors, weights }: Adjacency): AdjacencyView {
  return {
    starts: heap.view(starts),
    ends: heap.view(ends),
    neighbors: heap.view(neighbors),
    weights: weights && heap.view(weights),
  };
}

interface AdjacencyInput {
  ranges: VertexRanges;
  partitions: readonly EdgePartition[];
  weights: readonly ColumnAt<Batch>[] | undefined;
  simple: boolean;
  adjacency: Adjacency;
}

function appendGroups(
  heap: Heap,
  partition: EdgePartition,
  range: number,
  lists: Adjacency,
  from?: Float64Array,
): void {
  const { offsets, localSources, sources, targets } = partition;
  const cuts = heap.view(targets.cuts);
  graphKernels(heap).appendGroups(
    cuts[range],
    cuts[range + 1],
    ...addressesOf(offsets, localSources, sources.vertices, targets.vertices),
    from?.byteOffset ?? 0,
    ...addressesOf(lists.ends, lists.neighbors, lists.weights),
  );
}

function dropDuplicates(task: TaskContext, { starts, ends, neighbors }: Adjacency, first: number, last: number): void {
  const seen = task.zeros('i32', Math.ceil(starts.length / 32));
  graphKernels(task.heap).dropDuplicates(first, last, starts.offset, ends.offset, neighbors.offset, seen.offset);
}

const listRange = defineTask('graph.adjacency', (task, input: AdjacencyInput): void => {
  const { heap, partition: range } = task;
  const { partitions, weights } = input;
  const [first, last] = boundsOf(input.ranges, range);
  const lists = input.adjacency;
  const { starts, ends } = viewAdjacency(heap, lists);
  let place = 0;
  ends.fill(0, first, last);
  for (const partition of partitions) {
    place += heap.view(partition.offsets)[heap.view(partition.targets.cuts)[range]];
    addGroupSizes(heap, partition, range, ends);
  }
  for (let v = first; v < last; v++) {
    starts[v] = place;
    place += ends[v];
    task.rows += ends[v];
    ends[v] = starts[v];
  }
  partitions.forEach((partition, p) => {
    task.checkCancelled();
    appendGroups(heap, partition, range, lists, weights && viewWeights(heap, weights[p]));
  });
  if (input.simple) dropDuplicates(task, lists, first, last);
});

async function listNeighbors(
  procedure: Procedure,
  { ranges, arcs, simple }: { ranges: VertexRanges; arcs: Arcs; simple: boolean },
): Promise<Adjacency> {
  const { partitions } = arcs;
  const weights = arcs.columns.at(0)?.parts;
  const total = (await procedure.summarize(partitions)).reduce((sum, { edges }) => sum + edges, 0);
  const adjacency = {
    starts: procedure.allocate('i32', ranges.vertexCount),
    ends: procedure.allocate('i32', ranges.vertexCount),
    neighbors: procedure.allocate('i32', total),
    weights: weights && procedure.allocate('f64', total),
  };
  const shared = { ranges, partitions, weights, simple, adjacency };
  await procedure.stage({ name: 'List the neighbours', task: listRange, shared, partitions: ranges.count });
  return adjacency;
}

const OPPOSITE = { in: 'out', out: 'in', either: 'either' } as const;

function describeLists(structure: Structure, arcs: Arcs, simple: boolean): Block<Adjacency> {
  return structure.planner.procedure('Neighbour lists', listNeighbors, {
    ranges: structure.vertices.ranges,
    arcs,
    simple,
  });
}

/** For each vertex, where one step in `direction` leads: once for every edge. `weights` come from `edgeWeights`. */
export function adjacencyOf(structure: Structure, direction: Direction, weights: EdgeColumn[] = []): Block<Adjacency> {
  // Arcs are grouped by where they end, so a vertex finds its neighbours among the arcs that lead the other way.
  return describeLists(structure, arcsOf(structure, OPPOSITE[direction], weights), false);
}

/** The lists of the simple undirected graph: no loops, and each neighbour once. */
export function simpleAdjacencyOf(structure: Structure): Block<Adjacency> {
  return describeLists(structure, arcsOf(structure, 'either'), true);
}

/** How many edge ends a loop's entry counts for in the `either` lists, which hold a directed loop twice. */
export function endsPerLoopEntry({ directed }: Structure): number {
  return directed ? 1 : 2;
}
