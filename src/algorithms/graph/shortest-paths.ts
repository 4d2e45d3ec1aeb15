/**
 * Shortest paths from one vertex, and the operators built on them: distances, landmarks, one path and ego networks.
 *
 * A search is breadth first, in O(vertices + edges), or with weights Dijkstra's (1959), in O(edges × log vertices).
 * Each search is one task, since in a deep graph a step is too small to run in parallel.
 */
import { defineTask, type TaskContext } from '../../engine/core/executor/task.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE, LONG } from '../../engine/data/columns/data-types.ts';
import { gather } from '../../engine/data/columns/gather.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import type { Batch, Column } from '../../engine/data/columns/types.ts';
import type { Id, IdIndex } from '../../engine/data/ids/id-index.ts';
import { adjacencyOf, viewAdjacency, type Adjacency, type AdjacencyView } from '../../engine/graph/edges/adjacency.ts';
import type { Direction } from '../../engine/graph/edges/arcs.ts';
import { edgeWeights } from '../../engine/graph/edges/weights.ts';
import { withVertexBatch, defineGraphOperator, oneTask } from '../../engine/graph/graph.ts';
import { findVertices } from '../../engine/graph/operators/find-vertices.ts';
import { inducedSubgraph, type Flags } from '../../engine/graph/operators/induced-subgraph.ts';

interface Search {
  adjacency: Adjacency;
  source: number;
  /** The search ends once this vertex has its distance. */
  target?: number;
  /** Without weights: vertices further away than this are left unreached. */
  maxHops?: number;
}

interface Tree {
  distances: Float64Array;
  /** For each vertex that was reached, other than the source, the one before it. */
  previous: Int32Array;
}

/** A min-heap of vertices by distance. Pushing a vertex again moves it up after its distance has decreased. */
class VertexHeap {
  size = 0;
  private readonly heap: Int32Array;
  private readonly positions: Int32Array;

  constructor(
    task: TaskContext,
    private readonly distances: Float64Array,
  ) {
    [this.heap] = allocateArray(task, 'i32', distances.length);
    this.positions = allocateArray(task, 'i32', distances.length)[0].fill(-1);
  }

  push(v: number): void {
    const { heap, distances } = this;
    let place = this.positions[v] < 0 ? this.size++ : this.positions[v];
    for (; place > 0 && distances[heap[(place - 1) >> 1]] > distances[v]; place = (place - 1) >> 1) {
      this.put(heap[(place - 1) >> 1], place);
    }
    this.put(v, place);
  }

  pop(): number {
    const { heap, distances } = this;
    const nearest = heap[0];
    const last = heap[--this.size];
    let place = 0;
    for (let child = 1; child < this.size; child = 2 * place + 1) {
      if (child + 1 < this.size && distances[heap[child + 1]] < distances[heap[child]]) child++;
      if (distances[heap[child]] >= distances[last]) break;
      this.put(heap[child], place);
      place = child;
    }
    this.put(last, place);
    return nearest;
  }

  private put(v: number, place: number): void {
    this.heap[place] = v;
    this.positions[v] = place;
  }
}

function searchByWeight(task: TaskContext, lists: AdjacencyView, { source, target }: Search, tree: Tree): void {
  const { starts, ends, neighbors, weights } = lists;
  const { distances, previous } = tree;
  const frontier = new VertexHeap(task, distances);
  for (frontier.push(source); frontier.size > 0;) {
    const v = frontier.pop();
    if (v === target) return;
    if ((task.rows++ & 0xfff) === 0) task.checkCancelled();
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      const distance = distances[v] + weights![i];
      if (distance >= distances[u]) continue;
      distances[u] = distance;
      previous[u] = v;
      frontier.push(u);
    }
  }
}

function searchByHops(task: TaskContext, lists: AdjacencyView, search: Search, { distances, previous }: Tree): void {
  const { starts, ends, neighbors } = lists;
  const { source, target = -1, maxHops = Infinity } = search;
  const [queue] = allocateArray(task, 'i32', starts.length);
  queue[0] = source;
  for (let next = 0, queued = 1; next < queued; next++) {
    const v = queue[next];
    if (v === target || distances[v] >= maxHops) return;
    if ((task.rows++ & 0xfff) === 0) task.checkCancelled();
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      if (distances[u] < Infinity) continue;
      distances[u] = distances[v] + 1;
      previous[u] = v;
      queue[queued++] = u;
    }
  }
}

/** The distance of an unreached vertex is Infinity. */
function searchFrom(task: TaskContext, search: Search): Tree & { slice: Slice<'f64'> } {
  const lists = viewAdjacency(task.heap, search.adjacency);
  const [distances, slice] = allocateArray(task, 'f64', lists.starts.length);
  const tree = { distances, previous: allocateArray(task, 'i32', distances.length)[0] };
  distances.fill(Infinity)[search.source] = 0;
  (lists.weights ? searchByWeight : searchByHops)(task, lists, search, tree);
  return { ...tree, slice };
}

const measureDistances = defineTask('paths.distances', (task, search: Search): Batch => {
  const { slice } = searchFrom(task, search);
  return { rows: slice.length, columns: [plain(slice)] };
});

export const distancesFrom = defineGraphOperator(
  'distancesFrom',
  async (job, graph, { id, weight, as }: { id: Id; weight?: string; as: string }) => {
    const adjacency = adjacencyOf(graph.structure, 'out', edgeWeights(job, graph, weight));
    const [source] = await findVertices(job, graph, [id], 'The source');
    const batch = oneTask(job, 'Distances', measureDistances, { adjacency, source });
    return withVertexBatch(graph, batch, [{ name: as, type: DOUBLE }]);
  },
);

/** No rows if there is no path. */
const tracePath = defineTask('paths.path', (task, search: Search & { target: number; index: IdIndex }): Batch => {
  const { distances, previous } = searchFrom(task, search);
  const [path] = allocateArray(task, 'i32', distances.length);
  let start = path.length;
  if (distances[search.target] < Infinity) {
    for (let v = search.target; v !== search.source; v = previous[v]) path[--start] = v;
    path[--start] = search.source;
  }
  return { rows: path.length - start, columns: [gather(task, search.index.ids, path.subarray(start))] };
});

export const pathBetween = defineGraphOperator(
  'path',
  async (job, graph, { from, to, weight }: { from: Id; to: Id; weight?: string }) => {
    const { index, idType } = graph.structure.vertices;
    const adjacency = adjacencyOf(graph.structure, 'out', edgeWeights(job, graph, weight));
    const [source, target] = await findVertices(job, graph, [from, to], 'The end of the path');
    return { idType, path: oneTask(job, 'Path', tracePath, { adjacency, source, target, index }) };
  },
);

const searchFromLandmark = defineTask(
  'paths.landmark',
  (task, adjacency: Adjacency, source: number): Slice<'f64'> => searchFrom(task, { adjacency, source }).slice,
);

const collectLandmarks = defineTask(
  'paths.collect',
  (task, { index, landmarks, searches }: { index: IdIndex; landmarks: number[]; searches: Slice<'f64'>[] }): Batch => {
    const distances = searches.map((slice) => task.heap.view(slice));
    const [ends, offsets] = allocateArray(task, 'i32', index.count + 1);
    ends[0] = 0;
    for (let v = 0; v < index.count; v++) {
      ends[v + 1] = ends[v];
      for (const fromLandmark of distances) if (fromLandmark[v] < Infinity) ends[v + 1]++;
    }
    const [reached] = allocateArray(task, 'i32', ends[index.count]);
    const [hops, hopsSlice] = allocateArray(task, 'i32', reached.length);
    for (let v = 0, entry = 0; v < index.count; v++) {
      if ((v & 0xfff) === 0) task.checkCancelled();
      for (let l = 0; l < landmarks.length; l++) {
        if (distances[l][v] === Infinity) continue;
        reached[entry] = landmarks[l];
        hops[entry++] = distances[l][v];
      }
    }
    const elements: Column = { encoding: 'struct', fields: [gather(task, index.ids, reached), plain(hopsSlice)] };
    task.rows = index.count;
    return { rows: index.count, columns: [{ encoding: 'list', offsets, elements }] };
  },
);

export const shortestPaths = defineGraphOperator(
  'shortestPaths',
  async (job, graph, options: { landmarks: Id[]; as: string }) => {
    const { index, idType } = graph.structure.vertices;
    const landmarks = [...new Set(await findVertices(job, graph, options.landmarks, 'The landmark'))];
    const searches = job.dataset({
      name: 'Search back from each landmark',
      task: searchFromLandmark,
      shared: adjacencyOf(graph.structure, 'in'),
      partitions: landmarks,
      retention: 'once',
    });
    const batch = oneTask(job, 'Collect the distances', collectLandmarks, { index, landmarks, searches });
    return withVertexBatch(graph, batch, [{ name: options.as, type: { kind: 'map', key: idType, value: LONG } }]);
  },
);

const flagNearby = defineTask('paths.ego', (task, search: Search): Flags => {
  const { distances } = searchFrom(task, search);
  const [flags, slice] = allocateArray(task, 'u8', distances.length);
  for (let v = 0; v < flags.length; v++) flags[v] = distances[v] < Infinity ? 1 : 0;
  return slice;
});

export const egoNetwork = defineGraphOperator(
  'ego',
  async (job, graph, { id, hops, direction }: { id: Id; hops: number; direction: Direction }) => {
    const [source] = await findVertices(job, graph, [id], 'The centre');
    const search = { adjacency: adjacencyOf(graph.structure, direction), source, maxHops: hops };
    return inducedSubgraph(job, graph, { vertices: [oneTask(job, 'Find the neighbourhood', flagNearby, search)] });
  },
);
