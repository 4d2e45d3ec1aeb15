/**
 * Scores each vertex by the shortest paths, in hops, that pass through it.
 *
 *   betweenness[v] = sum over pairs s, t other than v of (shortest s-t paths through v) / (shortest s-t paths)
 *
 * A pair counts once in an undirected graph, and parallel edges make distinct paths. Each source costs
 * O(vertices + edges), and the sources are shared among the tasks. A sample of them, scaled up, gives an unbiased
 * estimate. Method: Brandes, 2001; Brandes and Pich, 2007.
 */
import { KindlingError } from '../../engine/core/common/errors.ts';
import { fillShuffled, seededRandom } from '../../engine/core/common/random.ts';
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineTask } from '../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../engine/core/memory/slice.ts';
import { plain } from '../../engine/data/columns/build.ts';
import { DOUBLE } from '../../engine/data/columns/data-types.ts';
import { evenRanges } from '../../engine/data/columns/partitioning.ts';
import { allocateArray, allocateZeros } from '../../engine/data/columns/scratch.ts';
import type { Batch } from '../../engine/data/columns/types.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import { adjacencyOf, viewAdjacency, type Adjacency, type AdjacencyView } from '../../engine/graph/edges/adjacency.ts';
import { withVertexBatch, defineGraphOperator } from '../../engine/graph/graph.ts';
import { findVertices } from '../../engine/graph/operators/find-vertices.ts';
import { boundsOf, type VertexRanges } from '../../engine/graph/partitions/vertex-ranges.ts';

const TASKS_PER_WAVE = 16;
const ARCS_PER_TASK = 30_000_000;

/** Path counts in a large grid overflow a double, so a whole level is scaled down once its total exceeds this. */
const MAX_PATH_COUNT = 2 ** 900;
const PATH_SCALE = 2 ** -64;

interface Scratch {
  /** -1 between searches. */
  depths: Int32Array;
  order: Int32Array;
  paths: Float64Array;
  /** (1 + dependency) / paths: what a vertex passes back to a predecessor for each of that predecessor's paths. */
  credits: Float64Array;
  isScaled: Uint8Array;
}

/** Counts the shortest paths from `source`, and returns how many vertices it put in `order`. */
function countPaths({ starts, ends, neighbors }: AdjacencyView, scratch: Scratch, source: number): number {
  const { depths, order, paths, isScaled } = scratch;
  let reached = 1;
  order[0] = source;
  depths[source] = 0;
  paths[source] = 1;
  for (let next = 0, depth = 1; next < reached; depth++) {
    let total = 0;
    for (const levelEnd = reached; next < levelEnd; next++) {
      const v = order[next];
      const count = paths[v];
      for (let i = starts[v], end = ends[v]; i < end; i++) {
        const w = neighbors[i];
        if (depths[w] < 0) {
          depths[w] = depth;
          paths[w] = 0;
          order[reached++] = w;
        }
        if (depths[w] === depth) paths[w] += count;
      }
      total += count * (ends[v] - starts[v]);
    }
    isScaled[depth] = total > MAX_PATH_COUNT ? 1 : 0;
    if (isScaled[depth]) for (let i = next; i < reached; i++) paths[order[i]] *= PATH_SCALE;
  }
  return reached;
}

function addDependencies(lists: AdjacencyView, scratch: Scratch, reached: number, scores: Float64Array): void {
  const { starts, ends, neighbors } = lists;
  const { depths, order, paths, credits, isScaled } = scratch;
  for (let place = reached - 1; place > 0; place--) {
    const v = order[place];
    const below = depths[v] + 1;
    let credit = 0;
    for (let i = starts[v], end = ends[v]; i < end; i++)
      if (depths[neighbors[i]] === below) credit += credits[neighbors[i]];
    const dependency = paths[v] * (isScaled[below] ? credit * PATH_SCALE : credit);
    scores[v] += dependency;
    credits[v] = (1 + dependency) / paths[v];
  }
  for (let place = 0; place < reached; place++) depths[order[place]] = -1;
}

const scoreSources = defineTask('betweenness.search', (task, adjacency: Adjacency, sources: Slice<'i32'>) => {
  const lists = viewAdjacency(task.heap, adjacency);
  const count = lists.starts.length;
  const [scores, slice] = allocateZeros(task, 'f64', count);
  const scratch = {
    depths: allocateArray(task, 'i32', count)[0].fill(-1),
    order: allocateArray(task, 'i32', count)[0],
    paths: allocateArray(task, 'f64', count)[0],
    credits: allocateArray(task, 'f64', count)[0],
    isScaled: allocateArray(task, 'u8', count + 1)[0],
  };
  for (const source of task.heap.view(sources)) {
    task.checkCancelled();
    const reached = countPaths(lists, scratch, source);
    task.checkCancelled();
    addDependencies(lists, scratch, reached, scores);
  }
  task.rows = sources.length;
  return slice;
});

interface AddInput {
  ranges: VertexRanges;
  /** Absent for the first wave. */
  before: Slice<'f64'> | undefined;
  after: Slice<'f64'>;
  partials: Slice<'f64'>[];
  scale: number;
}

const addScores = defineTask('betweenness.add', (task, { ranges, before, after, partials, scale }: AddInput): void => {
  const [start, end] = boundsOf(ranges, task.partition);
  const totals = task.heap.view(after).fill(0, start, end);
  if (before) totals.set(task.heap.view(before).subarray(start, end), start);
  for (const partial of partials.map((slice) => task.heap.view(slice))) {
    for (let v = start; v < end; v++) totals[v] += scale * partial[v];
  }
  if (totals.subarray(start, end).every(Number.isFinite)) return;
  throw new KindlingError(
    'This graph has too many equally short paths for betweenness to count, as a grid of millions of vertices has. ' +
      'Run it on a part, such as an ego network.',
  );
});

/** The sources that were named, or a sample of this size. */
type Sources = number[] | { count: number; seed: number };

const listSources = defineTask('betweenness.sources', (task, input: { sources: Sources; vertexCount: number }) => {
  const { sources, vertexCount } = input;
  const [all, slice] = allocateArray(task, 'i32', vertexCount);
  if (Array.isArray(sources)) all.set(sources);
  else fillShuffled(all, seededRandom(sources.seed));
  return subslice(slice, 0, Array.isArray(sources) ? sources.length : sources.count);
});

async function scoreVertices(
  procedure: Procedure,
  input: { adjacency: Block<Adjacency>; ranges: VertexRanges; sources: Sources; share: number },
): Promise<Batch> {
  const { adjacency, ranges, share } = input;
  const { vertexCount } = ranges;
  const shared = { sources: input.sources, vertexCount };
  const [sources] = await procedure.stage({ name: 'Betweenness: sources', task: listSources, shared, partitions: 1 });
  const { neighbors } = await procedure.summarize(adjacency);
  const waveSize = TASKS_PER_WAVE * Math.ceil(ARCS_PER_TASK / (neighbors.length + vertexCount));
  const scale = (share * vertexCount) / sources.length;
  let totals: Slice<'f64'> | undefined;
  for (let done = 0, wave = 1; done < sources.length; wave++) {
    const size = Math.min(waveSize, sources.length - done);
    const spans = evenRanges(size, Math.min(size, TASKS_PER_WAVE));
    const partials = await procedure.stage({
      name: 'Betweenness: search',
      task: scoreSources,
      shared: adjacency,
      partitions: spans.map(({ start, end }) => subslice(sources, done + start, done + end)),
    });
    const addition = { ranges, before: totals, after: procedure.allocate('f64', vertexCount), partials, scale };
    await procedure.stage({ name: 'Betweenness: add', task: addScores, shared: addition, partitions: ranges.count });
    procedure.free([totals, partials]);
    totals = addition.after;
    done += size;
    procedure.reportIteration(wave, { sourcesLeft: sources.length - done });
  }
  return { rows: vertexCount, columns: [plain(totals ?? procedure.allocate('f64', 0))] };
}

export const betweenness = defineGraphOperator(
  'betweenness',
  async (job, graph, options: { sources?: number | Id[]; seed: number; as: string }) => {
    const { structure } = graph;
    const { ranges } = structure.vertices;
    const { sources: asked = Infinity, seed } = options;
    let sources: Sources = { count: ranges.vertexCount, seed: 0 };
    if (Array.isArray(asked)) sources = [...new Set(await findVertices(job, graph, asked, 'The source'))];
    else if (asked < ranges.vertexCount) sources = { count: asked, seed };
    const input = { adjacency: adjacencyOf(structure, 'out'), ranges, sources, share: structure.directed ? 1 : 0.5 };
    return withVertexBatch(graph, job.procedure('Betweenness', scoreVertices, input), [
      { name: options.as, type: DOUBLE },
    ]);
  },
);
