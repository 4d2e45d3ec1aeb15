import { KindlingError } from '../../core/common/errors.ts';
import { describeValue } from '../../core/common/options.ts';
import type { Planner } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Id, IdIndex } from '../../data/ids/id-index.ts';
import { idFinder } from '../../data/ids/lookup.ts';
import { oneTask, type LoweredGraph } from '../graph.ts';

const findIds = defineTask('graph.findIds', (task, { index, ids }: { index: IdIndex; ids: readonly Id[] }): number[] =>
  ids.map(idFinder(task.heap, index)),
);

/** The indices of vertices that the user named. `role` begins the error message, as in "The source". */
export async function findVertices(
  planner: Planner,
  graph: LoweredGraph,
  ids: readonly Id[],
  role: string,
): Promise<number[]> {
  const shared = { index: graph.structure.vertices.index, ids };
  const found = await planner.summarize(oneTask(planner, 'Look up ids', findIds, shared));
  const unknown = found.indexOf(-1);
  if (unknown < 0) return found;
  throw new KindlingError(
    `${role} ${describeValue(ids[unknown])} is no vertex of this graph. Its ids are in the column id of its vertices.`,
  );
}
