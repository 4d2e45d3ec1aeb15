/**
 * A copy of all the partitions' arcs, in which each span of vertices has those that point at it. A task can then add up
 * its own vertices' totals, so no partial sums are written or merged. In return it reads values from the whole graph.
 *
 * As in partition-bundles.ts, vertices are sorted by degree and summed in bundles of four lanes. A hub has a bundle to
 * itself. A vertex's arcs are in partition order.
 */
import type { Procedure } from '../../core/driver/job.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { graphKernels } from '../kernels.ts';
import type { Mirrors } from '../partitions/edge-partition.ts';
import { cutByArcs, firstPassing, spanOf, type Span } from '../partitions/spans.ts';
import { weighSources, weightsAddress, type WeightedPartition } from './weights.ts';

/** As in assembly/span-bundles.ts. */
const LANES = 4;
const HUB_DEGREE = 64;

interface Part extends WeightedPartition {
  /** For each source, the weight of its arcs, or else their number. */
  outWeights: Slice<'f64'>;
}

export interface SpanBundles {
  /** Span s has the vertices `bounds[s]` up to `bounds[s + 1]`. */
  bounds: number[];
  parts: Part[];
  /** For each span: its first bundle, its number of bundles and its number of arcs. */
  extents: Slice<'i32'>;
  /** Each lane's vertex. */
  owners: Slice<'i32'>;
  /** Bundle b has the steps `starts[b]` up to `starts[b + 1]`. */
  starts: Slice<'i32'>;
  /** For each step, the vertex whose value each lane adds. An empty slot names the one after the last. */
  slots: Slice<'i32'>;
  weights: Slice<'f64'> | undefined;
}

const EXTENT_WORDS = 3;

/** The most bundles and steps that spans with these totals can need. Each span starts after the room for those before. */
function roomFor(spans: number, vertices: number, arcs: number): { bundles: number; steps: number } {
  const hubs = Math.min(vertices, Math.floor(arcs / HUB_DEGREE));
  return {
    bundles: hubs + Math.floor(vertices / LANES) + 4 * spans,
    steps: hubs + Math.floor(arcs / LANES) + HUB_DEGREE * spans,
  };
}

/** The local ids of those mirrors that lie in a span. */
function mirrorsIn(heap: Heap, { vertices }: Mirrors, [first, last]: Span): Span {
  const mirrors = heap.view(vertices);
  return [
    firstPassing(mirrors.length, (m) => mirrors[m] >= first),
    firstPassing(mirrors.length, (m) => mirrors[m] >= last),
  ];
}

/** Fills in the `outWeights` of the task's partition. */
export function weighPartition(task: TaskContext, { parts }: SpanBundles): void {
  const part = parts[task.partition];
  const { edges, localSources } = part.partition;
  const counts = task.zeros('i32', part.outWeights.length);
  if (!part.weights) graphKernels(task.heap).countBySource(localSources.offset, edges, counts.offset);
  weighSources(task.heap, part, counts, part.outWeights);
  task.rows = edges;
}

/** Copies the arcs of the task's span. */
export function bundleSpan(task: TaskContext, bundles: SpanBundles): void {
  const { heap } = task;
  const { parts, slots, weights } = bundles;
  const kernels = graphKernels(heap);
  const [first, last] = spanOf(bundles, task.partition);
  const [degrees, cursors] = [task.zeros('i32', last - first), task.allocate('i32', last - first)];
  let [arcsBefore, arcs] = [0, 0];
  const groups = parts.map(({ partition: { targets, offsets } }) => {
    const [from, to] = mirrorsIn(heap, targets, [first, last]);
    const ends = heap.view(offsets);
    arcsBefore += ends[from];
    arcs += ends[to] - ends[from];
    kernels.addGroupSizes(from, to, first, ...addressesOf(targets.vertices, offsets, degrees));
    return [from, to, first, targets.vertices.offset, offsets.offset] as const;
  });

  const before = roomFor(task.partition, first, arcsBefore);
  const [owners, starts] = [subslice(bundles.owners, LANES * before.bundles), subslice(bundles.starts, before.bundles)];
  const classes = task.zeros('i32', HUB_DEGREE + 1);
  const lanes = kernels.assignLanes(first, last - first, ...addressesOf(degrees, classes, owners));
  const padding = bundles.bounds.at(-1)!;
  kernels.placeLanes(first, lanes, before.steps, padding, ...addressesOf(degrees, cursors, owners, starts, slots));
  const bundleCount = Math.ceil(lanes / LANES);
  heap.view(bundles.extents).set([before.bundles, bundleCount, arcs], EXTENT_WORDS * task.partition);

  if (weights) heap.clear(subslice(weights, LANES * before.steps, LANES * heap.view(starts)[bundleCount]));
  parts.forEach((part, p) => {
    kernels.appendGroups(
      ...groups[p],
      ...addressesOf(part.partition.localSources, part.partition.sources.vertices),
      weightsAddress(heap, part),
      ...addressesOf(degrees, cursors, slots, weights),
    );
  });
  task.rows = arcs;
}

export function allocateSpanBundles(
  procedure: Procedure,
  vertexCount: number,
  weighted: readonly WeightedPartition[],
): SpanBundles {
  const partitions = weighted.map(({ partition }) => partition);
  const arcs = sumOf(partitions.map(({ edges }) => edges));
  const bounds = cutByArcs(procedure.heap, vertexCount, partitions);
  const spans = bounds.length - 1;
  const room = roomFor(spans, vertexCount, arcs);
  const parts = weighted.map((own) => ({
    ...own,
    outWeights: procedure.allocate('f64', own.partition.sources.vertices.length),
  }));
  return {
    bounds,
    parts,
    extents: procedure.allocate('i32', EXTENT_WORDS * spans),
    owners: procedure.allocate('i32', LANES * room.bundles),
    starts: procedure.allocate('i32', room.bundles),
    slots: procedure.allocate('i32', LANES * room.steps),
    weights: weighted[0].weights && procedure.allocate('f64', LANES * room.steps),
  };
}

/** Sets `totals` to the sum of the `values` that arrive at each vertex of the task's span. */
export function sumSpan(
  task: TaskContext,
  bundles: SpanBundles,
  values: Slice<'f64'>,
  totals: Slice<'f64'>,
  zero: number,
): void {
  const extents = task.heap.view(bundles.extents);
  const at = EXTENT_WORDS * task.partition;
  const [owners, starts] = [subslice(bundles.owners, LANES * extents[at]), subslice(bundles.starts, extents[at])];
  const arrays = addressesOf(owners, starts, bundles.slots, bundles.weights, values, totals);
  graphKernels(task.heap).sumSpan(extents[at + 1], zero, ...arrays);
  task.rows = extents[at + 2];
}

/** Sets `totals` to the weight, or else the number, of the arcs that leave each vertex of the task's span. */
export function mergeOutWeights(task: TaskContext, bundles: SpanBundles, totals: Slice<'f64'>): void {
  const { heap } = task;
  const kernels = graphKernels(heap);
  const span = spanOf(bundles, task.partition);
  kernels.fillDoubles(totals.offset, ...span, 0);
  for (const {
    partition: { sources },
    outWeights,
  } of bundles.parts) {
    kernels.addToMasters(...mirrorsIn(heap, sources, span), sources.vertices.offset, outWeights.offset, totals.offset);
  }
}
