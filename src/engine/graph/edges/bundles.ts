/**
 * A copy of a partition's arcs for summing along them many times. It costs about two rounds to make.
 *
 * Most groups of arcs are short, so a loop over one group after another is mostly mispredicted branches. Here groups are
 * cut into runs of at most 64 arcs, which are sorted by length and summed in bundles of four: each step of a bundle has
 * a slot for each run. In a large graph the slots name mirrors, and the busiest are put together, so that they stay in
 * the cache. Both sorts keep within the vertex ranges. Method: SELL-C-σ, of Kreutzer and others, 2014.
 */
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { ColumnAt } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import type { EdgePartition, Mirrors } from '../partitions/edge-partition.ts';
import type { VertexRanges } from '../partitions/vertex-ranges.ts';
import { viewWeights } from './weights.ts';

/** As in assembly/bundles.ts. */
const LANES = 4;
const MAX_RUN = 64;

/** The values of up to this many vertices stay in the cache as they are. */
const MAX_CACHED_VERTICES = 2 ** 18;
/** A mirror that is read less often than this, on average, saves less than it costs to fill. */
const MIN_ARCS_PER_MIRROR = 2;

export interface BundledArcs {
  arcs: number;
  sources: Mirrors;
  /** Each run's target, which may have several. Those in the vertex range r are `cuts[r]` up to `cuts[r + 1]`. */
  runs: Record<'vertices' | 'cuts', Slice<'i32'>>;
  /** For each run's sum. At first it holds the weight of each source's arcs instead, or else their number. */
  sums: Slice<'f64'>;
  /** Bundle b has the steps `starts[b]` up to `starts[b + 1]`. */
  starts: Slice<'i32'>;
  /** The same for their arcs, by which a task counts its rows. */
  arcsBefore: Slice<'i32'>;
  /** Each source's place among the mirrors. If it is absent, the slots name the vertices themselves. */
  mirrorPlaces: Slice<'i32'> | undefined;
  /** For each step, what each run adds. An empty slot names the place after the last mirror or vertex. */
  slots: Slice<'i32'>;
  weights: Slice<'f64'> | undefined;
}

interface WeightedPartition {
  partition: EdgePartition;
  weights: ColumnAt<Batch> | undefined;
}

/** Room for the most that a partition can need. It comes before any scratch space, which is then freed in one piece. */
function allocateBundles(
  task: TaskContext,
  ranges: VertexRanges,
  { partition, weights }: WeightedPartition,
): BundledArcs {
  const { edges, sources, targets } = partition;
  const runs = targets.vertices.length + Math.floor(edges / MAX_RUN) + (LANES - 1) * ranges.count;
  const slots = edges + (LANES - 1) * Math.min(edges, MAX_RUN * ranges.count);
  const sourceCount = sources.vertices.length;
  const needsMirrors = ranges.vertexCount > MAX_CACHED_VERTICES && edges >= MIN_ARCS_PER_MIRROR * sourceCount;
  return {
    arcs: edges,
    sources,
    runs: { vertices: task.allocate('i32', runs), cuts: task.allocate('i32', ranges.count + 1) },
    sums: task.allocate('f64', Math.max(runs, sourceCount)),
    starts: task.allocate('i32', Math.floor(runs / LANES) + 1),
    arcsBefore: task.allocate('i32', Math.floor(runs / LANES) + 1),
    mirrorPlaces: needsMirrors ? task.allocate('i32', sourceCount) : undefined,
    slots: task.allocate('i32', slots),
    weights: weights && task.zeros('f64', slots),
  };
}

function placeMirrors(task: TaskContext, { sources, mirrorPlaces }: BundledArcs, counts: Slice<'i32'>): void {
  const arrays = addressesOf(counts, task.allocate('i32', MAX_RUN + 1), mirrorPlaces);
  const cuts = task.heap.view(sources.cuts);
  for (let range = 0; range + 1 < cuts.length; range++) {
    graphKernels(task.heap).orderSources(cuts[range], cuts[range + 1], ...arrays);
  }
}

/** Lists the runs' targets, and gives a pair of words for each run: its first arc and its length. */
function listRuns(task: TaskContext, { offsets, targets }: EdgePartition, { runs }: BundledArcs): Slice<'i32'> {
  const { heap } = task;
  const spans = task.allocate('i32', 2 * runs.vertices.length);
  const arrays = addressesOf(offsets, targets.vertices, task.allocate('i32', MAX_RUN + 1), runs.vertices, spans);
  const [groups, cuts] = [heap.view(targets.cuts), heap.view(runs.cuts)];
  cuts[0] = 0;
  for (let range = 0; range + 1 < cuts.length; range++) {
    cuts[range + 1] = graphKernels(heap).listRuns(groups[range], groups[range + 1], cuts[range], ...arrays);
  }
  return subslice(spans, 0, 2 * cuts[cuts.length - 1]);
}

export const bundleArcs = defineTask(
  'graph.bundle',
  (task, ranges: VertexRanges, own: WeightedPartition): BundledArcs => {
    const { heap } = task;
    const { edges, localSources, sources } = own.partition;
    const kernels = graphKernels(heap);
    const bundled = allocateBundles(task, ranges, own);
    const { mirrorPlaces, sums, starts, slots } = bundled;
    const counts = task.zeros('i32', sources.vertices.length);
    kernels.countBySource(localSources.offset, edges, counts.offset);
    if (mirrorPlaces) placeMirrors(task, bundled, counts);
    const [places, padding] = mirrorPlaces
      ? [mirrorPlaces, mirrorPlaces.length]
      : [sources.vertices, ranges.vertexCount];
    task.checkCancelled();

    const spans = listRuns(task, own.partition, bundled);
    const bundles = spans.length / (2 * LANES);
    kernels.measureBundles(bundles, ...addressesOf(spans, starts, bundled.arcsBefore));
    kernels.fillSlots(bundles, padding, ...addressesOf(spans, localSources, places, slots));
    if (own.weights) {
      const weights = viewWeights(heap, own.weights).byteOffset;
      kernels.fillSlotWeights(LANES * bundles, spans.offset, starts.offset, weights, bundled.weights!.offset);
      heap.clear(sums);
      kernels.weighSources(edges, localSources.offset, weights, sums.offset);
    } else kernels.wordsToDoubles(counts.length, counts.offset, sums.offset);
    task.rows = edges;
    return { ...bundled, starts: subslice(starts, 0, bundles + 1) };
  },
);
