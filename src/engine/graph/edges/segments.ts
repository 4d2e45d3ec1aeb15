/**
 * Keeps the mirrors that a sum reads within the cache, however many a partition has. They are put in order, the busiest
 * first, and cut into segments of half a megabyte. Each group of arcs is split by its sources' segments, which are then
 * summed one after another. Method: the segmenting of Cagra, by Zhang and others, 2017.
 */
import type { TaskContext } from '../../core/executor/task.ts';
import { allocateCopy } from '../../core/memory/heap.ts';
import type { Address } from '../../core/memory/kernels.ts';
import { addressesOf, type Slice } from '../../core/memory/slice.ts';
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
  /** Each source's place. */
  places: Slice<'i32'>;
  segmentArcs: number[];
}

/** `counts` are the sources' numbers of arcs. */
export function placeMirrors(
  task: TaskContext,
  { sources: { vertices } }: EdgePartition,
  { counts, vertexCount }: { counts: Slice<'i32'>; vertexCount: number },
): PlacedMirrors {
  const { heap } = task;
  const kernels = graphKernels(heap);
  const segments = Math.max(1, Math.ceil(vertices.length / (SEGMENT_PLACES - 1)));
  const mirrors = task.allocate('i32', vertices.length + segments);
  for (let place = 0; place < mirrors.length; place += SEGMENT_PLACES) heap.view(mirrors)[place] = vertexCount;
  const places = task.allocate('i32', vertices.length);
  const [classes, segmentArcs] = [task.zeros('i32', CLASSES), task.zeros('i32', segments)];
  kernels.placeMirrors(vertices.length, ...addressesOf(counts, vertices, classes, places, mirrors, segmentArcs));
  return { mirrors, places, segmentArcs: [...heap.view(segmentArcs)] };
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

/** Gives nothing if that would leave most groups with an arc or two, as when no source is busy. */
function splitGroups(
  task: TaskContext,
  own: WeightedPartition,
  { places, segmentArcs }: PlacedMirrors,
  arcPlaces: Slice<'i32'>,
): SegmentGroups | undefined {
  const { edges, offsets, localSources } = own.partition;
  const { vertices } = own.partition.targets;
  const kernels = graphKernels(task.heap);
  const firstArcs = startsOf(segmentArcs);
  const [cursors, arcTargets] = [allocateCopy(task, 'i32', firstArcs), task.allocate('i32', edges)];
  const weights = own.weights && task.allocate('f64', edges);
  const arrays = addressesOf(offsets, vertices, localSources, places, cursors, arcTargets, arcPlaces);
  kernels.splitArcs(vertices.length, ...arrays, weightsAddress(task.heap, own), weights?.offset ?? 0);

  const stretches = segmentArcs.map((_, s) => [firstArcs[s], firstArcs[s + 1]] as const);
  const firstGroups = startsOf(stretches.map((arcs) => kernels.countGroups(...arcs, arcTargets.offset)));
  const groups = firstGroups.at(-1)!;
  if (groups > vertices.length + edges / ARCS_PER_FURTHER_GROUP) {
    task.free([arcTargets, weights]);
    return undefined;
  }
  const split = { targets: task.allocate('i32', groups), offsets: task.zeros('i32', groups + 1) };
  stretches.forEach((arcs, s) => {
    kernels.listGroups(...arcs, firstGroups[s], ...addressesOf(arcTargets, split.targets, split.offsets));
  });
  task.free(arcTargets);
  return { ...split, firstGroups, arcPlaces, weights: weights?.offset ?? 0 };
}

/** If splitting would take more memory than it saves, all the mirrors are one segment. */
export function groupBySegment(task: TaskContext, own: WeightedPartition, placed: PlacedMirrors): SegmentGroups {
  const { edges, offsets, localSources } = own.partition;
  const arcPlaces = task.allocate('i32', edges);
  const split = placed.segmentArcs.length > 1 && splitGroups(task, own, placed, arcPlaces);
  if (split) return split;
  graphKernels(task.heap).findArcPlaces(edges, ...addressesOf(localSources, placed.places, arcPlaces));
  const targets = own.partition.targets.vertices;
  return { firstGroups: [0, targets.length], targets, offsets, arcPlaces, weights: weightsAddress(task.heap, own) };
}
