/**
 * Keeps the mirrors that a sum reads within the cache, however many a partition has. They are put in order, the busiest
 * first, and cut into segments of half a megabyte. Each group of arcs is split by its sources' segments, which are then
 * summed one after another. Method: the segmenting of Cagra, by Zhang and others, 2017.
 */
import type { TaskContext } from '../../core/executor/task.ts';
import { allocateCopy } from '../../core/memory/heap.ts';
import type { Address } from '../../core/memory/kernels.ts';
import { addressesOf, type Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { graphKernels } from '../kernels.ts';
import { startsOf, type EdgePartition } from '../partitions/edge-partition.ts';
import { weightsAddress, type WeightedPartition } from './weights.ts';

/** As in assembly/segments.ts. A place within a segment takes two bytes. */
export const SEGMENT_PLACES = 2 ** 16;
const CLASSES = 16;

/** A further group takes the memory that this many arcs save by their shorter places. */
const ARCS_PER_FURTHER_GROUP = 7;

export interface PlacedMirrors {
  /** The vertex at each place. A segment's first place is for empty slots, and has the vertex after the last. */
  mirrors: Slice<'i32'>;
  /** The place of each arc's source. */
  arcPlaces: Slice<'i32'>;
  segmentArcs: number[];
}

/** `counts` are the sources' numbers of arcs. */
export function placeMirrors(
  task: TaskContext,
  { edges, sources: { vertices }, localSources }: EdgePartition,
  { counts, vertexCount }: { counts: Slice<'i32'>; vertexCount: number },
): PlacedMirrors {
  const { heap } = task;
  const kernels = graphKernels(heap);
  const segments = Math.max(1, Math.ceil(vertices.length / (SEGMENT_PLACES - 1)));
  const mirrors = task.allocate('i32', vertices.length + segments);
  for (let place = 0; place < mirrors.length; place += SEGMENT_PLACES) heap.view(mirrors)[place] = vertexCount;
  const [places, arcPlaces] = [task.allocate('i32', vertices.length), task.allocate('i32', edges)];
  const [classes, segmentArcs] = [task.zeros('i32', CLASSES), task.zeros('i32', segments)];
  kernels.placeMirrors(vertices.length, ...addressesOf(counts, vertices, classes, places, mirrors, segmentArcs));
  kernels.findArcPlaces(edges, ...addressesOf(localSources, places, arcPlaces));
  return { mirrors, arcPlaces, segmentArcs: [...heap.view(segmentArcs)] };
}

/** A partition's arcs, by segment and then by target. */
export interface SegmentGroups {
  /** Segment s has the groups `firstGroups[s]` up to `firstGroups[s + 1]`. */
  firstGroups: number[];
  targets: Slice<'i32'>;
  offsets: Slice<'i32'>;
  /** Each arc's place within its segment, and its weight or else 0. */
  arcPlaces: Slice<'i32'>;
  weights: Address;
}

/** If splitting would leave most groups with an arc or two, as when no source is busy, all mirrors are one segment. */
export function splitBySegment(task: TaskContext, own: WeightedPartition, placed: PlacedMirrors): SegmentGroups {
  const { heap } = task;
  const { arcPlaces, segmentArcs } = placed;
  const { edges, offsets } = own.partition;
  const targets = own.partition.targets.vertices;
  const kernels = graphKernels(heap);
  const whole = { firstGroups: [0, targets.length], targets, offsets, arcPlaces, weights: weightsAddress(heap, own) };
  if (segmentArcs.length === 1) return whole;

  const zeros = (): Slice<'i32'> => task.zeros('i32', segmentArcs.length);
  const counts = zeros();
  kernels.countSplitGroups(targets.length, ...addressesOf(offsets, arcPlaces, zeros(), counts));
  const groups = sumOf(heap.view(counts));
  if (groups > targets.length + edges / ARCS_PER_FURTHER_GROUP) return whole;

  const split = {
    firstGroups: startsOf([...heap.view(counts)]),
    targets: task.allocate('i32', groups),
    offsets: task.zeros('i32', groups + 1),
    arcPlaces: task.allocate('i32', edges),
    weights: own.weights ? task.allocate('f64', edges).offset : 0,
  };
  const cursors = [startsOf(segmentArcs), split.firstGroups].map((starts) => allocateCopy(task, 'i32', starts));
  kernels.splitGroups(
    targets.length,
    ...addressesOf(offsets, targets, arcPlaces),
    whole.weights,
    ...addressesOf(zeros(), ...cursors, split.offsets, split.targets, split.arcPlaces),
    split.weights,
  );
  return split;
}
