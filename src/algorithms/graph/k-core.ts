/**
 * Gives each vertex the largest k for which it lies in a subgraph where every vertex has k neighbours or more.
 *
 * Direction, loops and parallel edges are ignored. Vertices are peeled off in order of their remaining degree, in one
 * task that takes O(vertices + edges). Method: Matula and Beck, 1983.
 */
import { defineTask } from '../../engine/core/executor/task.ts';
import { addressesOf } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { LONG } from '../../engine/data/columns/data-types.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import { simpleAdjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { withVertexBatch, defineGraphOperator, oneTask } from '../../engine/graph/graph.ts';
import { kernelsOf } from './kernels.ts';

const VERTICES_BETWEEN_CHECKS = 1024;

const peel = defineTask('kCore.peel', (task, adjacency: Adjacency): Batch => {
  const { starts, ends } = viewAdjacency(task.heap, adjacency);
  const count = (task.rows = starts.length);
  // A degree never falls below the current k, so it ends as the vertex's core number.
  const [degrees, cores] = allocateArray(task, 'i32', count);
  const [remaining] = allocateArray(task, 'i32', count);
  // The kernel writes one place past the queue's end.
  const [queue, queueSlice] = allocateArray(task, 'i32', count + 1);
  const arrays = addressesOf(queueSlice, cores, adjacency.starts, adjacency.ends, adjacency.neighbors);
  const kernels = kernelsOf(task.heap);
  for (let v = 0; v < count; v++) {
    degrees[v] = ends[v] - starts[v];
    remaining[v] = v;
  }

  // A vertex is scanned once for each k up to its core number, which is at most its degree, so the total is O(edges).
  for (let k = 0, left = count; left > 0; k++) {
    let queued = 0;
    let kept = 0;
    for (let i = 0; i < left; i++) {
      const v = remaining[i];
      if (degrees[v] === k) queue[queued++] = v;
      else if (degrees[v] > k) remaining[kept++] = v;
    }
    left = kept;
    for (let from = 0; from < queued;) {
      task.checkCancelled();
      const to = Math.min(queued, from + VERTICES_BETWEEN_CHECKS);
      queued = kernels.peel(k, from, to, queued, ...arrays);
      from = to;
    }
  }
  return { rows: count, columns: [plain(cores)] };
});

export const kCore = defineGraphOperator('kCore', (job, graph, { as }: { as: string }) =>
  withVertexBatch(graph, oneTask(job, 'k-core', peel, simpleAdjacencyOf(graph.structure)), [{ name: as, type: LONG }]),
);
