import type { Allocator } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { allocateArray } from '../../data/columns/scratch.ts';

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

/** Turns the size of group g, held in `counts[g + 1]`, into the start of the group. */
export function countsToStarts(counts: Int32Array, first = 0): void {
  let start = first;
  for (let i = 1; i < counts.length; i++) {
    const size = counts[i];
    counts[i] = start;
    start += size;
  }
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
