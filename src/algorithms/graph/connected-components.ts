/**
 * Labels each vertex with the least id that it is connected to, ignoring direction.
 *
 * All partitions join sets in one shared union-find forest. A root is only ever hung below a lesser one, by an atomic
 * exchange, so each tree ends with its least vertex as the root, whatever the order of the tasks and however often one
 * is repeated. It takes one pass over the edges. Method: Anderson and Woll, 1991.
 */
import { allocateZeros } from '../../engine/columns/scratch.ts';
import type { Block } from '../../engine/driver/dataset.ts';
import type { Planner, Procedure } from '../../engine/driver/job.ts';
import { defineTask } from '../../engine/executor/task.ts';
import type { Structure } from '../../engine/graph/graph.ts';
import { defineGraphOperator, oneTask } from '../../engine/graph/operator.ts';
import { inducedSubgraph, type Flags } from '../../engine/graph/operators/induced-subgraph.ts';
import type { EdgePartition } from '../../engine/graph/storage/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../../engine/graph/storage/vertex-ranges.ts';
import type { Slice } from '../../engine/memory/slice.ts';
import { withGroups, type Grouping } from './labels.ts';

interface Forest extends Grouping {
  ranges: VertexRanges;
  parents: Slice<'i32'>;
}

function findRoot(parents: Int32Array, start: number): number {
  let v = start;
  for (let parent = parents[v]; parent !== v; parent = parents[v]) {
    const grandparent = parents[parent];
    // A plain write is safe here: v will never be a root again, and any ancestor will do as its parent.
    if (grandparent !== parent) parents[v] = grandparent;
    v = grandparent;
  }
  return v;
}

/** Gives a vertex at or near the root of the joined tree. */
function unite(parents: Int32Array, u: number, v: number): number {
  for (;;) {
    const first = findRoot(parents, u);
    const second = findRoot(parents, v);
    const lesser = Math.min(first, second);
    const greater = Math.max(first, second);
    if (lesser === greater || Atomics.compareExchange(parents, greater, greater, lesser) === greater) return lesser;
  }
}

const plantForest = defineTask('components.start', (task, forest: Forest): void => {
  const [start, end] = boundsOf(forest.ranges, task.partition);
  const parents = task.heap.view(forest.parents);
  for (let v = start; v < end; v++) parents[v] = v;
  task.rows = end - start;
});

const uniteEnds = defineTask('components.unite', (task, forest: Forest, partition: EdgePartition): void => {
  const { heap } = task;
  const parents = heap.view(forest.parents);
  const [sources, targets] = [heap.view(partition.sources.vertices), heap.view(partition.targets.vertices)];
  const [offsets, localSources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
  for (let t = 0; t < targets.length; t++) {
    let root = parents[targets[t]];
    for (let edge = offsets[t], end = offsets[t + 1]; edge < end; edge++) {
      const source = sources[localSources[edge]];
      if (parents[source] !== root) root = unite(parents, source, root);
    }
  }
  task.rows = partition.edges;
});

const labelByRoot = defineTask('components.label', (task, forest: Forest): void => {
  const [start, end] = boundsOf(forest.ranges, task.partition);
  const [parents, labels] = [task.heap.view(forest.parents), task.heap.view(forest.labels)];
  for (let v = start; v < end; v++) labels[v] = findRoot(parents, v);
  task.rows = end - start;
});

async function growForest(
  procedure: Procedure,
  { ranges, partitions }: { ranges: VertexRanges; partitions: readonly Block<EdgePartition>[] },
): Promise<Grouping> {
  const labels = procedure.allocate('i32', ranges.vertexCount);
  const shared = { ranges, labels, parents: procedure.allocate('i32', ranges.vertexCount) };
  await procedure.stage({ name: 'Components: start', task: plantForest, shared, partitions: ranges.count });
  await procedure.stage({ name: 'Components: unite', task: uniteEnds, shared, partitions });
  await procedure.stage({ name: 'Components: label', task: labelByRoot, shared, partitions: ranges.count });
  return { labels };
}

export function weakComponents(planner: Planner, { vertices, partitions }: Structure): Block<Grouping> {
  return planner.procedure('Connected components', growForest, { ranges: vertices.ranges, partitions });
}

export const connectedComponents = defineGraphOperator('connectedComponents', (job, graph, { as }: { as: string }) =>
  withGroups(job, graph, weakComponents(job, graph.structure), { as, byLeast: false }),
);

const flagLargest = defineTask('components.largest', (task, grouping: Grouping): Flags => {
  const labels = task.heap.view(grouping.labels);
  const [sizes] = allocateZeros(task, 'i32', labels.length);
  const [flags, slice] = allocateZeros(task, 'u8', labels.length);
  let largest = 0;
  for (let v = 0; v < labels.length; v++) sizes[labels[v]]++;
  for (let label = 0; label < sizes.length; label++) if (sizes[label] > sizes[largest]) largest = label;
  for (let v = 0; v < labels.length; v++) if (labels[v] === largest) flags[v] = 1;
  task.rows = labels.length;
  return slice;
});

/** Of equally large components it takes the one with the least id. */
export const largestComponent = defineGraphOperator('largestComponent', (job, graph, _options: undefined) => {
  const flags = oneTask(job, 'Find the largest component', flagLargest, weakComponents(job, graph.structure));
  return inducedSubgraph(job, graph, { vertices: [flags] });
});
