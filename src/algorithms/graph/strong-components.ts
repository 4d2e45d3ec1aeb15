/**
 * Labels each vertex with the least id that it can both reach and be reached from.
 *
 * One depth-first search, which is one task, takes O(vertices + edges) on any shape of graph. The parallel methods
 * need as many rounds as the graph is deep. Method: Tarjan, 1972, with Pearce's single array, 2016.
 */
import { allocateArray, allocateZeros } from '../../engine/data/columns/scratch.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import { defineGraphOperator, oneTask } from '../../engine/graph/graph.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { weakComponents } from './connected-components.ts';
import { withGroups, type Grouping } from './labels.ts';

const UNVISITED = 0;
const FINISHED = 2 ** 31 - 1;

const searchDepthFirst = defineTask('strongComponents.search', (task, adjacency: Adjacency): Grouping => {
  const { starts, ends, neighbors } = viewAdjacency(task.heap, adjacency);
  const count = (task.rows = starts.length);
  const [labelOf, labels] = allocateArray(task, 'i32', count);
  /** The earliest visit that a vertex is known to reach, among vertices with no component yet. */
  const [earliest] = allocateZeros(task, 'i32', count);
  const [path, visitAt, resumeAt, waiting] = Array.from({ length: 4 }, () => allocateArray(task, 'i32', count)[0]);
  let visits = 0;
  let waitingCount = 0;

  for (let root = 0; root < count; root++) {
    let depth = -1;
    let entering = earliest[root] === UNVISITED ? root : -1;
    while (entering >= 0 || depth >= 0) {
      if (entering >= 0) {
        path[++depth] = waiting[waitingCount++] = entering;
        visitAt[depth] = earliest[entering] = ++visits;
        resumeAt[depth] = starts[entering];
        if ((visits & 0x3fff) === 0) task.checkCancelled();
      }
      const v = path[depth];
      const end = ends[v];
      let least = earliest[v];
      let i = resumeAt[depth];
      for (; i < end && earliest[neighbors[i]] !== UNVISITED; i++) least = Math.min(least, earliest[neighbors[i]]);
      earliest[v] = least;
      // The same edge is looked at again on the way back, and then passes on what the child reached.
      resumeAt[depth] = i;
      entering = i < end ? neighbors[i] : -1;
      if (entering >= 0 || least !== visitAt[depth--]) continue;
      for (let member = -1; member !== v;) {
        member = waiting[--waitingCount];
        earliest[member] = FINISHED;
        labelOf[member] = v;
      }
    }
  }
  return { labels };
});

export const strongComponents = defineGraphOperator(
  'stronglyConnectedComponents',
  (job, graph, { as }: { as: string }) => {
    const { structure } = graph;
    // Turning every edge round leaves the components as they are, and the lists of in-neighbours are cheaper to make.
    const grouping = structure.directed
      ? oneTask(job, 'Strong components', searchDepthFirst, adjacencyOf(structure, 'in'))
      : weakComponents(job, structure);
    return withGroups(job, graph, grouping, { as, byLeast: structure.directed });
  },
);
