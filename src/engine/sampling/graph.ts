import { mix32 } from '../core/common/murmur.ts';
import type { Block } from '../core/driver/dataset.ts';
import type { Job } from '../core/driver/job.ts';
import { defineTask } from '../core/executor/task.ts';
import { allocateArray, allocateZeros } from '../data/columns/scratch.ts';
import type { Id, IdIndex } from '../data/ids/id-index.ts';
import { idFinder } from '../data/ids/lookup.ts';
import { simpleAdjacencyOf, viewAdjacency, type Adjacency, type AdjacencyView } from '../graph/edges/adjacency.ts';
import { type LoweredGraph, type Structure, defineGraphOperator, oneTask } from '../graph/graph.ts';
import { inducedSubgraph, type Flags, type Selection } from '../graph/operators/induced-subgraph.ts';
import type { EdgePartition } from '../graph/partitions/edge-partition.ts';
import { uniformAt } from '../sql/functions/maths.ts';
import { burnForest, VertexSample, chooseUniformly, neighborRank, walkRandomly } from './vertex-samplers.ts';

export const GRAPH_METHODS = ['forest-fire', 'random-walk', 'vertex', 'edge'] as const;
export type GraphMethod = (typeof GRAPH_METHODS)[number];

interface GraphSampling {
  fraction: number;
  method: GraphMethod;
  seed: number;
  /** Ids that are always kept. One that is not a vertex is ignored. */
  keep: readonly Id[];
}

interface VertexSampling extends Omit<GraphSampling, 'keep'> {
  vertexCount: number;
  kept: number[];
  adjacency: Adjacency | undefined;
}

/** An isolated vertex is useless to a query, so it is kept with `fraction` of its neighbours, and at least one. */
function keepWithNeighbors(
  flags: Uint8Array,
  v: number,
  lists: AdjacencyView,
  { seed, fraction }: VertexSampling,
): void {
  const ranked = Array.from(lists.neighbors.subarray(lists.starts[v], lists.ends[v]));
  ranked.sort((a, b) => neighborRank(seed, v, a) - neighborRank(seed, v, b));
  for (const u of [v, ...ranked.slice(0, Math.ceil(fraction * ranked.length) || 1)]) flags[u] = 1;
}

const chooseVertices = defineTask('sample.vertices', (task, sampling: VertexSampling): Flags => {
  const { fraction, method, seed, vertexCount, kept, adjacency } = sampling;
  const [flags, slice] = allocateZeros(task, 'u8', vertexCount);
  const sample = new VertexSample(task, flags, Math.round(fraction * vertexCount), seed);
  const lists = adjacency && viewAdjacency(task.heap, adjacency);
  if (method === 'vertex') chooseUniformly(sample);
  else (method === 'forest-fire' ? burnForest : walkRandomly)(sample, lists!);
  for (const v of kept) keepWithNeighbors(flags, v, lists!, sampling);
  task.rows = vertexCount;
  return slice;
});

/** An edge's draw depends on its ends, and on how many parallel edges come before it. */
const chooseEdges = defineTask(
  'sample.edges',
  (task, { fraction, seed }: { fraction: number; seed: number }, partition: EdgePartition): Flags => {
    const { heap } = task;
    const [sources, targets] = [heap.view(partition.sources.vertices), heap.view(partition.targets.vertices)];
    const [offsets, localSources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
    const [repeats] = allocateZeros(task, 'i32', sources.length);
    const [flags, slice] = allocateArray(task, 'u8', partition.edges);
    for (let t = 0; t < targets.length; t++) {
      for (let edge = offsets[t]; edge < offsets[t + 1]; edge++) {
        const s = localSources[edge];
        flags[edge] = uniformAt(seed, mix32(targets[t]) + repeats[s]++, sources[s]) < fraction ? 1 : 0;
      }
      for (let edge = offsets[t]; edge < offsets[t + 1]; edge++) repeats[localSources[edge]] = 0;
    }
    task.rows = partition.edges;
    return slice;
  },
);

interface EndsOfEdges {
  vertexCount: number;
  kept: number[];
  partitions: readonly EdgePartition[];
  /** The selected edges of each partition. Undefined means all. */
  edges: readonly Flags[] | undefined;
}

const flagEnds = defineTask('sample.ends', (task, { vertexCount, kept, partitions, edges }: EndsOfEdges): Flags => {
  const { heap } = task;
  const [flags, slice] = allocateZeros(task, 'u8', vertexCount);
  for (const v of kept) flags[v] = 1;
  partitions.forEach((partition, p) => {
    task.checkCancelled();
    const [sources, targets] = [heap.view(partition.sources.vertices), heap.view(partition.targets.vertices)];
    const [offsets, localSources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
    const chosen = edges && heap.view(edges[p]);
    for (let t = 0; t < targets.length; t++) {
      for (let edge = offsets[t]; edge < offsets[t + 1]; edge++) {
        if (chosen?.[edge] !== 0) flags[targets[t]] = flags[sources[localSources[edge]]] = 1;
      }
    }
    task.rows += partition.edges;
  });
  return slice;
});

const findPresent = defineTask('sample.findIds', (task, { index, ids }: { index: IdIndex; ids: readonly Id[] }) =>
  ids.map(idFinder(task.heap, index)),
);

/** The ids that are vertices, with their indices. Only these enter the cache key, so others cause no recomputing. */
export async function presentVertices(
  job: Job,
  { vertices: { index } }: Structure,
  ids: readonly Id[],
): Promise<{ ids: Id[]; indices: number[] }> {
  const found = ids.length > 0 ? await job.summarize(oneTask(job, 'Look up ids', findPresent, { index, ids })) : [];
  return { ids: ids.filter((_, i) => found[i] >= 0), indices: found.filter((v) => v >= 0).sort((a, b) => a - b) };
}

function endsOf(job: Job, structure: Structure, kept: number[], edges?: readonly Block<Flags>[]): Block<Flags> {
  const { partitions, vertices } = structure;
  const shared = { vertexCount: vertices.ranges.vertexCount, kept, partitions, edges };
  return oneTask(job, 'Choose the ends of the edges', flagEnds, shared);
}

/** The sample's vertices, and for the method `edge` its edges. */
export async function selectSample(job: Job, structure: Structure, sampling: GraphSampling): Promise<Selection> {
  const { fraction, method, seed, keep } = sampling;
  const { indices: kept } = await presentVertices(job, structure, keep);
  if (method === 'edge') {
    const { blocks: edges } = job.dataset({
      name: 'Sample the edges',
      task: chooseEdges,
      shared: { fraction, seed },
      partitions: structure.partitions,
    });
    return { edges, vertices: [endsOf(job, structure, kept, edges)] };
  }
  const adjacency = method !== 'vertex' || kept.length > 0 ? simpleAdjacencyOf(structure) : undefined;
  const shared = { fraction, method, seed, kept, adjacency, vertexCount: structure.vertices.ranges.vertexCount };
  return { vertices: [oneTask(job, 'Sample the vertices', chooseVertices, shared)] };
}

export async function sampledGraph(job: Job, graph: LoweredGraph, sampling: GraphSampling): Promise<LoweredGraph> {
  return inducedSubgraph(job, graph, await selectSample(job, graph.structure, sampling));
}

export const sampleGraph = defineGraphOperator('graph.sample', sampledGraph);

/** Drops isolated vertices. A graph of sampled edges and a full table of vertices would be mostly those. */
export const withoutLoneVertices = defineGraphOperator(
  'sample.withoutLoneVertices',
  async (job, graph, { keep }: { keep: readonly Id[] }) => {
    const { indices } = await presentVertices(job, graph.structure, keep);
    return inducedSubgraph(job, graph, { vertices: [endsOf(job, graph.structure, indices)] });
  },
);
