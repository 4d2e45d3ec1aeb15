/**
 * The step that PageRank and HITS repeat: each vertex adds up a value from every arc that points at it. A stage over the
 * spans of vertices calls `receiveSums`. In a large graph a stage of `sendTasks`, which calls `sendValues`, comes first.
 */
import type { Procedure } from '../../core/driver/job.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { VertexRanges } from '../partitions/vertex-ranges.ts';
import type { Arcs } from './arcs.ts';
import { mergePartialSums, preparePartialSums, sumPiece, type PartialSums } from './partial-sums.ts';
import { bundleBySpan, sumSpan, weighSpan, type SpanBundles } from './span-bundles.ts';

/** The values of up to this many vertices stay in the cache as they are. */
const MAX_CACHED_VERTICES = 2 ** 18;
/** A mirror that is read less often than this, on average, saves less than it costs to fill. */
const MIN_ARCS_PER_MIRROR = 2;

export interface EdgeSums {
  /** Span s has the vertices `bounds[s]` up to `bounds[s + 1]`. */
  bounds: number[];
  sendTasks: number;
  layout: SpanBundles | PartialSums;
}

/** Runs the stages that prepare for summing along `arcs`, whose first column, if any, is their weight. */
export async function prepareSums(procedure: Procedure, ranges: VertexRanges, arcs: Arcs, force = 0): Promise<EdgeSums> {
  const parts = await procedure.hold(
    arcs.partitions.map((partition, p) => ({ partition, weights: arcs.columns.at(0)?.parts[p] })),
  );
  const arcCount = sumOf(parts.map(({ partition }) => partition.edges));
  const mirrors = sumOf(parts.map(({ partition }) => partition.sources.vertices.length));
  if (force ? force === 1 : ranges.vertexCount > 2 ** 16 && arcCount >= (ranges.vertexCount > MAX_CACHED_VERTICES ? MIN_ARCS_PER_MIRROR : 6) * mirrors) {
    const layout = await preparePartialSums(procedure, ranges, parts);
    const bounds = Array.from({ length: ranges.count + 1 }, (_, r) => Math.min(ranges.vertexCount, r * ranges.size));
    return { bounds, sendTasks: layout.pieces.length, layout };
  }
  const layout = await bundleBySpan(procedure, ranges.vertexCount, parts);
  return { bounds: layout.bounds, sendTasks: 0, layout };
}

/** Room for a value for each vertex to send, and then the 0 that empty slots add. */
export function allocateValues(procedure: Procedure, { vertexCount }: VertexRanges): Slice<'f64'> {
  const [array, values] = allocateArray(procedure, 'f64', vertexCount + 1);
  array[vertexCount] = 0;
  return values;
}

/** `values` come from `allocateValues`. */
export function sendValues(task: TaskContext, { layout }: EdgeSums, values: Slice<'f64'>): void {
  sumPiece(task, layout as PartialSums, values);
}

/** Sets `totals` to what arrives at each vertex of the task's span. If there was no stage to send, it reads `values`. */
export function receiveSums(task: TaskContext, { layout }: EdgeSums, values: Slice<'f64'>, totals: Slice<'f64'>): void {
  if ('pieces' in layout) mergePartialSums(task, layout, 'runs', totals);
  else sumSpan(task, layout, values, totals);
}

/** Sets `totals` to the weight, or else the number, of the arcs that leave them. It must precede `sendValues`. */
export function findOutWeights(task: TaskContext, { layout }: EdgeSums, totals: Slice<'f64'>): void {
  if ('pieces' in layout) mergePartialSums(task, layout, 'sources', totals);
  else weighSpan(task, layout, totals);
}
