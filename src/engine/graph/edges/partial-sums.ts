/**
 * Sums along the arcs of a graph that has many, or whose values outgrow the cache. A stage of `pieces` sums by target within the
 * partitions, reading only their mirrors. The next, over the vertex ranges, merges those sums.
 */
import type { Lazy } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { graphKernels } from '../kernels.ts';
import { firstPassing } from '../partitions/spans.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import { bundleArcs, LANES, type BundledArcs } from './partition-bundles.ts';
import type { WeightedPartition } from './weights.ts';

/** Enough for 16 executors. More would mean filling the same mirrors again. */
const WANTED_PIECES = 16;
const MIN_PIECE_ARCS = 2 ** 15;

/** One task's work: the share numbered `index` of a partition's `count` equal shares. */
interface Piece {
  part: number;
  index: number;
  count: number;
}

export interface PartialSums {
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

export async function preparePartialSums(
  procedure: Procedure,
  ranges: VertexRanges,
  partitions: readonly Lazy<WeightedPartition>[],
): Promise<PartialSums> {
  const parts = await procedure.stage({ name: 'Bundle the edges', task: bundleArcs, shared: ranges, partitions });
  return { ranges, parts, pieces: cutPieces(parts) };
}

/** The first bundle after a fraction of the work. Starting a bundle costs about as much as a step. */
function bundleAt(starts: Int32Array, fraction: number): number {
  const bundles = starts.length - 1;
  const work = fraction * (starts[bundles] + bundles);
  return firstPassing(bundles, (bundle) => starts[bundle] + bundle >= work);
}

export function sumPiece(task: TaskContext, { ranges, parts, pieces }: PartialSums, values: Slice<'f64'>): void {
  const { heap } = task;
  const { part, index, count } = pieces[task.partition];
  const { mirrors, segmentPlaces, runs, starts, arcsBefore, slots, weights, sums } = parts[part];
  const kernels = graphKernels(heap);
  const [steps, cuts, arcs] = [heap.view(starts), heap.view(runs.cuts), heap.view(arcsBefore)];
  const [first, last] = [bundleAt(steps, index / count), bundleAt(steps, (index + 1) / count)];
  const filled = task.allocate('f64', segmentPlaces);
  for (let cut = 0, place = 0; place < mirrors.length; cut += ranges.count, place += segmentPlaces) {
    const [from, to] = [Math.max(first, cuts[cut] / LANES), Math.min(last, cuts[cut + ranges.count] / LANES)];
    if (from >= to) continue;
    const segment = subslice(mirrors, place, Math.min(mirrors.length, place + segmentPlaces));
    kernels.fillMirrors(segment.length, ...addressesOf(segment, values, filled));
    kernels.sumBundles(from, to, slots.$slice === 'i32', ...addressesOf(starts, slots, weights, filled, sums));
  }
  task.rows = arcs[last] - arcs[first];
}

/**
 * Sets the `totals` of the task's range to the sums of the runs, or to the sources' out-weights. Floating-point sums
 * depend on order, so they merge in partition order.
 */
export function mergePartialSums(
  task: TaskContext,
  { ranges, parts }: PartialSums,
  side: 'sources' | 'runs',
  totals: Slice<'f64'>,
  zero = 0,
): void {
  const { heap, partition: range } = task;
  const kernels = graphKernels(heap);
  kernels.fillDoubles(totals.offset, ...boundsOf(ranges, range), zero);
  for (const part of parts) {
    const cuts = heap.view(part[side].cuts);
    for (let cut = range; cut + 1 < cuts.length; cut += ranges.count) {
      kernels.addToMasters(cuts[cut], cuts[cut + 1], part[side].vertices.offset, part.sums.offset, totals.offset);
    }
  }
}
