// Neighbour lists are made from the edge partitions by a counting sort. Each partition is given its own place in the
// lists of its mirrors, so all of them can write at once, and a list's order does not depend on which comes first.
import type { Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineLoop, type LoopState, type LoopStep } from '../../core/executor/loop.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { ColumnAt, EdgeColumn, Structure } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { balancedSpan, evenSpan, firstPassing, spanCount, stepAfter, stepsOf } from '../partitions/spans.ts';
import type { Direction } from './arcs.ts';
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

/** The entries that one partition adds to the lists of its sources, or to those of its targets. */
interface Contribution {
  vertices: Slice<'i32'>;
  /** The mirror m gets `offsets[m + 1] - offsets[m]` entries, after the first `places[m]` of its list. */
  offsets: Slice<'i32'>;
  places: Slice<'i32'>;
}

/** An edge is listed at both of its ends, except that a loop may be listed `once`, or `never` in a simple graph. */
type Listing =
  { direction: 'in' | 'out'; loops?: undefined } | { direction: 'either'; loops: 'twice' | 'once' | 'never' };

type Phase = 'count' | 'reserve' | 'fill' | 'simplify';

interface Build {
  partitions: readonly EdgePartition[];
  weights: readonly ColumnAt<Batch>[] | undefined;
  /** One for each partition, or none. */
  toTargets: Contribution[];
  toSources: Contribution[];
  listsLoopsOnce: boolean;
  tasks: Record<Phase, number>;
  steps: LoopStep<Phase>[];
  lists: Adjacency;
}

/** A partition's arrays, in the order in which the kernels take them. */
function edgeArrays({ offsets, localSources, sources, targets }: EdgePartition): number[] {
  return addressesOf(offsets, localSources, sources.vertices, targets.vertices);
}

function count(task: TaskContext, { partitions, toSources, listsLoopsOnce }: Build): void {
  const partition = partitions[task.partition];
  const { offsets } = toSources[task.partition];
  const mirrors = [partition.sources.vertices.length, partition.targets.vertices.length] as const;
  graphKernels(task.heap).findSourceOffsets(...mirrors, listsLoopsOnce, ...edgeArrays(partition), offsets.offset);
  task.rows = partition.edges;
}

function reserve(task: TaskContext, { toTargets, toSources, tasks, lists: { starts, ends } }: Build): void {
  const { heap } = task;
  const kernels = graphKernels(heap);
  const [first, last] = evenSpan(starts.length, task.partition, tasks.reserve);
  let entriesBefore = 0;
  const shares = [...toTargets, ...toSources].map(({ vertices, offsets, places }) => {
    const mirrors = heap.view(vertices);
    const [from, to] = [first, last].map((vertex) => firstPassing(mirrors.length, (m) => mirrors[m] >= vertex));
    entriesBefore += heap.view(offsets)[from];
    return [from, to, ...addressesOf(vertices, offsets, places)] as const;
  });
  heap.clear(subslice(ends, first, last));
  for (const share of shares) kernels.extendLists(...share, ends.offset);
  kernels.layOutLists(first, last, entriesBefore, starts.offset, ends.offset);
  task.rows = last - first;
}

function fill(task: TaskContext, build: Build): void {
  const { heap, partition: p } = task;
  const { partitions, weights, lists } = build;
  const [toTargets, toSources] = [build.toTargets.at(p), build.toSources.at(p)];
  const kernels = graphKernels(heap);
  const cursors = toSources && task.allocate('i32', toSources.places.length);
  if (cursors)
    kernels.findCursors(cursors.length, ...addressesOf(toSources.vertices, toSources.places, lists.starts, cursors));
  kernels.listEnds(
    partitions[p].targets.vertices.length,
    build.listsLoopsOnce,
    ...edgeArrays(partitions[p]),
    weights ? viewWeights(heap, weights[p]).byteOffset : 0,
    ...addressesOf(toTargets?.places, cursors, lists.starts, lists.neighbors, lists.weights),
  );
  task.rows = partitions[p].edges;
}

function simplify(task: TaskContext, { tasks, lists: { starts, ends, neighbors } }: Build): void {
  const [first, last] = balancedSpan(task.heap.view(starts), task.partition, tasks.simplify);
  const seen = task.zeros('i32', Math.ceil(starts.length / 32));
  graphKernels(task.heap).dropDuplicates(first, last, ...addressesOf(starts, ends, neighbors, seen));
  task.rows = last - first;
}

const buildLists = defineLoop<Build, LoopState, Phase>('graph.adjacency', {
  phases: { count, reserve, fill, simplify },
  next: stepAfter,
});

const STAGES = {
  count: { name: 'Neighbours: count by source' },
  reserve: { name: 'Neighbours: lay out the lists' },
  fill: { name: 'Neighbours: fill the lists' },
  simplify: { name: 'Neighbours: drop duplicates' },
};

type ListsInput = Listing & {
  vertexCount: number;
  partitions: readonly Block<EdgePartition>[];
  weights: readonly ColumnAt[] | undefined;
};

async function listNeighbors(procedure: Procedure, input: ListsInput): Promise<Adjacency> {
  const { vertexCount, direction, loops } = input;
  const { partitions, weights } = await procedure.hold({ partitions: input.partitions, weights: input.weights });
  const entries = partitions.reduce((sum, { edges }) => sum + edges, 0) * (direction === 'either' ? 2 : 1);
  const lists = {
    starts: procedure.allocate('i32', vertexCount),
    ends: procedure.allocate('i32', vertexCount),
    neighbors: procedure.allocate('i32', entries),
    weights: weights && procedure.allocate('f64', entries),
  };
  const contribution = (
    vertices: Slice<'i32'>,
    offsets = procedure.allocate('i32', vertices.length + 1),
  ): Contribution => ({
    vertices,
    offsets,
    places: procedure.allocate('i32', vertices.length),
  });
  const toTargets =
    direction === 'out' ? [] : partitions.map(({ targets, offsets }) => contribution(targets.vertices, offsets));
  const toSources = direction === 'in' ? [] : partitions.map(({ sources }) => contribution(sources.vertices));
  const tasks = {
    count: toSources.length,
    reserve: spanCount(2 * vertexCount),
    fill: partitions.length,
    simplify: loops === 'never' ? spanCount(entries / 2) : 0,
  };
  const shared = {
    partitions,
    weights,
    toTargets,
    toSources,
    listsLoopsOnce: loops === 'once',
    tasks,
    steps: stepsOf(tasks),
    lists,
  };
  await procedure.loop({
    loop: buildLists,
    shared,
    state: {},
    stages: STAGES,
    maxTasks: Math.max(...Object.values(tasks)),
  });
  return lists;
}

function describeLists(structure: Structure, listing: Listing, weights?: EdgeColumn): Block<Adjacency> {
  const { planner, vertices, partitions } = structure;
  const input = { ...listing, vertexCount: vertices.ranges.vertexCount, partitions, weights: weights?.parts };
  return planner.procedure('Neighbour lists', listNeighbors, input);
}

/**
 * For each vertex, where one step in `direction` leads: once for every edge. An undirected edge leads both ways whatever
 * the direction, but a loop only once. `weights` come from `edgeWeights`.
 */
export function adjacencyOf(structure: Structure, direction: Direction, weights: EdgeColumn[] = []): Block<Adjacency> {
  if (!structure.directed) return describeLists(structure, { direction: 'either', loops: 'once' }, weights.at(0));
  return describeLists(
    structure,
    direction === 'either' ? { direction, loops: 'twice' } : { direction },
    weights.at(0),
  );
}

/** The lists of the simple undirected graph: no loops, and each neighbour once. */
export function simpleAdjacencyOf(structure: Structure): Block<Adjacency> {
  return describeLists(structure, { direction: 'either', loops: 'never' });
}

/** How many edge ends a loop's entry counts for in the `either` lists, which hold a directed loop twice. */
export function endsPerLoopEntry({ directed }: Structure): number {
  return directed ? 1 : 2;
}
