import type { Allocator } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import { boundsOf, type VertexRanges } from './vertex-ranges.ts';

/** The vertices that a partition needs a copy of. A vertex's position here is its local id. */
export interface Mirrors {
  /** Ascending. */
  vertices: Slice<'i32'>;
  /** The routing table: vertex range r holds the masters of the local ids `cuts[r]` up to `cuts[r + 1]`. */
  cuts: Slice<'i32'>;
}

/** One part of a vertex cut. Its edges are grouped by target, and within a group keep the order they came in. */
export interface EdgePartition {
  edges: number;
  sources: Mirrors;
  targets: Mirrors;
  /** The local target t has the edges `offsets[t]` up to `offsets[t + 1]`. */
  offsets: Slice<'i32'>;
  /** The local id of each edge's source. */
  localSources: Slice<'i32'>;
  /** For each edge, its row in the partition's input. Absent if no edge column has to be reordered. */
  origins?: Slice<'i32'>;
}

/** Edges by the indices of their ends. */
export interface EdgeList {
  sources: Slice<'i32'>;
  targets: Slice<'i32'>;
  origins?: Slice<'i32'>;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

// A vertex set is a bitmap with ranks: pairs of words, holding 32 membership bits and the count of earlier members. It
// gives local ids in constant time, and fits in the cache where an entry for each vertex would not.
function addAll(set: Int32Array, vertices: Int32Array): void {
  for (let i = 0; i < vertices.length; i++) set[(vertices[i] >> 5) << 1] |= 1 << vertices[i];
}

function localId(set: Int32Array, vertex: number): number {
  const pair = (vertex >> 5) << 1;
  return set[pair + 1] + countBits(set[pair] & ~(-1 << vertex));
}

function findMirrors(allocator: Allocator, ends: Slice<'i32'>[], ranges: VertexRanges): [Int32Array, Mirrors] {
  const [set] = allocateZeros(allocator, 'i32', 2 * ((ranges.vertexCount >> 5) + 1));
  for (const end of ends) addAll(set, allocator.heap.view(end));
  let count = 0;
  for (let pair = 0; pair < set.length; pair += 2) {
    set[pair + 1] = count;
    count += countBits(set[pair]);
  }
  const [members, vertices] = allocateArray(allocator, 'i32', count);
  for (let pair = 0, local = 0; pair < set.length; pair += 2) {
    for (let bits = set[pair]; bits !== 0; bits &= bits - 1)
      members[local++] = pair * 16 + 31 - Math.clz32(bits & -bits);
  }
  const [boundaries, cuts] = allocateArray(allocator, 'i32', ranges.count + 1);
  for (let range = 0; range <= ranges.count; range++) boundaries[range] = localId(set, boundsOf(ranges, range)[0]);
  return [set, { vertices, cuts }];
}

/** Turns the size of group g, held in `counts[g + 1]`, into the start of the group. */
export function countsToStarts(counts: Int32Array, first = 0): void {
  let start = first;
  for (let i = 1; i < counts.length; i++) {
    const size = counts[i];
    counts[i] = start;
    start += size;
  }
}

function countByTarget(targetSet: Int32Array, targets: Int32Array, counts: Int32Array): void {
  for (let i = 0; i < targets.length; i++) counts[localId(targetSet, targets[i]) + 1]++;
}

/** Builds one partition from lists of edges, by a counting sort. */
export function layOutEdges(allocator: Allocator, lists: readonly EdgeList[], ranges: VertexRanges): EdgePartition {
  const { heap } = allocator;
  const edges = lists.reduce((total, list) => total + list.sources.length, 0);
  const endsOf = (end: 'sources' | 'targets'): Slice<'i32'>[] => lists.map((list) => list[end]);
  const [sourceSet, sources] = findMirrors(allocator, endsOf('sources'), ranges);
  const [targetSet, targets] = findMirrors(allocator, endsOf('targets'), ranges);

  // Placing a group's edges moves its start to its end, which is the next group's offset.
  const [cursors, offsets] = allocateZeros(allocator, 'i32', targets.vertices.length + 1);
  for (const list of lists) countByTarget(targetSet, heap.view(list.targets), cursors);
  countsToStarts(cursors);

  const [placedSources, localSources] = allocateArray(allocator, 'i32', edges);
  const origins = lists.some((list) => list.origins) ? allocator.allocate('i32', edges) : undefined;
  function place(from: Int32Array, to: Int32Array, rows?: Int32Array, placedRows?: Int32Array): void {
    for (let i = 0; i < from.length; i++) {
      const edge = cursors[localId(targetSet, to[i]) + 1]++;
      placedSources[edge] = localId(sourceSet, from[i]);
      if (placedRows) placedRows[edge] = rows![i];
    }
  }
  for (const list of lists) {
    const rows = list.origins && heap.view(list.origins);
    place(heap.view(list.sources), heap.view(list.targets), rows, origins && heap.view(origins));
  }
  return { edges, sources, targets, offsets, localSources, origins };
}

/** The ends of a partition's edges, in its order. */
export function listEdges(allocator: Allocator, partition: EdgePartition): EdgeList {
  const { heap } = allocator;
  const sourceVertices = heap.view(partition.sources.vertices);
  const targetVertices = heap.view(partition.targets.vertices);
  const offsets = heap.view(partition.offsets);
  const localSources = heap.view(partition.localSources);
  const [from, sources] = allocateArray(allocator, 'i32', partition.edges);
  const [to, targets] = allocateArray(allocator, 'i32', partition.edges);
  for (let t = 0; t < targetVertices.length; t++) {
    for (let edge = offsets[t], end = offsets[t + 1]; edge < end; edge++) {
      from[edge] = sourceVertices[localSources[edge]];
      to[edge] = targetVertices[t];
    }
  }
  return { sources, targets };
}

/** As `listEdges`, as typed arrays, for a task that does not return the list. */
export function viewEdgeEnds(
  allocator: Allocator,
  partition: EdgePartition,
): [sources: Int32Array, targets: Int32Array] {
  const { sources, targets } = listEdges(allocator, partition);
  return [allocator.heap.view(sources), allocator.heap.view(targets)];
}

/** The prefix sums of `sizes`: from 0 up to and including their total. */
export function startsOf(sizes: readonly number[]): number[] {
  const starts = [0];
  for (const size of sizes) starts.push(starts[starts.length - 1] + size);
  return starts;
}
