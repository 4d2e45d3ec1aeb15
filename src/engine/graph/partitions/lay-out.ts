// From lists of edges to a partition. On the way they are packed, since a shuffle holds all of a graph's edges at once.
import type { Allocator } from '../../core/memory/heap.ts';
import { addressesOf, subslice, type Slice } from '../../core/memory/slice.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import { rankedSetLength, rankMembers, rankOf, type RankedSet } from '../../data/ids/ranked-set.ts';
import { countsToStarts, type EdgeList, type EdgePartition, type Mirrors } from './edge-partition.ts';
import { partitionKernels, type Run } from './kernels.ts';
import { boundsOf, type VertexRanges } from './vertex-ranges.ts';

export interface PackedEdges {
  /** `packedSize` bytes for each edge. */
  ends: Slice<'u8'>;
  origins?: Slice<'i32'>;
}

/** Bucket b has the edges `cuts[b]` up to `cuts[b + 1]`. */
export interface BucketedEdges extends PackedEdges {
  cuts: Slice<'i32'>;
}

/** The bytes that hold both ends of an edge: 6 for up to 16 million vertices. */
export function packedSize(vertexCount: number): number {
  const bitsPerEnd = 32 - Math.clz32(Math.max(1, vertexCount - 1));
  return Math.max(4, Math.ceil(bitsPerEnd / 4));
}

export function packEdges(allocator: Allocator, list: EdgeList, { vertexCount }: VertexRanges): PackedEdges {
  const { sources, targets, origins } = list;
  const size = packedSize(vertexCount);
  const ends = allocator.allocate('u8', sources.length * size);
  partitionKernels(allocator.heap).packEdges(sources.length, size, ...addressesOf(sources, targets, ends));
  return { ends, origins };
}

/** Sorts edges by their `buckets` into `sorted`, whose `cuts` start as zeros. Their origins count from `firstRow`. */
export function packByBucket(
  { heap }: Allocator,
  { sources, targets, buckets, firstRow }: EdgeList & { buckets: Slice<'u16'>; firstRow: number },
  sorted: BucketedEdges,
): void {
  const kernels = partitionKernels(heap);
  const { length } = sources;
  if (length === 0) return;
  const cursors = subslice(sorted.cuts, 1);
  kernels.countByBucket(length, buckets.offset, cursors.offset);
  countsToStarts(heap.view(sorted.cuts));
  const arrays = addressesOf(sources, targets, buckets, cursors, sorted.ends, sorted.origins);
  kernels.packByBucket(length, sorted.ends.length / length, firstRow, ...arrays);
}

export function edgesInBucket(
  { heap }: Allocator,
  { cuts, ends, origins }: BucketedEdges,
  bucket: number,
  { vertexCount }: VertexRanges,
): PackedEdges {
  const [start, end] = heap.view(subslice(cuts, bucket, bucket + 2));
  const size = packedSize(vertexCount);
  return { ends: subslice(ends, start * size, end * size), origins: origins && subslice(origins, start, end) };
}

/** A vertex's rank in `set` becomes its local id. */
function mirrorsOf(allocator: Allocator, set: RankedSet, ranges: VertexRanges): Mirrors {
  const vertices = rankMembers(allocator, set);
  const ranks = allocator.heap.view(set);
  const [boundaries, cuts] = allocateArray(allocator, 'i32', ranges.count + 1);
  for (let range = 0; range <= ranges.count; range++) boundaries[range] = rankOf(ranks, boundsOf(ranges, range)[0]);
  return { vertices, cuts };
}

/** Builds one partition from lists of edges, by a counting sort. */
export function layOutEdges(allocator: Allocator, lists: readonly PackedEdges[], ranges: VertexRanges): EdgePartition {
  const kernels = partitionKernels(allocator.heap);
  const size = packedSize(ranges.vertexCount);
  const runOf = ({ ends }: PackedEdges): Run => [ends.offset, ends.offset + ends.length, size];
  const edges = lists.reduce((total, { ends }) => total + ends.length / size, 0);
  const localSources = allocator.allocate('i32', edges);
  const origins = lists.some((list) => list.origins) ? allocator.allocate('i32', edges) : undefined;

  const [sourceSet, targetSet] = [0, 1].map(
    () => allocateZeros(allocator, 'i32', rankedSetLength(ranges.vertexCount))[1],
  );
  for (const list of lists) kernels.addEnds(...runOf(list), sourceSet.offset, targetSet.offset);
  const [sources, targets] = [sourceSet, targetSet].map((set) => mirrorsOf(allocator, set, ranges));

  // Placing a group's edges moves its start to its end, which is the next group's offset.
  const [starts, offsets] = allocateZeros(allocator, 'i32', targets.vertices.length + 1);
  const cursors = subslice(offsets, 1);
  for (const list of lists) kernels.countByTarget(...runOf(list), targetSet.offset, cursors.offset);
  countsToStarts(starts);
  const arrays = addressesOf(sourceSet, targetSet, cursors, localSources, origins);
  for (const list of lists) kernels.placeByTarget(...runOf(list), list.origins?.offset ?? 0, ...arrays);
  return { edges, sources, targets, offsets, localSources, origins };
}
