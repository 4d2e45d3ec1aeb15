/** What a shortest-path search answers: distances from a vertex, to landmarks, one path, and a neighbourhood. */
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE, LONG } from '../../engine/data/columns/data-types.ts';
import { gather } from '../../engine/data/columns/gather.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import type { Batch, Column } from '../../engine/data/columns/types.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import { findVertices } from '../../engine/graph/find-vertices.ts';
import { withVertexBatch } from '../../engine/graph/graph.ts';
import { defineGraphOperator, oneTask } from '../../engine/graph/operator.ts';
import { inducedSubgraph, type Flags } from '../../engine/graph/operators/induced-subgraph.ts';
import { adjacencyOf, type Adjacency } from '../../engine/graph/partitions/adjacency.ts';
import type { Direction } from '../../engine/graph/partitions/arcs.ts';
import { edgeWeights } from '../../engine/graph/partitions/weights.ts';
import type { Id, IdIndex } from '../../engine/data/ids/id-index.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { searchFrom, type Search } from './search.ts';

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
    const search = { adjacency: adjacencyOf(graph.structure, direction), source, mostHops: hops };
    return inducedSubgraph(job, graph, { vertices: [oneTask(job, 'Find the neighbourhood', flagNearby, search)] });
  },
);
