/**
 * Counts the triangles at each vertex of the simple undirected graph, and gives the clustering coefficient from that.
 *
 *   clustering[v] = (arcs between neighbours of v) / (k * (k - 1)),  or 0 if v has k < 2 neighbours
 *
 * An edge is two arcs, unless the coefficient is `directed`. Each edge is kept only at its end of lower degree, which
 * bounds every list by √(2 × edges) and finds each triangle once, in O(edges^1.5). Method: Chiba and Nishizeki, 1985.
 */
import { plain } from '../../../engine/columns/build.ts';
import { DOUBLE, LONG } from '../../../engine/columns/data-types.ts';
import { evenRanges } from '../../../engine/columns/partitioning.ts';
import { allocateArray, allocateZeros } from '../../../engine/columns/scratch.ts';
import type { Batch } from '../../../engine/columns/types.ts';
import type { Block } from '../../../engine/driver/dataset.ts';
import type { Planner, Procedure } from '../../../engine/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/executor/task.ts';
import { withVertexBatch, type Structure } from '../../../engine/graph/graph.ts';
import { defineGraphOperator, oneTask } from '../../../engine/graph/operator.ts';
import { adjacencyOf, simpleAdjacencyOf, viewAdjacency } from '../../../engine/graph/storage/adjacency.ts';
import type { Adjacency } from '../../../engine/graph/storage/adjacency.ts';
import { numbersOf } from '../../../engine/ids/survey.ts';
import type { Slice } from '../../../engine/memory/slice.ts';
import { arcCloser, triangleCloser } from './corners.ts';

/** Work is uneven among vertices, so they are cut finer than for other stages. */
const TASKS_PER_RANGE = 2;

interface Span {
  start: number;
  end: number;
}

interface Counting {
  simple: Adjacency;
  /** Each vertex's neighbours of higher degree. Weights, if there are any, say for how many arcs an entry stands. */
  upward: Adjacency;
  /** The out-lists and in-lists, if arcs are to be counted. */
  directions: Adjacency[];
  totals: Slice<'i32'>;
}

function countArcs(task: TaskContext, { upward, directions }: Counting, span: Span): void {
  const { starts, ends, neighbors, weights } = viewAdjacency(task.heap, upward);
  weights!.fill(0, starts[span.start], ends[span.end - 1]);
  for (const lists of directions.map((direction) => viewAdjacency(task.heap, direction))) {
    const seenBy = allocateArray(task, 'i32', starts.length)[0].fill(-1);
    for (let v = span.start; v < span.end; v++) {
      for (let i = lists.starts[v]; i < lists.ends[v]; i++) seenBy[lists.neighbors[i]] = v;
      for (let i = starts[v]; i < ends[v]; i++) if (seenBy[neighbors[i]] === v) weights![i]++;
    }
  }
}

const orientEdges = defineTask('triangles.orient', (task, counting: Counting, span: Span): void => {
  const { starts, ends, neighbors } = viewAdjacency(task.heap, counting.simple);
  const upward = viewAdjacency(task.heap, counting.upward);
  let place = starts[span.start];
  for (let v = span.start; v < span.end; v++) {
    const degree = ends[v] - starts[v];
    upward.starts[v] = place;
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      if ((ends[u] - starts[u] - degree || u - v) > 0) upward.neighbors[place++] = u;
    }
    upward.ends[v] = place;
  }
  if (upward.weights) countArcs(task, counting, span);
  task.rows = span.end - span.start;
});

const countFromCorners = defineTask('triangles.count', (task, { upward, totals }: Counting, span: Span): void => {
  const { starts, ends } = viewAdjacency(task.heap, upward);
  const [gains, slice] = allocateZeros(task, 'i32', starts.length);
  const close = (upward.weights ? arcCloser : triangleCloser)(task, upward, slice);
  for (let u = span.start; u < span.end; u++) {
    if (ends[u] - starts[u] < 2) continue;
    task.checkCancelled();
    close(u);
  }
  const sums = task.heap.view(totals);
  for (let v = 0; v < gains.length; v++) if (gains[v] > 0) Atomics.add(sums, v, gains[v]);
  task.rows = span.end - span.start;
});

async function countAtVertices(
  procedure: Procedure,
  { simple, directions, tasks }: { simple: Block<Adjacency>; directions: Block<Adjacency>[]; tasks: number },
): Promise<Batch> {
  const { starts, neighbors } = await procedure.summarize(simple);
  const upward = {
    starts: procedure.allocate('i32', starts.length),
    ends: procedure.allocate('i32', starts.length),
    neighbors: procedure.allocate('i32', neighbors.length),
    weights: directions.length > 0 ? procedure.allocate('f64', neighbors.length) : undefined,
  };
  const shared = { simple, directions, upward, totals: await procedure.zeros('i32', starts.length) };
  const partitions = evenRanges(starts.length, Math.min(tasks, starts.length));
  await procedure.stage({ name: 'Triangles: orient the edges', task: orientEdges, shared, partitions });
  await procedure.stage({ name: 'Triangles: count', task: countFromCorners, shared, partitions, repeatable: false });
  return { rows: starts.length, columns: [plain(shared.totals)] };
}

/** For each vertex, its triangles; or with `byArcs`, the arcs between its neighbours. */
function countTriangles(planner: Planner, structure: Structure, byArcs: boolean): Block<Batch> {
  return planner.procedure('Triangles', countAtVertices, {
    simple: simpleAdjacencyOf(structure),
    directions: byArcs ? [adjacencyOf(structure, 'out'), adjacencyOf(structure, 'in')] : [],
    tasks: structure.vertices.ranges.count * TASKS_PER_RANGE,
  });
}

export const triangleCount = defineGraphOperator('triangleCount', (job, graph, { as }: { as: string }) =>
  withVertexBatch(graph, countTriangles(job, graph.structure, false), [{ name: as, type: LONG }]),
);

const divideByPairs = defineTask(
  'triangles.clustering',
  (task, { counts, simple, arcsEach }: { counts: Batch; simple: Adjacency; arcsEach: number }): Batch => {
    const { starts, ends } = viewAdjacency(task.heap, simple);
    const totals = numbersOf(task.heap, counts.columns[0]);
    const [coefficients, slice] = allocateArray(task, 'f64', counts.rows);
    for (let v = 0; v < counts.rows; v++) {
      const k = ends[v] - starts[v];
      coefficients[v] = k < 2 ? 0 : (arcsEach * totals[v]) / (k * (k - 1));
    }
    task.rows = counts.rows;
    return { rows: counts.rows, columns: [plain(slice)] };
  },
);

export const clusteringCoefficient = defineGraphOperator(
  'clusteringCoefficient',
  (job, graph, { directed, as }: { directed: boolean; as: string }) => {
    const { structure } = graph;
    const byArcs = directed && structure.directed;
    const counts = countTriangles(job, structure, byArcs);
    const shared = { counts, simple: simpleAdjacencyOf(structure), arcsEach: byArcs ? 1 : 2 };
    return withVertexBatch(graph, oneTask(job, 'Clustering', divideByPairs, shared), [{ name: as, type: DOUBLE }]);
  },
);
