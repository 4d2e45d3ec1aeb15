import { allocateArray, allocateZeros } from '../../../engine/data/columns/scratch.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { viewAdjacency, type Adjacency } from '../../../engine/graph/partitions/adjacency.ts';
import { countsToStarts } from '../../../engine/graph/partitions/edge-partition.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';

/** An undirected graph, whose vertices may each stand for a community of the level below. */
export interface Level {
  adjacency: Adjacency;
  /** The weight of the ends of edges at each vertex, with those inside it. */
  strengths: Slice<'f64'>;
}

/** Communities numbered from 0. */
export interface Communities {
  labels: Slice<'i32'>;
  count: number;
}

/** `endsPerLoop` makes a loop count at both of its ends, whether the lists hold it once or twice. */
export const firstLevel = defineTask(
  'louvain.start',
  (task, { adjacency, endsPerLoop }: { adjacency: Adjacency; endsPerLoop: number }): Level => {
    const { starts, ends, neighbors, weights } = viewAdjacency(task.heap, adjacency);
    const [totals, strengths] = allocateArray(task, 'f64', starts.length);
    for (let v = 0; v < starts.length; v++) {
      let total = 0;
      for (let i = starts[v], end = ends[v]; i < end; i++) {
        total += (weights ? weights[i] : 1) * (neighbors[i] === v ? endsPerLoop : 1);
      }
      totals[v] = total;
    }
    task.rows = starts.length;
    return { adjacency, strengths };
  },
);

/** The graph of the communities. Edges within one are left out, since no later move depends on them. */
export const mergeCommunities = defineTask(
  'louvain.merge',
  (task, { level, communities }: { level: Level; communities: Communities }): Level => {
    const { starts, ends, neighbors, weights } = viewAdjacency(task.heap, level.adjacency);
    const [labels, strengths] = [task.heap.view(communities.labels), task.heap.view(level.strengths)];
    const { count } = communities;
    const [memberStarts] = allocateZeros(task, 'i32', count + 1);
    const [members] = allocateArray(task, 'i32', labels.length);
    for (let v = 0; v < labels.length; v++) memberStarts[labels[v] + 1]++;
    countsToStarts(memberStarts);
    for (let v = 0; v < labels.length; v++) members[memberStarts[labels[v] + 1]++] = v;

    const room = Math.min(neighbors.length, count * count);
    const [bounds, offsets] = allocateZeros(task, 'i32', count + 1);
    const [totals, mergedStrengths] = allocateZeros(task, 'f64', count);
    const [others, mergedNeighbors] = allocateArray(task, 'i32', room);
    const [sums, mergedWeights] = allocateArray(task, 'f64', room);
    const placeOf = allocateArray(task, 'i32', count)[0].fill(-1);
    let size = 0;
    for (let community = 0; community < count; community++) {
      for (let m = memberStarts[community]; m < memberStarts[community + 1]; m++) {
        if ((m & 0xfff) === 0) task.checkCancelled();
        const v = members[m];
        totals[community] += strengths[v];
        for (let i = starts[v], end = ends[v]; i < end; i++) {
          const other = labels[neighbors[i]];
          if (other === community) continue;
          if (placeOf[other] < bounds[community]) {
            others[size] = other;
            sums[size] = 0;
            placeOf[other] = size++;
          }
          sums[placeOf[other]] += weights ? weights[i] : 1;
        }
      }
      bounds[community + 1] = size;
    }
    task.rows = labels.length;
    const adjacency = {
      starts: subslice(offsets, 0, count),
      ends: subslice(offsets, 1),
      neighbors: subslice(mergedNeighbors, 0, size),
      weights: subslice(mergedWeights, 0, size),
    };
    return { adjacency, strengths: mergedStrengths };
  },
);
