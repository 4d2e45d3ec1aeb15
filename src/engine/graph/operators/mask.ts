import { defineOperator } from '../../core/driver/operator.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { IdIndex } from '../../data/ids/id-index.ts';
import { lookUpIds } from '../../data/ids/lookup.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../edges/adjacency.ts';
import { oneTask, type GraphPlan } from '../graph.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { inducedSubgraph, type Flags } from './induced-subgraph.ts';

/** For each vertex, its index in the other graph, or -1. */
type VertexMatches = Slice<'i32'>;

const matchVertices = defineTask(
  'graph.mask.twins',
  (task, { own, other }: { own: IdIndex; other: IdIndex }): VertexMatches => {
    task.rows = own.count;
    return lookUpIds(task, other, own.ids);
  },
);

const flagVertices = defineTask('graph.mask.vertices', (task, matches: VertexMatches): Flags => {
  const indices = task.heap.view(matches);
  const [flags, slice] = allocateArray(task, 'u8', indices.length);
  for (let v = 0; v < flags.length; v++) flags[v] = indices[v] >= 0 ? 1 : 0;
  return slice;
});

const flagEdges = defineTask(
  'graph.mask.edges',
  (task, shared: { matches: VertexMatches; incoming: Adjacency }, partition: EdgePartition): Flags => {
    const { heap } = task;
    const matches = heap.view(shared.matches);
    const { starts, ends, neighbors } = viewAdjacency(heap, shared.incoming);
    const [sources, targets] = [heap.view(partition.sources.vertices), heap.view(partition.targets.vertices)];
    const [offsets, localSources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
    const pointsAt = allocateArray(task, 'i32', starts.length)[0].fill(-1);
    const [flags, slice] = allocateArray(task, 'u8', partition.edges);
    for (let t = 0; t < targets.length; t++) {
      const target = matches[targets[t]];
      if (target >= 0) for (let i = starts[target]; i < ends[target]; i++) pointsAt[neighbors[i]] = t;
      for (let edge = offsets[t]; edge < offsets[t + 1]; edge++) {
        const source = matches[sources[localSources[edge]]];
        flags[edge] = source >= 0 && pointsAt[source] === t ? 1 : 0;
      }
    }
    task.rows = partition.edges;
    return slice;
  },
);

/** If either graph is undirected, an edge matches whichever way it was written. */
export const mask = defineOperator('graph.mask', async (job, inputs: [GraphPlan, GraphPlan], _options: undefined) => {
  const [graph, { structure: other }] = await Promise.all(inputs.map((input) => job.lower(input)));
  const { vertices, partitions, directed } = graph.structure;
  const matches = oneTask(job, 'Match the vertices', matchVertices, {
    own: vertices.index,
    other: other.vertices.index,
  });
  const shared = { matches, incoming: adjacencyOf(other, directed ? 'in' : 'either') };
  return inducedSubgraph(job, graph, {
    vertices: [oneTask(job, 'Choose the shared vertices', flagVertices, matches)],
    edges: job.dataset({ name: 'Match the edges', task: flagEdges, shared, partitions }).blocks,
  });
});
