import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../engine/core/driver/job.ts';
import { defineLoop, type LoopState, type LoopStep } from '../../engine/core/executor/loop.ts';
import type { TaskContext } from '../../engine/core/executor/task.ts';
import type { Allocator } from '../../engine/core/memory/heap.ts';
import { addressesOf, ARRAY_TYPES, type Slice } from '../../engine/core/memory/slice.ts';
import type { Batch, Column } from '../../engine/data/columns/types.ts';
import type { IdIndex } from '../../engine/data/ids/id-index.ts';
import { withVertexBatch, type LoweredGraph } from '../../engine/graph/graph.ts';
import { evenSpan, spanCount, stepAfter, stepsOf, type Span } from '../../engine/graph/partitions/spans.ts';
import { kernelsOf } from './kernels.ts';

/** Vertices of one group have the same label, which is below the number of vertices. */
export interface Grouping {
  labels: Slice<'i32'>;
}

/** The vertices' ids, which are numbers or a dictionary's codes, and a like array for the ids that name their groups. */
export interface Naming {
  ids: Slice;
  names: Slice;
}

/** Makes room for the names, and gives the batch that they will be. */
export function allocateNames(allocator: Allocator, { count, ids }: IdIndex): [Naming, Batch] {
  const batchOf = (column: Column): Batch => ({ rows: count, columns: [column] });
  if (ids.encoding === 'dictionary') {
    const codes = allocator.allocate('i32', count);
    return [{ ids: ids.codes, names: codes }, batchOf({ ...ids, codes })];
  }
  if (ids.encoding !== 'plain') throw new Error(`Ids cannot have the encoding ${ids.encoding}.`);
  const values = allocator.allocate(ids.values.$slice, count);
  return [{ ids: ids.values, names: values }, batchOf({ ...ids, values })];
}

/** Names each vertex of a span after its label, or after its label's entry in `namers`. */
export function nameSpan(
  task: TaskContext,
  span: Span,
  { ids, names, labels, namers }: Naming & Grouping & { namers?: Slice<'i32'> },
): void {
  const width = ARRAY_TYPES[ids.$slice].BYTES_PER_ELEMENT;
  kernelsOf(task.heap).nameGroups(...span, width, ...addressesOf(labels, namers, ids, names));
}

type Phase = 'start' | 'least' | 'name';

interface Groups extends Naming, Grouping {
  /** For each label, the least vertex that has it. */
  namers: Slice<'i32'> | undefined;
  spans: number;
  steps: LoopStep<Phase>[];
}

function spanOf(task: TaskContext, { labels, spans }: Groups): Span {
  const span = evenSpan(labels.length, task.partition, spans);
  task.rows = span[1] - span[0];
  return span;
}

const nameAll = defineLoop<Groups, LoopState, Phase>('graph.nameGroups', {
  phases: {
    start: (task, groups) => void task.heap.view(groups.namers!).fill(groups.labels.length, ...spanOf(task, groups)),
    least: (task, groups) =>
      kernelsOf(task.heap).findLeastMembers(...spanOf(task, groups), groups.labels.offset, groups.namers!.offset),
    name: (task, groups) => nameSpan(task, spanOf(task, groups), groups),
  },
  next: stepAfter,
});

async function nameGroups(
  procedure: Procedure,
  input: { index: Block<IdIndex>; grouping: Block<Grouping>; byMinId: boolean },
): Promise<Batch> {
  const { index, grouping, byMinId } = await procedure.hold(input);
  const [naming, batch] = allocateNames(procedure, index);
  const namers = byMinId ? procedure.allocate('i32', index.count) : undefined;
  const spans = spanCount(index.count);
  const steps = stepsOf({ start: byMinId ? spans : 0, least: byMinId ? spans : 0, name: spans });
  await procedure.loop({
    loop: nameAll,
    shared: { ...naming, labels: grouping.labels, namers, spans, steps },
    state: {},
    stages: {
      start: { name: 'Groups: start' },
      least: { name: 'Groups: find the least ids' },
      name: { name: 'Groups: name' },
    },
    maxTasks: spans,
  });
  return batch;
}

/** Adds the column `as`, from a batch that has the name of each vertex's group. */
export function withGroupNames(graph: LoweredGraph, names: Block<Batch>, as: string): LoweredGraph {
  return withVertexBatch(graph, names, [{ name: as, type: graph.structure.vertices.idType, isGroup: true }]);
}

/** Adds a column that names each group: by its least id with `byMinId`, and otherwise by the id of its label vertex. */
export function withGroups(
  planner: Planner,
  graph: LoweredGraph,
  grouping: Block<Grouping>,
  { as, byMinId }: { as: string; byMinId: boolean },
): LoweredGraph {
  const { index } = graph.structure.vertices;
  return withGroupNames(graph, planner.procedure(`Name each ${as}`, nameGroups, { index, grouping, byMinId }), as);
}
