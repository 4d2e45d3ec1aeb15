/**
 * Labels each vertex with the least id that it is connected to, ignoring direction.
 *
 * All partitions join sets in one shared union-find forest. A root is only ever linked to a lesser one, by an atomic
 * exchange, so each tree ends with its least vertex as the root, whatever the order of the tasks and however often one
 * is repeated. It takes one pass over the edges, and needs no index. Method: Anderson and Woll, 1991.
 */
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop, type LoopState, type LoopStep } from '../../engine/core/executor/loop.ts';
import type { TaskContext } from '../../engine/core/executor/task.ts';
import { addressesOf, type Slice } from '../../engine/core/memory/slice.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import type { IdIndex } from '../../engine/data/ids/id-index.ts';
import { defineGraphOperator, type Structure } from '../../engine/graph/graph.ts';
import type { EdgePartition } from '../../engine/graph/partitions/edge-partition.ts';
import { evenSpan, spanCount, stepAfter, stepsOf } from '../../engine/graph/partitions/spans.ts';
import { kernelsOf } from './kernels.ts';
import { allocateNames, nameSpan, withGroupNames, type Grouping, type Naming } from './labels.ts';

type Phase = 'start' | 'unite' | 'label';

interface Forest extends Grouping, Naming {
  partitions: readonly EdgePartition[];
  parents: Slice<'i32'>;
  spans: number;
  steps: LoopStep<Phase>[];
}

/** A kernel's optimised code takes over only at its next call, so short calls also speed up the first run. */
const TARGETS_PER_CALL = 2048;

function start(task: TaskContext, { parents, spans }: Forest): void {
  const [first, last] = evenSpan(parents.length, task.partition, spans);
  kernelsOf(task.heap).plantRoots(first, last, parents.offset);
  task.rows = last - first;
}

function unite(task: TaskContext, { partitions, parents }: Forest): void {
  const { edges, offsets, localSources, sources, targets } = partitions[task.partition];
  const kernels = kernelsOf(task.heap);
  const ancestors = task.allocate('i32', sources.vertices.length);
  kernels.copyParents(ancestors.length, ...addressesOf(sources.vertices, parents, ancestors));
  const arrays = addressesOf(targets.vertices, offsets, localSources, parents, ancestors);
  for (let first = 0; first < targets.vertices.length; first += TARGETS_PER_CALL) {
    task.checkCancelled();
    kernels.uniteEnds(first, Math.min(targets.vertices.length, first + TARGETS_PER_CALL), ...arrays);
  }
  task.rows = edges;
}

function label(task: TaskContext, forest: Forest): void {
  const [first, last] = evenSpan(forest.parents.length, task.partition, forest.spans);
  kernelsOf(task.heap).labelByRoot(first, last, forest.parents.offset, forest.labels.offset);
  nameSpan(task, [first, last], forest);
  task.rows = last - first;
}

const growForest = defineLoop<Forest, LoopState, Phase>('components', {
  phases: { start, unite, label },
  next: stepAfter,
});

const STAGES = {
  start: { name: 'Components: start' },
  unite: { name: 'Components: unite' },
  label: { name: 'Components: label' },
};

async function findComponents(
  procedure: Procedure,
  input: { index: Block<IdIndex>; partitions: readonly Block<EdgePartition>[] },
): Promise<Grouping & Batch> {
  const { index, partitions } = await procedure.hold(input);
  const [naming, names] = allocateNames(procedure, index);
  const [labels, parents] = [procedure.allocate('i32', index.count), procedure.allocate('i32', index.count)];
  const spans = spanCount(index.count);
  const steps = stepsOf({ start: spans, unite: partitions.length, label: spans });
  const shared = { ...naming, partitions, parents, labels, spans, steps };
  const maxTasks = Math.max(spans, partitions.length);
  await procedure.loop({ loop: growForest, shared, state: {}, stages: STAGES, maxTasks });
  return { ...names, labels };
}

/** The components' labels, and a column of their names. */
export function weakComponents(planner: Planner, { vertices, partitions }: Structure): Block<Grouping & Batch> {
  return planner.procedure('Connected components', findComponents, { index: vertices.index, partitions });
}

export const connectedComponents = defineGraphOperator('connectedComponents', (job, graph, { as }: { as: string }) =>
  withGroupNames(graph, weakComponents(job, graph.structure), as),
);
