import type { Block } from '../../core/driver/dataset.ts';
import type { Planner, Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { countsToStarts, type EdgePartition } from '../partitions/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';

/** The arcs at one end of each vertex, in the order of their partitions. A sparse superstep reads the active ones'. */
export interface ArcsByVertex {
  /** Vertex v has the entries `offsets[v]` up to `offsets[v + 1]` of the other arrays. */
  offsets: Slice<'i32'>;
  otherEnds: Slice<'i32'>;
  partitionIds: Slice<'u16'>;
  /** Each arc's position in its partition. Empty unless it was asked for. */
  edges: Slice<'i32'>;
}

interface Input<Partition> {
  ranges: VertexRanges;
  /** Grouped by the end that is to be indexed. */
  partitions: readonly Partition[];
  /** Whether the partitions are reversed ones, whose `origins` give the arcs' positions. */
  isReversed: boolean;
  listsEdges: boolean;
}

const indexRange = defineTask('pregel.index', (task, input: Input<EdgePartition> & { index: ArcsByVertex }) => {
  const { heap, partition: range } = task;
  const { index, isReversed, listsEdges } = input;
  const [start, end] = boundsOf(input.ranges, range);
  const [otherEnds, partitionIds, edges] = [index.otherEnds, index.partitionIds, index.edges].map((slice) =>
    heap.view(slice),
  );
  const groups = input.partitions.map(({ targets, offsets }) => {
    const cuts = heap.view(targets.cuts);
    return {
      ends: heap.view(targets.vertices),
      offsets: heap.view(offsets),
      first: cuts[range],
      last: cuts[range + 1],
    };
  });
  // A range writes only its own vertices' end offsets. `offsets[start]` is written by the previous range.
  const next = heap
    .view(index.offsets)
    .subarray(start, end + 1)
    .fill(0, 1);
  for (const { ends, offsets, first, last } of groups) {
    for (let t = first; t < last; t++) next[ends[t] - start + 1] += offsets[t + 1] - offsets[t];
    task.rows += offsets[last] - offsets[first];
  }
  countsToStarts(next, sumOf(groups.map(({ offsets, first }) => offsets[first])));
  groups.forEach(({ ends, offsets, first, last }, p) => {
    const partition = input.partitions[p];
    const [sources, localSources] = [heap.view(partition.sources.vertices), heap.view(partition.localSources)];
    const origins = isReversed ? heap.view(partition.origins!) : undefined;
    task.checkCancelled();
    for (let t = first; t < last; t++) {
      let entry = next[ends[t] - start + 1];
      for (let arc = offsets[t], stop = offsets[t + 1]; arc < stop; arc++, entry++) {
        otherEnds[entry] = sources[localSources[arc]];
        partitionIds[entry] = p;
        if (listsEdges) edges[entry] = origins ? origins[arc] : arc;
      }
      next[ends[t] - start + 1] = entry;
    }
  });
});

async function indexArcs(procedure: Procedure, input: Input<Block<EdgePartition>>): Promise<ArcsByVertex> {
  const { ranges, partitions, listsEdges } = input;
  const arcs = sumOf((await procedure.summarize(partitions)).map(({ edges }) => edges));
  const index = {
    offsets: procedure.allocate('i32', ranges.vertexCount + 1),
    otherEnds: procedure.allocate('i32', arcs),
    partitionIds: procedure.allocate('u16', arcs),
    edges: procedure.allocate('i32', listsEdges ? arcs : 0),
  };
  procedure.heap.view(index.offsets)[0] = 0;
  const shared = { ...input, index };
  await procedure.stage({ name: 'Index the edges by vertex', task: indexRange, shared, partitions: ranges.count });
  return index;
}

export function arcsByVertex(planner: Planner, input: Input<Block<EdgePartition>>): Block<ArcsByVertex> {
  return planner.procedure('Edges by vertex', indexArcs, input);
}
