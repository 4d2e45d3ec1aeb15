/**
 * The step that PageRank and HITS repeat: each vertex adds up a value from every arc that points at it. A stage of
 * `pieces` calls `sumPiece`, and the next, over the vertex ranges, calls `mergeSums`.
 */
import type { Procedure } from '../../core/driver/job.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import { addressesOf, type Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import { graphKernels } from '../kernels.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import type { Arcs } from './arcs.ts';
import { bundleArcs, type BundledArcs } from './bundles.ts';

/** Enough to keep 16 executors evenly busy, whatever the partitions' number and sizes. */
const WANTED_PIECES = 32;
const MIN_PIECE_ARCS = 2 ** 15;

/** One task's work: the share numbered `index` of a partition's `count` equal shares. */
interface Piece {
  part: number;
  index: number;
  count: number;
}

export interface EdgeSums {
  ranges: VertexRanges;
  parts: BundledArcs[];
  pieces: Piece[];
}

function cutPieces(parts: readonly BundledArcs[]): Piece[] {
  const pieceArcs = Math.max(MIN_PIECE_ARCS, sumOf(parts.map(({ arcs }) => arcs)) / WANTED_PIECES);
  return parts.flatMap(({ arcs }, part) => {
    const count = Math.max(1, Math.round(arcs / pieceArcs));
    return Array.from({ length: count }, (_, index) => ({ part, index, count }));
  });
}

/** Runs the stage that prepares for summing along `arcs`, whose first column, if any, is their weight. */
export async function prepareSums(procedure: Procedure, ranges: VertexRanges, arcs: Arcs): Promise<EdgeSums> {
  const parts = await procedure.stage({
    name: 'Bundle the edges',
    task: bundleArcs,
    shared: ranges,
    partitions: arcs.partitions.map((partition, p) => ({ partition, weights: arcs.columns.at(0)?.parts[p] })),
  });
  return { ranges, parts, pieces: cutPieces(parts) };
}

/** Room for a value for each vertex to send, and then the 0 that empty slots add. */
export function allocateValues(procedure: Procedure, { vertexCount }: VertexRanges): Slice<'f64'> {
  const [array, values] = allocateArray(procedure, 'f64', vertexCount + 1);
  array[vertexCount] = 0;
  return values;
}

function fillMirrors(
  task: TaskContext,
  { sources: { vertices }, mirrorPlaces }: BundledArcs,
  values: Slice<'f64'>,
): Slice<'f64'> {
  const [array, mirrors] = allocateArray(task, 'f64', vertices.length + 1);
  graphKernels(task.heap).fillMirrors(vertices.length, ...addressesOf(vertices, mirrorPlaces, values, mirrors));
  array[vertices.length] = 0;
  return mirrors;
}

/** The first bundle after a fraction of the work. Starting a bundle costs about as much as a step. */
function bundleAt(starts: Int32Array, fraction: number): number {
  let [low, high] = [0, starts.length - 1];
  const work = fraction * (starts[high] + high);
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (starts[middle] + middle < work) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `values` come from `allocateValues`. */
export function sumPiece(task: TaskContext, { parts, pieces }: EdgeSums, values: Slice<'f64'>): void {
  const { part, index, count } = pieces[task.partition];
  const { starts, arcsBefore, slots, mirrorPlaces, sums, weights } = parts[part];
  const kernels = graphKernels(task.heap);
  const steps = task.heap.view(starts);
  const [first, last] = [bundleAt(steps, index / count), bundleAt(steps, (index + 1) / count)];
  const arrays = addressesOf(starts, slots, mirrorPlaces ? fillMirrors(task, parts[part], values) : values, sums);
  if (weights) kernels.sumWeightedBundles(first, last, ...arrays, weights.offset);
  else kernels.sumBundles(first, last, ...arrays);
  const arcs = task.heap.view(arcsBefore);
  task.rows = arcs[last] - arcs[first];
}

/** Floating-point sums depend on order, so they merge in partition order. */
function merge(task: TaskContext, { ranges, parts }: EdgeSums, side: 'sources' | 'runs', totals: Slice<'f64'>): void {
  const { heap, partition: range } = task;
  const kernels = graphKernels(heap);
  kernels.clearDoubles(totals.offset, ...boundsOf(ranges, range));
  for (const part of parts) {
    const cuts = heap.view(part[side].cuts);
    kernels.addToMasters(cuts[range], cuts[range + 1], part[side].vertices.offset, part.sums.offset, totals.offset);
  }
}

/** Sets `totals` to what has arrived at each vertex of the task's range. */
export function mergeSums(task: TaskContext, sums: EdgeSums, totals: Slice<'f64'>): void {
  merge(task, sums, 'runs', totals);
}

/** Sets `totals` to the weight, or else the number, of the arcs that leave them. It must precede `sumPiece`. */
export function mergeOutWeights(task: TaskContext, sums: EdgeSums, totals: Slice<'f64'>): void {
  merge(task, sums, 'sources', totals);
}
