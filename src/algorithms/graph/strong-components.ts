import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Job } from '../../engine/core/driver/job.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import { allocateArray, allocateZeros } from '../../engine/data/columns/scratch.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { defineGraphOperator, oneTask, type Structure } from '../../engine/graph/graph.ts';
import { weakComponents } from './connected-components.ts';
import { withGroups, type Grouping } from './labels.ts';
/**
 * Labels each vertex with the least id that it can both reach and be reached from.
 *
 * One depth-first search, which is one task, takes O(vertices + edges) on any shape of graph. The parallel methods
 * need as many rounds as the graph is deep. Method: Tarjan, 1972, with Pearce's single array, 2016.
 */

const UNVISITED = 0;
const FINISHED = 2 ** 31 - 1;

const searchDepthFirst = defineTask('strongComponents.search', (task, adjacency: Adjacency): Grouping => {
  const { starts, ends, neighbors } = viewAdjacency(task.heap, adjacency);
  const count = (task.rows = starts.length);
  const [labelOf, labels] = allocateArray(task, 'i32', count);
  /** The earliest visit that a vertex is known to reach, among vertices with no component yet. */
  const [lowLinks] = allocateZeros(task, 'i32', count);
  const [path, visitAt, resumeAt, stack] = Array.from({ length: 4 }, () => allocateArray(task, 'i32', count)[0]);
  let visits = 0;
  let stackSize = 0;

  for (let root = 0; root < count; root++) {
    let depth = -1;
    let entering = lowLinks[root] === UNVISITED ? root : -1;
    while (entering >= 0 || depth >= 0) {
      if (entering >= 0) {
        path[++depth] = stack[stackSize++] = entering;
        visitAt[depth] = lowLinks[entering] = ++visits;
        resumeAt[depth] = starts[entering];
        if ((visits & 0x3fff) === 0) task.checkCancelled();
      }
      const v = path[depth];
      const end = ends[v];
      let lowLink = lowLinks[v];
      let i = resumeAt[depth];
      for (; i < end && lowLinks[neighbors[i]] !== UNVISITED; i++) lowLink = Math.min(lowLink, lowLinks[neighbors[i]]);
      lowLinks[v] = lowLink;
      // The search resumes at this same edge, which then propagates the child's low link.
      resumeAt[depth] = i;
      entering = i < end ? neighbors[i] : -1;
      if (entering >= 0 || lowLink !== visitAt[depth--]) continue;
      for (let member = -1; member !== v;) {
        member = stack[--stackSize];
        lowLinks[member] = FINISHED;
        labelOf[member] = v;
      }
    }
  }
  return { labels };
});

export function strongGrouping(job: Job, structure: Structure): Block<Grouping> {
  // Reversing every edge leaves the components unchanged, and the in-neighbour lists are cheaper to build.
  return structure.directed
    ? oneTask(job, 'Strong components', searchDepthFirst, adjacencyOf(structure, 'in'))
    : weakComponents(job, structure);
}

export const strongComponents = defineGraphOperator(
  'stronglyConnectedComponents',
  (job, graph, { as }: { as: string }) =>
    withGroups(job, graph, strongGrouping(job, graph.structure), { as, byMinId: graph.structure.directed }),
);
