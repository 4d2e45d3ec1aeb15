/**
 * Counts the triangles at each vertex of the simple undirected graph, and returns the clustering coefficient from that.
 *
 *   clustering[v] = (arcs between neighbours of v) / (k * (k - 1)),  or 0 if v has k < 2 neighbours
 *
 * An edge is two arcs, unless the coefficient is `directed`. Only neighbours of higher degree are searched for a
 * third corner, which takes O(edges^1.5). Method: Chiba and Nishizeki, 1985.
 */
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Procedure, Planner } from '../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../engine/core/executor/task.ts';
import { addressesOf, type Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE, LONG } from '../../engine/data/columns/data-types.ts';
import { evenRanges, type Range } from '../../engine/data/columns/partitioning.ts';
import { numbersOf } from '../../engine/data/columns/read.ts';
import { allocateArray, allocateZeros } from '../../engine/data/columns/scratch.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import { adjacencyOf, simpleAdjacencyOf, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { defineGraphOperator, oneTask, withVertexBatch, type Structure } from '../../engine/graph/graph.ts';
import { countsToStarts } from '../../engine/graph/partitions/edge-partition.ts';
import { kernelsOf } from './kernels.ts';

/**
 * Vertices are ranked by descending degree, and each lists the neighbours ranked above it. No list is longer than
 * √(2 × edges), and the hubs, which are in most lists, get adjacent ranks and so share cache lines.
 */
interface Orientation {
  ranks: Slice<'i32'>;
  /** The ranks above rank r lie in `above`, from `bounds[2r]` up to `bounds[2r + 1]`. */
  bounds: Slice<'i32'>;
  above: Slice<'i32'>;
  /**
   * For each entry of `above`, the number of arcs (1 or 2). If absent, the hubs in `above` are packed into bit sets.
   */
  arcs: Slice<'u8'> | undefined;
}

interface Oriented {
  simple: Adjacency;
  orientation: Orientation;
}

/** The arrays that both kernels take, in their order. */
function kernelArrays(task: TaskContext, { simple, orientation: { ranks, bounds, above } }: Oriented): number[] {
  const scratch = task.allocate('i32', ranks.length + kernelsOf(task.heap).extraScratchWords());
  return addressesOf(simple.starts, simple.ends, simple.neighbors, ranks, bounds, above, scratch);
}

const rankByDegree = defineTask('triangles.rank', (task, simple: Adjacency): Slice<'i32'> => {
  const { starts, ends } = viewAdjacency(task.heap, simple);
  const count = (task.rows = starts.length);
  const [ranks, slice] = allocateArray(task, 'i32', count);
  const [degreeStarts] = allocateZeros(task, 'i32', count + 1);
  for (let v = 0; v < count; v++) degreeStarts[ends[v] - starts[v] + 1]++;
  countsToStarts(degreeStarts);
  for (let v = 0; v < count; v++) ranks[v] = count - 1 - degreeStarts[ends[v] - starts[v] + 1]++;
  return slice;
});

interface OrientInput extends Oriented {
  /** The out-lists and in-lists, if arcs are to be counted. */
  directions: Adjacency[];
}

function countArcs(task: TaskContext, { directions, orientation }: OrientInput, span: Range): void {
  const { heap } = task;
  const [ranks, bounds] = [heap.view(orientation.ranks), heap.view(orientation.bounds)];
  const [above, arcs] = [heap.view(orientation.above), heap.view(orientation.arcs!)];
  arcs.fill(0, bounds[2 * ranks[span.start]], bounds[2 * ranks[span.end - 1] + 1]);
  for (const { starts, ends, neighbors } of directions.map((direction) => viewAdjacency(heap, direction))) {
    const seenBy = allocateArray(task, 'i32', ranks.length)[0].fill(-1);
    for (let v = span.start; v < span.end; v++) {
      for (let i = starts[v]; i < ends[v]; i++) seenBy[ranks[neighbors[i]]] = v;
      for (let i = bounds[2 * ranks[v]]; i < bounds[2 * ranks[v] + 1]; i++) if (seenBy[above[i]] === v) arcs[i]++;
    }
  }
}

const listAbove = defineTask('triangles.orient', (task, input: OrientInput, span: Range): void => {
  const { arcs } = input.orientation;
  kernelsOf(task.heap).listAbove(span.start, span.end, !arcs, ...kernelArrays(task, input));
  if (arcs) countArcs(task, input, span);
  task.rows = span.end - span.start;
});

async function orient(
  procedure: Procedure,
  { simple, directions }: { simple: Block<Adjacency>; directions: Block<Adjacency>[] },
  spans: Range[],
): Promise<Orientation> {
  const { neighbors } = await procedure.summarize(simple);
  const name = 'Triangles: rank by degree';
  const [ranks] = await procedure.stage({ name, task: rankByDegree, shared: simple, partitions: 1 });
  const orientation = {
    ranks,
    bounds: procedure.allocate('i32', 2 * ranks.length),
    above: procedure.allocate('i32', neighbors.length),
    arcs: directions.length > 0 ? procedure.allocate('u8', neighbors.length) : undefined,
  };
  const shared = { simple, directions, orientation };
  await procedure.stage({ name: 'Triangles: orient the edges', task: listAbove, shared, partitions: spans });
  return orientation;
}

/** Counts the triangles found from one corner. After every vertex has been the corner, each rank has its full count. */
type CornerCounter = (corner: number) => void;

/** Adds 1 to the count of each corner of a triangle. */
function triangleCounter(task: TaskContext, oriented: Oriented, triangleCounts: Slice<'i32'>): CornerCounter {
  const kernels = kernelsOf(task.heap);
  const arrays = [
    ...kernelArrays(task, oriented),
    ...addressesOf(task.zeros('i32', triangleCounts.length), triangleCounts),
  ];
  return (corner) => kernels.countTrianglesAt(corner, ...arrays);
}

/** Adds to each corner's count the number of arcs on the opposite side of the triangle. */
function arcCounter(task: TaskContext, { orientation }: Oriented, slice: Slice<'i32'>): CornerCounter {
  const { heap } = task;
  const [ranks, bounds] = [heap.view(orientation.ranks), heap.view(orientation.bounds)];
  const [above, arcs, triangleCounts] = [heap.view(orientation.above), heap.view(orientation.arcs!), heap.view(slice)];
  const [arcsTo] = allocateZeros(task, 'u8', triangleCounts.length);
  return (corner) => {
    const lowest = ranks[corner];
    const [start, end] = [bounds[2 * lowest], bounds[2 * lowest + 1]];
    for (let i = start; i < end; i++) arcsTo[above[i]] = arcs[i];
    for (let i = start; i < end; i++) {
      const middle = above[i];
      for (let j = bounds[2 * middle], last = bounds[2 * middle + 1]; j < last; j++) {
        const top = above[j];
        if (arcsTo[top] === 0) continue;
        triangleCounts[lowest] += arcs[j];
        triangleCounts[middle] += arcsTo[top];
        triangleCounts[top] += arcs[i];
      }
    }
    for (let i = start; i < end; i++) arcsTo[above[i]] = 0;
  };
}

/** The work for each vertex is skewed, so this stage uses more tasks than there are vertex ranges. */
const TASKS_PER_RANGE = 2;

const countFromCorners = defineTask(
  'triangles.count',
  (task, { totals, ...oriented }: Oriented & { totals: Slice<'i32'> }, span: Range): void => {
    const { starts, ends } = viewAdjacency(task.heap, oriented.simple);
    const ranks = task.heap.view(oriented.orientation.ranks);
    const [triangleCounts, slice] = allocateZeros(task, 'i32', starts.length);
    const countAt = (oriented.orientation.arcs ? arcCounter : triangleCounter)(task, oriented, slice);
    for (let v = span.start; v < span.end; v++) {
      if (ends[v] - starts[v] < 2) continue;
      task.checkCancelled();
      countAt(v);
    }
    const sums = task.heap.view(totals);
    for (let v = 0; v < triangleCounts.length; v++)
      if (triangleCounts[ranks[v]] > 0) Atomics.add(sums, v, triangleCounts[ranks[v]]);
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
