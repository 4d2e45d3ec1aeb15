import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Planner } from '../../engine/core/driver/job.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';
import { gather } from '../../engine/data/columns/gather.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import type { IdIndex } from '../../engine/data/ids/id-index.ts';
import { oneTask, withVertexBatch, type LoweredGraph } from '../../engine/graph/graph.ts';

/** Vertices of one group have the same label, which is below the number of vertices. */
export interface Grouping {
  labels: Slice<'i32'>;
}

const nameGroups = defineTask(
  'graph.nameGroups',
  (task, { index, grouping, byMinId }: { index: IdIndex; grouping: Grouping; byMinId: boolean }): Batch => {
    const labels = task.heap.view(grouping.labels);
    task.rows = labels.length;
    if (!byMinId) return { rows: labels.length, columns: [gather(task, index.ids, labels)] };
    const [minVertex] = allocateArray(task, 'i32', labels.length);
    const [names] = allocateArray(task, 'i32', labels.length);
    for (let v = labels.length - 1; v >= 0; v--) minVertex[labels[v]] = v;
    for (let v = 0; v < labels.length; v++) names[v] = minVertex[labels[v]];
    return { rows: labels.length, columns: [gather(task, index.ids, names)] };
  },
);

/** Adds a column that names each group: by its least id with `byMinId`, and otherwise by the id of its label vertex. */
export function withGroups(
  planner: Planner,
  graph: LoweredGraph,
  grouping: Block<Grouping>,
  { as, byMinId }: { as: string; byMinId: boolean },
): LoweredGraph {
  const { index, idType } = graph.structure.vertices;
  const batch = oneTask(planner, `Name each ${as}`, nameGroups, { index, grouping, byMinId });
  return withVertexBatch(graph, batch, [{ name: as, type: idType, isGroup: true }]);
}
