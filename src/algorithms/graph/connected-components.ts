import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../engine/core/driver/job.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import { addressesOf, type Slice } from '../../engine/core/memory/slice.ts';
import { defineGraphOperator, type Structure } from '../../engine/graph/graph.ts';
import type { EdgePartition } from '../../engine/graph/partitions/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../../engine/graph/partitions/vertex-ranges.ts';
import { kernelsOf } from './kernels.ts';
import { withGroups, type Grouping } from './labels.ts';
/**
 * Labels each vertex with the least id that it is connected to, ignoring direction.
 *
 * All partitions join sets in one shared union-find forest. A root is only ever linked to a lesser one, by an atomic
 * exchange, so each tree ends with its least vertex as the root, whatever the order of the tasks and however often one
 * is repeated. It takes one pass over the edges. Method: Anderson and Woll, 1991.
 */

interface Forest extends Grouping {
  ranges: VertexRanges;
  parents: Slice<'i32'>;
}

const initForest = defineTask('components.start', (task, forest: Forest): void => {
  const [start, end] = boundsOf(forest.ranges, task.partition);
  const parents = task.heap.view(forest.parents);
  for (let v = start; v < end; v++) parents[v] = v;
  task.rows = end - start;
});

const uniteEnds = defineTask('components.unite', (task, { parents }: Forest, partition: EdgePartition): void => {
  const { offsets, localSources } = partition;
  const [sources, targets] = [partition.sources.vertices, partition.targets.vertices];
  const arrays = addressesOf(sources, targets, offsets, localSources, parents, task.allocate('i32', sources.length));
  kernelsOf(task.heap).uniteEnds(sources.length, targets.length, ...arrays);
  task.rows = partition.edges;
});

const labelByRoot = defineTask('components.label', (task, { ranges, parents, labels }: Forest): void => {
  const [start, end] = boundsOf(ranges, task.partition);
  kernelsOf(task.heap).labelByRoot(start, end, parents.offset, labels.offset);
  task.rows = end - start;
});

async function findComponents(
  procedure: Procedure,
  { ranges, partitions }: { ranges: VertexRanges; partitions: readonly Block<EdgePartition>[] },
): Promise<Grouping> {
  const labels = procedure.allocate('i32', ranges.vertexCount);
  const shared = { ranges, labels, parents: procedure.allocate('i32', ranges.vertexCount) };
  await procedure.stage({ name: 'Components: start', task: initForest, shared, partitions: ranges.count });
  await procedure.stage({ name: 'Components: unite', task: uniteEnds, shared, partitions });
  await procedure.stage({ name: 'Components: label', task: labelByRoot, shared, partitions: ranges.count });
  return { labels };
}

export function weakComponents(planner: Planner, { vertices, partitions }: Structure): Block<Grouping> {
  return planner.procedure('Connected components', findComponents, { ranges: vertices.ranges, partitions });
}

export const connectedComponents = defineGraphOperator('connectedComponents', (job, graph, { as }: { as: string }) =>
  withGroups(job, graph, weakComponents(job, graph.structure), { as, byMinId: false }),
);
