/**
 * A copy of a partition's arcs for summing along them many times. It costs a few rounds to make.
 *
 * Most groups of arcs are short, so a loop over one group after another is mostly mispredicted branches. Here groups are
 * cut into runs of at most 64 arcs, which are sorted by length and summed in bundles of four: each step of a bundle has
 * a slot for each run. The sort keeps within a segment of the mirrors and a range of the targets.
 * Method: SELL-C-σ, of Kreutzer and others, 2014.
 */
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import { graphKernels } from '../kernels.ts';
import type { Mirrors } from '../partitions/edge-partition.ts';
import { firstPassing } from '../partitions/spans.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import { placeMirrors, SEGMENT_PLACES, groupBySegment, type SegmentGroups } from './segments.ts';
import { weighSources, type WeightedPartition } from './weights.ts';

/** As in assembly/bundles.ts. */
export const LANES = 4;
const MAX_RUN = 64;

export interface BundledArcs {
  arcs: number;
  sources: Mirrors;
  /** The vertex at each place, and the places in a segment. */
  mirrors: Slice<'i32'>;
  segmentPlaces: number;
  /** Each run's target, which may have several. `cuts` has the first run of each vertex range, for segment after segment. */
  runs: Record<'vertices' | 'cuts', Slice<'i32'>>;
  /** For each run's sum. At first it holds the weight of each source's arcs instead, or else their number. */
  sums: Slice<'f64'>;
  /** Bundle b has the steps `starts[b]` up to `starts[b + 1]`. */
  starts: Slice<'i32'>;
  /** The same for their arcs, by which a task counts its rows. */
  arcsBefore: Slice<'i32'>;
  /** For each step, the place in its segment of what each run adds. An empty slot is 0. */
  slots: Slice<'u16' | 'i32'>;
  weights: Slice<'f64'> | undefined;
}

/** Lists the runs' targets, and gives a pair of words for each run: its first arc and its length. */
function listRuns(
  task: TaskContext,
  ranges: VertexRanges,
  { firstGroups, targets, offsets }: SegmentGroups,
): Pick<BundledArcs, 'runs'> & { spans: Slice<'i32'> } {
  const { heap } = task;
  const segments = firstGroups.length - 1;
  const edges = heap.view(offsets)[targets.length];
  const room = targets.length + Math.floor(edges / MAX_RUN) + (LANES - 1) * ranges.count * segments;
  const [vertices, cuts] = [task.allocate('i32', room), task.zeros('i32', segments * ranges.count + 1)];
  const spans = task.allocate('i32', 2 * room);
  const arrays = addressesOf(offsets, targets, task.allocate('i32', MAX_RUN + 1), vertices, spans);
  const [groupTargets, firstRuns] = [heap.view(targets), heap.view(cuts)];
  for (let cut = 0, group = 0; cut + 1 < cuts.length; cut++) {
    const [first, end] = [group, boundsOf(ranges, cut % ranges.count)[1]];
    const left = firstGroups[Math.floor(cut / ranges.count) + 1] - first;
    group += firstPassing(left, (i) => groupTargets[first + i] >= end);
    firstRuns[cut + 1] = graphKernels(heap).listRuns(first, group, firstRuns[cut], ...arrays);
  }
  return { runs: { vertices: subslice(vertices, 0, firstRuns[cuts.length - 1]), cuts }, spans };
}

export const bundleArcs = defineTask(
  'graph.bundle',
  (task, ranges: VertexRanges, own: WeightedPartition): BundledArcs => {
    const { heap } = task;
    const { edges, localSources, sources } = own.partition;
    const kernels = graphKernels(heap);
    const counts = task.zeros('i32', sources.vertices.length);
    kernels.countBySource(localSources.offset, edges, counts.offset);
    const placed = placeMirrors(task, own.partition, { counts, vertexCount: ranges.vertexCount });
    const groups = groupBySegment(task, own, placed);
    const segmentPlaces = groups.firstGroups.length > 2 ? SEGMENT_PLACES : placed.mirrors.length;
    task.checkCancelled();

    const { runs, spans } = listRuns(task, ranges, groups);
    const bundles = runs.vertices.length / LANES;
    const [starts, arcsBefore] = [task.allocate('i32', bundles + 1), task.allocate('i32', bundles + 1)];
    kernels.measureBundles(bundles, ...addressesOf(spans, starts, arcsBefore));
    const isWide = segmentPlaces > SEGMENT_PLACES;
    const slots = task.allocate(isWide ? 'i32' : 'u16', LANES * heap.view(starts)[bundles]);
    kernels.fillSlots(bundles, isWide, ...addressesOf(spans, groups.arcPlaces, slots));
    const weights = own.weights && task.zeros('f64', slots.length);
    if (weights) kernels.fillSlotWeights(LANES * bundles, spans.offset, starts.offset, groups.weights, weights.offset);

    const sums = task.allocate('f64', Math.max(LANES * bundles, counts.length));
    weighSources(heap, own, counts, subslice(sums, 0, counts.length));
    task.rows = edges;
    const { mirrors } = placed;
    return { arcs: edges, sources, mirrors, segmentPlaces, runs, sums, starts, arcsBefore, slots, weights };
  },
);
