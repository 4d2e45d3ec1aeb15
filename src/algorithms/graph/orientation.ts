// The form of the graph in which triangles are searched for.
import type { TaskContext } from '../../engine/core/executor/task.ts';
import type { Allocator } from '../../engine/core/memory/heap.ts';
import { addressesOf, type Slice } from '../../engine/core/memory/slice.ts';
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import { viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import type { Span } from '../../engine/graph/partitions/spans.ts';
import { kernelsOf } from './kernels.ts';

/**
 * Vertices are ranked by descending degree, and each lists the neighbours ranked above it. No list is longer than
 * √(2 × edges), and the hubs, which are in most lists, get adjacent ranks and so share cache lines.
 */
interface Orientation {
  ranks: Slice<'i32'>;
  /** The ranks above rank r lie in `above`, from `bounds[2r]` up to `bounds[2r + 1]`. */
  bounds: Slice<'i32'>;
  above: Slice<'i32'>;
  /**
   * For each entry of `above`, the number of arcs (1 or 2). If absent, the hubs in `above` are packed into bit sets.
   */
  arcs: Slice<'u8'> | undefined;
}

export interface Oriented {
  simple: Adjacency;
  /** The out-lists and in-lists, if arcs are to be counted. */
  directions: Adjacency[];
  orientation: Orientation;
}

/** The most that the kernel pads a list by. */
const PADDING = 4;

export function allocateOrientation(allocator: Allocator, simple: Adjacency, countsArcs: boolean): Orientation {
  const vertexCount = simple.starts.length;
  const entries = simple.neighbors.length + PADDING * vertexCount;
  return {
    ranks: allocator.allocate('i32', vertexCount),
    bounds: allocator.allocate('i32', 2 * vertexCount),
    above: allocator.allocate('i32', entries),
    arcs: countsArcs ? allocator.allocate('u8', entries) : undefined,
  };
}

/** The arrays that both kernels take, in their order. */
export function kernelArrays(task: TaskContext, { simple, orientation: { ranks, bounds, above } }: Oriented): number[] {
  const scratch = task.allocate('i32', ranks.length + kernelsOf(task.heap).extraScratchWords());
  return addressesOf(simple.starts, simple.ends, simple.neighbors, ranks, bounds, above, scratch);
}

export function rankByDegree(
  task: TaskContext,
  { simple: { starts, ends }, orientation: { ranks, bounds } }: Oriented,
): void {
  // The bounds are not known yet, so their array is free to serve as scratch.
  kernelsOf(task.heap).rankByDegree(ranks.length, ...addressesOf(starts, ends, ranks, bounds));
  task.rows = ranks.length;
}

function countArcs(task: TaskContext, { directions, orientation }: Oriented, [first, last]: Span): void {
  const { heap } = task;
  const [ranks, bounds] = [heap.view(orientation.ranks), heap.view(orientation.bounds)];
  const [above, arcs] = [heap.view(orientation.above), heap.view(orientation.arcs!)];
  arcs.fill(0, bounds[2 * ranks[first]], bounds[2 * ranks[last - 1] + 1]);
  for (const { starts, ends, neighbors } of directions.map((direction) => viewAdjacency(heap, direction))) {
    const seenBy = allocateArray(task, 'i32', ranks.length)[0].fill(-1);
    for (let v = first; v < last; v++) {
      for (let i = starts[v]; i < ends[v]; i++) seenBy[ranks[neighbors[i]]] = v;
      for (let i = bounds[2 * ranks[v]]; i < bounds[2 * ranks[v] + 1]; i++) if (seenBy[above[i]] === v) arcs[i]++;
    }
  }
}

export function orientEdges(task: TaskContext, oriented: Oriented, [first, last]: Span): void {
  if (first === last) return;
  const { ranks, arcs } = oriented.orientation;
  kernelsOf(task.heap).listAbove(first, last, ranks.length, !arcs, ...kernelArrays(task, oriented));
  if (arcs) countArcs(task, oriented, [first, last]);
  task.rows = last - first;
}
