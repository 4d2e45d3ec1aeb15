/**
 * Gives each vertex the largest k for which it lies in a subgraph where every vertex has k neighbours or more.
 *
 * Direction, loops and parallel edges are ignored. Vertices are peeled off in order of their remaining degree, in one
 * task that takes O(vertices + edges). Method: Matula and Beck, 1983.
 */
import { plain } from '../../engine/columns/build.ts';
import { LONG } from '../../engine/columns/data-types.ts';
import { allocateArray } from '../../engine/columns/scratch.ts';
import type { Batch } from '../../engine/columns/types.ts';
import { defineTask } from '../../engine/executor/task.ts';
import { withVertexBatch } from '../../engine/graph/graph.ts';
import { defineGraphOperator, oneTask } from '../../engine/graph/operator.ts';
import { simpleAdjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/storage/adjacency.ts';

const peel = defineTask('kCore.peel', (task, adjacency: Adjacency): Batch => {
  const { starts, ends, neighbors } = viewAdjacency(task.heap, adjacency);
  const count = (task.rows = starts.length);
  // A degree never falls below the current k, so it ends as the vertex's core number.
  const [degrees, cores] = allocateArray(task, 'i32', count);
  const [remaining] = allocateArray(task, 'i32', count);
  const [queue] = allocateArray(task, 'i32', count);
  for (let v = 0; v < count; v++) {
    degrees[v] = ends[v] - starts[v];
    remaining[v] = v;
  }

  // A vertex is looked at here once for each k up to its core number, which its degree pays for.
  for (let k = 0, left = count; left > 0; k++) {
    let queued = 0;
    let kept = 0;
    for (let i = 0; i < left; i++) {
      const v = remaining[i];
      if (degrees[v] === k) queue[queued++] = v;
      else if (degrees[v] > k) remaining[kept++] = v;
    }
    left = kept;
    for (let next = 0; next < queued; next++) {
      if ((next & 0x3fff) === 0) task.checkCancelled();
      for (let i = starts[queue[next]], end = ends[queue[next]]; i < end; i++) {
        const u = neighbors[i];
        if (degrees[u] > k && --degrees[u] === k) queue[queued++] = u;
      }
    }
  }
  return { rows: count, columns: [plain(cores)] };
});

export const kCore = defineGraphOperator('kCore', (job, graph, { as }: { as: string }) =>
  withVertexBatch(graph, oneTask(job, 'k-core', peel, simpleAdjacencyOf(graph.structure)), [{ name: as, type: LONG }]),
);
