// Ranks the vertices from the highest degree down, and lists the neighbours above each. No vertex has more than
// √(2 × edges) of those, and the few that are above most others get ranks that lie together in the cache.
import type { Range } from '../../../engine/data/columns/partitioning.ts';
import { allocateArray, allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { viewAdjacency, type Adjacency } from '../../../engine/graph/partitions/adjacency.ts';
import { countsToStarts } from '../../../engine/graph/partitions/edge-partition.ts';
import { addressesOf, type Slice } from '../../../engine/core/memory/slice.ts';
import { kernelsOf } from '../kernels.ts';

export interface Orientation {
  ranks: Slice<'i32'>;
  /** The ranks above rank r lie in `above`, from `bounds[2r]` up to `bounds[2r + 1]`. */
  bounds: Slice<'i32'>;
  above: Slice<'i32'>;
  /** For each entry of `above`, how many arcs it stands for. Where arcs do not count, the lists' hubs are packed. */
  arcs: Slice<'u8'> | undefined;
}

export interface Oriented {
  simple: Adjacency;
  orientation: Orientation;
}

/** The arrays that both kernels take, in their order. */
export function kernelArrays(task: TaskContext, { simple, orientation: { ranks, bounds, above } }: Oriented): number[] {
  const scratch = task.allocate('i32', ranks.length + kernelsOf(task.heap).extraScratchWords());
  return addressesOf(simple.starts, simple.ends, simple.neighbors, ranks, bounds, above, scratch);
}

const rankByDegree = defineTask('triangles.rank', (task, simple: Adjacency): Slice<'i32'> => {
  const { starts, ends } = viewAdjacency(task.heap, simple);
  const count = (task.rows = starts.length);
  const [ranks, slice] = allocateArray(task, 'i32', count);
  const [lesserDegrees] = allocateZeros(task, 'i32', count + 1);
  for (let v = 0; v < count; v++) lesserDegrees[ends[v] - starts[v] + 1]++;
  countsToStarts(lesserDegrees);
  for (let v = 0; v < count; v++) ranks[v] = count - 1 - lesserDegrees[ends[v] - starts[v] + 1]++;
  return slice;
});

interface Listing extends Oriented {
  /** The out-lists and in-lists, if arcs are to be counted. */
  directions: Adjacency[];
}

function countArcs(task: TaskContext, { directions, orientation }: Listing, span: Range): void {
  const { heap } = task;
  const [ranks, bounds] = [heap.view(orientation.ranks), heap.view(orientation.bounds)];
  const [above, arcs] = [heap.view(orientation.above), heap.view(orientation.arcs!)];
  arcs.fill(0, bounds[2 * ranks[span.start]], bounds[2 * ranks[span.end - 1] + 1]);
  for (const { starts, ends, neighbors } of directions.map((direction) => viewAdjacency(heap, direction))) {
    const seenBy = allocateArray(task, 'i32', ranks.length)[0].fill(-1);
    for (let v = span.start; v < span.end; v++) {
      for (let i = starts[v]; i < ends[v]; i++) seenBy[ranks[neighbors[i]]] = v;
      for (let i = bounds[2 * ranks[v]]; i < bounds[2 * ranks[v] + 1]; i++) if (seenBy[above[i]] === v) arcs[i]++;
    }
  }
}

const listAbove = defineTask('triangles.orient', (task, listing: Listing, span: Range): void => {
  const { arcs } = listing.orientation;
  kernelsOf(task.heap).listAbove(span.start, span.end, !arcs, ...kernelArrays(task, listing));
  if (arcs) countArcs(task, listing, span);
  task.rows = span.end - span.start;
});

export async function orient(
  procedure: Procedure,
  { simple, directions }: { simple: Block<Adjacency>; directions: Block<Adjacency>[] },
  spans: Range[],
): Promise<Orientation> {
  const { neighbors } = await procedure.summarize(simple);
  const name = 'Triangles: rank by degree';
  const [ranks] = await procedure.stage({ name, task: rankByDegree, shared: simple, partitions: 1 });
  const orientation = {
    ranks,
    bounds: procedure.allocate('i32', 2 * ranks.length),
    above: procedure.allocate('i32', neighbors.length),
    arcs: directions.length > 0 ? procedure.allocate('u8', neighbors.length) : undefined,
  };
  const shared = { simple, directions, orientation };
  await procedure.stage({ name: 'Triangles: orient the edges', task: listAbove, shared, partitions: spans });
  return orientation;
}
