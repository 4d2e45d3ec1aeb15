// The operators that are built on a search from one vertex: distances, landmarks, one path and ego networks.
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../engine/core/executor/task.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE, LONG } from '../../engine/data/columns/data-types.ts';
import { gather } from '../../engine/data/columns/gather.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import type { Batch, Column } from '../../engine/data/columns/types.ts';
import type { Id, IdIndex } from '../../engine/data/ids/id-index.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import type { Direction } from '../../engine/graph/edges/arcs.ts';
import { edgeWeights } from '../../engine/graph/edges/weights.ts';
import { withVertexBatch, defineGraphOperator, oneTask, type Structure } from '../../engine/graph/graph.ts';
import { findVertices } from '../../engine/graph/operators/find-vertices.ts';
import { inducedSubgraph, type Flags } from '../../engine/graph/operators/induced-subgraph.ts';
import { searchAlone, searchByHops, UNREACHED } from './breadth-first.ts';
import { followNearest, VertexHeap } from './dijkstra.ts';
import { searchByWeight } from './stepping.ts';

interface Search {
  adjacency: Block<Adjacency>;
  isSymmetric: boolean;
  source: number;
  /** Without weights: vertices further away than this are left unreached. */
  maxHops?: number;
}

async function findDepths(procedure: Procedure, { adjacency, ...search }: Search): Promise<Slice<'i32'>> {
  const lists = await procedure.hold(adjacency);
  const depths = procedure.allocate('i32', lists.starts.length);
  await searchByHops(procedure, { ...search, lists, depths });
  return depths;
}

async function findDistances(procedure: Procedure, { adjacency, ...search }: Search): Promise<Batch> {
  const lists = await procedure.hold(adjacency);
  const rows = lists.starts.length;
  if (lists.weights) return { rows, columns: [plain(await searchByWeight(procedure, lists, search.source))] };
  const [depths, distances] = [procedure.allocate('i32', rows), procedure.allocate('f64', rows)];
  await searchByHops(procedure, { ...search, lists, depths, distances });
  return { rows, columns: [plain(distances)] };
}

export const distancesFrom = defineGraphOperator(
  'distancesFrom',
  async (job, graph, { id, weight, as }: { id: Id; weight?: string; as: string }) => {
    const adjacency = adjacencyOf(graph.structure, 'out', edgeWeights(job, graph, weight));
    const [source] = await findVertices(job, graph, [id], 'The source');
    const batch = job.procedure('Distances', findDistances, {
      adjacency,
      isSymmetric: !graph.structure.directed,
      source,
    });
    return withVertexBatch(graph, batch, [{ name: as, type: DOUBLE }]);
  },
);

interface PathEnds {
  lists: Adjacency;
  source: number;
  target: number;
}

/** One task searches, so that among equally short paths it is always the same that is found first. */
function reachesTarget(task: TaskContext, { lists, source, target }: PathEnds, previous: Int32Array): boolean {
  if (!lists.weights) {
    const depths = task.allocate('i32', previous.length);
    searchAlone(task, { lists, source, depths }, 0, { target, previous });
    return task.heap.view(depths)[target] < UNREACHED;
  }
  const [distances] = allocateArray(task, 'f64', previous.length);
  const waiting = new VertexHeap(task, previous.length);
  distances.fill(Infinity)[source] = 0;
  waiting.push(source, 0);
  followNearest(task, viewAdjacency(task.heap, lists), distances, waiting, { target, previous });
  return distances[target] < Infinity;
}

/** No rows if there is no path. */
const tracePath = defineTask('paths.path', (task, search: PathEnds & { index: IdIndex }): Batch => {
  const [previous] = allocateArray(task, 'i32', search.index.count);
  const [path] = allocateArray(task, 'i32', previous.length);
  let start = path.length;
  if (reachesTarget(task, search, previous)) {
    for (let v = search.target; v !== search.source; v = previous[v]) path[--start] = v;
    path[--start] = search.source;
  }
  return { rows: path.length - start, columns: [gather(task, search.index.ids, path.subarray(start))] };
});

export const pathBetween = defineGraphOperator(
  'path',
  async (job, graph, { from, to, weight }: { from: Id; to: Id; weight?: string }) => {
    const { index, idType } = graph.structure.vertices;
    const lists = adjacencyOf(graph.structure, 'out', edgeWeights(job, graph, weight));
    const [source, target] = await findVertices(job, graph, [from, to], 'The end of the path');
    return { idType, path: oneTask(job, 'Path', tracePath, { lists, source, target, index }) };
  },
);

const searchFromLandmark = defineTask('paths.landmark', (task, lists: Adjacency, source: number): Slice<'i32'> => {
  const depths = task.allocate('i32', lists.starts.length);
  searchAlone(task, { lists, source, depths }, 0);
  return depths;
});

/** From this many landmarks on, a task for each keeps the executors busy. Fewer share each search among tasks. */
const MANY_LANDMARKS = 8;

function searchFromLandmarks(
  planner: Planner,
  structure: Structure,
  landmarks: number[],
): readonly Block<Slice<'i32'>>[] {
  const name = 'Search back from each landmark';
  const adjacency = adjacencyOf(structure, 'in');
  if (landmarks.length >= MANY_LANDMARKS)
    return planner.dataset({
      name,
      task: searchFromLandmark,
      shared: adjacency,
      partitions: landmarks,
      retention: 'once',
    }).blocks;
  const isSymmetric = !structure.directed;
  return landmarks.map((source) => planner.procedure(name, findDepths, { adjacency, isSymmetric, source }, 'once'));
}

const collectLandmarks = defineTask(
  'paths.collect',
  (
    task,
    { index, landmarks, searches }: { index: IdIndex; landmarks: number[]; searches: readonly Slice<'i32'>[] },
  ): Batch => {
    const distances = searches.map((slice) => task.heap.view(slice));
    const [ends, offsets] = allocateArray(task, 'i32', index.count + 1);
    ends[0] = 0;
    for (let v = 0; v < index.count; v++) {
      ends[v + 1] = ends[v];
      for (const fromLandmark of distances) if (fromLandmark[v] < UNREACHED) ends[v + 1]++;
    }
    const [reached] = allocateArray(task, 'i32', ends[index.count]);
    const [hops, hopsSlice] = allocateArray(task, 'i32', reached.length);
    for (let v = 0, entry = 0; v < index.count; v++) {
      if ((v & 0xfff) === 0) task.checkCancelled();
      for (let l = 0; l < landmarks.length; l++) {
        if (distances[l][v] === UNREACHED) continue;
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
    const searches = searchFromLandmarks(job, graph.structure, landmarks);
    const batch = oneTask(job, 'Collect the distances', collectLandmarks, { index, landmarks, searches });
    return withVertexBatch(graph, batch, [{ name: options.as, type: { kind: 'map', key: idType, value: LONG } }]);
  },
);

const flagReached = defineTask('paths.ego', (task, search: Slice<'i32'>): Flags => {
  const depths = task.heap.view(search);
  const [flags, slice] = allocateArray(task, 'u8', depths.length);
  for (let v = 0; v < flags.length; v++) flags[v] = depths[v] < UNREACHED ? 1 : 0;
  task.rows = flags.length;
  return slice;
});

export const egoNetwork = defineGraphOperator(
  'ego',
  async (job, graph, { id, hops, direction }: { id: Id; hops: number; direction: Direction }) => {
    const { structure } = graph;
    const [source] = await findVertices(job, graph, [id], 'The centre');
    const isSymmetric = !structure.directed || direction === 'either';
    const search = {
      adjacency: adjacencyOf(structure, direction),
      isSymmetric,
      source,
      maxHops: Math.min(hops, UNREACHED),
    };
    const depths = job.procedure('Search around the centre', findDepths, search, 'once');
    return inducedSubgraph(job, graph, { vertices: [oneTask(job, 'Find the neighbourhood', flagReached, depths)] });
  },
);
