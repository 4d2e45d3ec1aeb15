import { defaultPartitionCount } from '../../data/columns/partitioning.ts';

const VERTICES_PER_RANGE = 2 ** 14;
const MAX_RANGES = 128;

/** The vertices' master copies are divided into `count` ranges of `size` consecutive indices, one for each task. */
export interface VertexRanges {
  vertexCount: number;
  count: number;
  size: number;
}

export function vertexRanges(vertexCount: number): VertexRanges {
  // A power of two divides evenly among 2, 4, 8 or 16 executors.
  const needed = defaultPartitionCount(vertexCount, VERTICES_PER_RANGE);
  const count = Math.min(MAX_RANGES, 2 ** Math.ceil(Math.log2(needed)));
  return { vertexCount, count, size: Math.max(1, Math.ceil(vertexCount / count)) };
}

/** The first vertex of a range, and the one after its last. */
export function boundsOf({ vertexCount, size }: VertexRanges, range: number): [start: number, end: number] {
  return [Math.min(vertexCount, range * size), Math.min(vertexCount, (range + 1) * size)];
}
