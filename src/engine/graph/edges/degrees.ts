import type { Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import type { Structure } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import { arcsOf } from './arcs.ts';

/** `degree` counts edge ends, so a loop counts twice. `inDegree` and `outDegree` count arcs. */
export type Degrees = Record<'degree' | 'inDegree' | 'outDegree', Slice<'i32'>>;

interface DegreeInput {
  ranges: VertexRanges;
  /** The edges as they are stored, and then, for an undirected graph, the arcs that lead back. */
  arcs: readonly EdgePartition[];
  /** For each stored partition, the number of edges from each local source. */
  bySource: Slice<'i32'>[];
  degrees: Degrees;
}

/** Adds to `counts` the sizes of the partition's groups, for the targets in one range. */
function addGroupSizes(heap: Heap, partition: EdgePartition, range: number, counts: Int32Array): void {
  const [vertices, cuts] = [heap.view(partition.targets.vertices), heap.view(partition.targets.cuts)];
  const offsets = heap.view(partition.offsets);
  for (let t = cuts[range], end = cuts[range + 1]; t < end; t++) counts[vertices[t]] += offsets[t + 1] - offsets[t];
}

const countBySource = defineTask('graph.countSources', (task, _shared: undefined, own: EdgePartition): Slice<'i32'> => {
  const counts = task.zeros('i32', own.sources.vertices.length);
  graphKernels(task.heap).countBySource(own.localSources.offset, own.edges, counts.offset);
  task.rows = own.edges;
  return counts;
});

const countRange = defineTask('graph.degrees', (task, { ranges, arcs, bySource, degrees }: DegreeInput): void => {
  const { heap, partition: range } = task;
  const [start, end] = boundsOf(ranges, range);
  const degree = heap.view(degrees.degree);
  const inDegree = heap.view(degrees.inDegree).fill(0, start, end);
  const outDegree = heap.view(degrees.outDegree).fill(0, start, end);
  bySource.forEach((slice, p) => {
    const { sources } = arcs[p];
    const [vertices, cuts, counts] = [heap.view(sources.vertices), heap.view(sources.cuts), heap.view(slice)];
    for (let s = cuts[range]; s < cuts[range + 1]; s++) outDegree[vertices[s]] += counts[s];
    addGroupSizes(heap, arcs[p], range, inDegree);
  });
  for (let v = start; v < end; v++) degree[v] = inDegree[v] + outDegree[v];
  const back = arcs.slice(bySource.length);
  for (const partition of back) addGroupSizes(heap, partition, range, inDegree);
  if (back.length > 0) outDegree.set(inDegree.subarray(start, end), start);
  task.rows = end - start;
});

async function countDegrees(
  procedure: Procedure,
  {
    ranges,
    partitions,
    arcs,
  }: { ranges: VertexRanges } & Record<'partitions' | 'arcs', readonly Block<EdgePartition>[]>,
): Promise<Degrees> {
  const bySource = await procedure.stage({
    name: 'Count out-edges',
    task: countBySource,
    shared: undefined,
    partitions,
  });
  const allocate = (): Slice<'i32'> => procedure.allocate('i32', ranges.vertexCount);
  const degrees = { degree: allocate(), inDegree: allocate(), outDegree: allocate() };
  const shared = { ranges, arcs, bySource, degrees };
  await procedure.stage({ name: 'Add up the degrees', task: countRange, shared, partitions: ranges.count });
  return degrees;
}

export function degreesOf(structure: Structure): Block<Degrees> {
  const { planner, vertices, partitions } = structure;
  const arcs = arcsOf(structure, 'out').partitions;
  return planner.procedure('Degrees', countDegrees, { ranges: vertices.ranges, partitions, arcs });
}
