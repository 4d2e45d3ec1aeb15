/**
 * Counts the triangles at each vertex of the simple undirected graph, and gives the clustering coefficient from that.
 *
 *   clustering[v] = (arcs between neighbours of v) / (k * (k - 1)),  or 0 if v has k < 2 neighbours
 *
 * An edge is two arcs, unless the coefficient is `directed`. Only neighbours of higher degree are searched for a
 * third corner, which takes O(edges^1.5). Method: Chiba and Nishizeki, 1985.
 */
import { plain } from '../../../engine/data/columns/build.ts';
import { DOUBLE, LONG } from '../../../engine/data/columns/data-types.ts';
import { evenRanges, type Range } from '../../../engine/data/columns/partitioning.ts';
import { allocateArray, allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { withVertexBatch, type Structure } from '../../../engine/graph/graph.ts';
import { defineGraphOperator, oneTask } from '../../../engine/graph/operator.ts';
import { adjacencyOf, simpleAdjacencyOf, viewAdjacency } from '../../../engine/graph/partitions/adjacency.ts';
import type { Adjacency } from '../../../engine/graph/partitions/adjacency.ts';
import { numbersOf } from '../../../engine/data/ids/survey.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { arcCloser, triangleCloser } from './corners.ts';
import { orient, type Oriented } from './orientation.ts';

/** Work is uneven among vertices, so they are cut finer than for other stages. */
const TASKS_PER_RANGE = 2;

const countFromCorners = defineTask(
  'triangles.count',
  (task, { totals, ...oriented }: Oriented & { totals: Slice<'i32'> }, span: Range): void => {
    const { starts, ends } = viewAdjacency(task.heap, oriented.simple);
    const ranks = task.heap.view(oriented.orientation.ranks);
    const [gains, slice] = allocateZeros(task, 'i32', starts.length);
    const close = (oriented.orientation.arcs ? arcCloser : triangleCloser)(task, oriented, slice);
    for (let v = span.start; v < span.end; v++) {
      if (ends[v] - starts[v] < 2) continue;
      task.checkCancelled();
      close(v);
    }
    const sums = task.heap.view(totals);
    for (let v = 0; v < gains.length; v++) if (gains[ranks[v]] > 0) Atomics.add(sums, v, gains[ranks[v]]);
    task.rows = span.end - span.start;
  },
);

async function countAtVertices(
  procedure: Procedure,
  { simple, directions, tasks }: { simple: Block<Adjacency>; directions: Block<Adjacency>[]; tasks: number },
): Promise<Batch> {
  const vertexCount = (await procedure.summarize(simple)).starts.length;
  const partitions = evenRanges(vertexCount, Math.min(tasks, vertexCount));
  const orientation = await orient(procedure, { simple, directions }, partitions);
  const shared = { simple, orientation, totals: await procedure.zeros('i32', vertexCount) };
  // Tasks add to shared totals, so one that ran twice would count its triangles twice.
  await procedure.stage({ name: 'Triangles: count', task: countFromCorners, shared, partitions, repeatable: false });
  return { rows: vertexCount, columns: [plain(shared.totals)] };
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
