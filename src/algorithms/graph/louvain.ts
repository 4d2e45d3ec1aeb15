/**
 * Finds communities of high modularity, each labelled with its least id.
 *
 *   modularity = sum over communities of (weight inside / m - resolution * (strength / 2m)²)
 *
 * `m` is the weight of all edges, whose direction is ignored. Vertices move to the best neighbouring community, each
 * community becomes a vertex, and so on until none moves. On the way back down, each level's vertices may move once
 * more. Every move depends on the last, so a level is one task; it takes about O(edges).
 * Method: Blondel and others, 2008, with the queue of Ozaki and others, 2016, and the refinement of Rotta and Noack,
 * 2011.
 */
import { fillShuffled, seededRandom } from '../../engine/core/common/random.ts';
import type { Block } from '../../engine/core/driver/dataset.ts';
import type { Procedure } from '../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../engine/core/executor/task.ts';
import { subslice, type Slice } from '../../engine/core/memory/slice.ts';
import { allocateArray, allocateZeros } from '../../engine/data/columns/scratch.ts';
import { adjacencyOf, endsPerLoopEntry, viewAdjacency, type Adjacency } from '../../engine/graph/edges/adjacency.ts';
import { edgeWeights } from '../../engine/graph/edges/weights.ts';
import { defineGraphOperator } from '../../engine/graph/graph.ts';
import { countsToStarts } from '../../engine/graph/partitions/edge-partition.ts';
import { withGroups } from './labels.ts';

/** An undirected graph, whose vertices may each stand for a community of the level below. */
interface Level {
  adjacency: Adjacency;
  /** Each vertex's weighted degree, including the edges inside the community that it stands for. */
  strengths: Slice<'f64'>;
}

/** Communities numbered from 0. */
interface Communities {
  labels: Slice<'i32'>;
  count: number;
}

/** `endsPerLoop` makes a loop count at both of its ends, whether the lists hold it once or twice. */
const firstLevel = defineTask(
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
const mergeCommunities = defineTask(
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

/** A move must gain this fraction of the vertex's strength, so that rounding cannot make the vertex oscillate. */
const MIN_GAIN = 1e-10;

interface MoveInput {
  level: Level;
  resolution: number;
  seed: number;
  /** Each vertex starts in the community `above.labels[own.labels[v]]`. By default each starts in its own. */
  start?: { own: Communities; above: Communities };
}

/** Gives a function that puts a vertex in the neighbouring community where it adds most, and says whether it moved. */
function vertexMover(task: TaskContext, { level, resolution }: MoveInput, labels: Int32Array): (v: number) => boolean {
  const { starts, ends, neighbors, weights } = viewAdjacency(task.heap, level.adjacency);
  const strengths = task.heap.view(level.strengths);
  const [totals] = allocateZeros(task, 'f64', labels.length);
  const [links] = allocateZeros(task, 'f64', labels.length);
  const [linked] = allocateArray(task, 'i32', labels.length);
  for (let v = 0; v < labels.length; v++) totals[labels[v]] += strengths[v];
  const penalty = resolution / (totals.reduce((sum, total) => sum + total, 0) || 1);

  return (v) => {
    let candidates = 0;
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const weight = weights ? weights[i] : 1;
      if (neighbors[i] === v || weight === 0) continue;
      const community = labels[neighbors[i]];
      if (links[community] === 0) linked[candidates++] = community;
      links[community] += weight;
    }
    const current = labels[v];
    const strengthPenalty = strengths[v] * penalty;
    totals[current] -= strengths[v];
    let best = current;
    let bestGain = links[current] - strengthPenalty * totals[current] + MIN_GAIN * strengths[v];
    for (let i = 0; i < candidates; i++) {
      const community = linked[i];
      const gain = links[community] - strengthPenalty * totals[community];
      links[community] = 0;
      if (gain <= bestGain) continue;
      best = community;
      bestGain = gain;
    }
    totals[best] += strengths[v];
    labels[v] = best;
    return best !== current;
  };
}

function renumber(task: TaskContext, labels: Int32Array): number {
  const numbers = allocateArray(task, 'i32', labels.length)[0].fill(-1);
  let count = 0;
  for (let v = 0; v < labels.length; v++) {
    if (numbers[labels[v]] < 0) numbers[labels[v]] = count++;
    labels[v] = numbers[labels[v]];
  }
  return count;
}

/** Visits every vertex once, and again only after a neighbour has left for another community. */
const moveVertices = defineTask('louvain.move', (task, input: MoveInput): Communities => {
  const { starts, ends, neighbors } = viewAdjacency(task.heap, input.level.adjacency);
  const count = (task.rows = starts.length);
  const [labels, slice] = allocateArray(task, 'i32', count);
  const own = input.start && task.heap.view(input.start.own.labels);
  const above = input.start && task.heap.view(input.start.above.labels);
  for (let v = 0; v < count; v++) labels[v] = own && above ? above[own[v]] : v;

  const move = vertexMover(task, input, labels);
  const queue = fillShuffled(allocateArray(task, 'i32', count)[0], seededRandom(input.seed, count));
  const isQueued = allocateArray(task, 'u8', count)[0].fill(1);
  for (let head = 0, queued = count; queued > 0;) {
    if ((head & 0x3ff) === 0) task.checkCancelled();
    const v = queue[head];
    head = (head + 1) % count;
    queued--;
    isQueued[v] = 0;
    if (!move(v)) continue;
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      if (isQueued[u] || labels[u] === labels[v]) continue;
      isQueued[u] = 1;
      queue[(head + queued++) % count] = u;
    }
  }
  return { labels: slice, count: renumber(task, labels) };
});

interface LouvainSettings {
  weight?: string;
  resolution: number;
  seed: number;
  as: string;
}

async function findCommunities(
  procedure: Procedure,
  input: { adjacency: Block<Adjacency>; endsPerLoop: number; resolution: number; seed: number },
): Promise<Communities> {
  const { adjacency, endsPerLoop, resolution, seed } = input;
  let passes = 0;

  async function move(level: Level, start?: MoveInput['start']): Promise<Communities> {
    const name = `Louvain: ${start ? 'refine' : 'move'}`;
    const shared = { level, resolution, seed, start };
    const [communities] = await procedure.stage({ name, task: moveVertices, shared, partitions: 1 });
    procedure.reportIteration(++passes, { communities: communities.count });
    return communities;
  }

  async function cluster(level: Level): Promise<Communities> {
    const own = await move(level);
    if (own.count === own.labels.length) return own;
    const shared = { level, communities: own };
    const [merged] = await procedure.stage({ name: 'Louvain: merge', task: mergeCommunities, shared, partitions: 1 });
    const above = await cluster(merged);
    procedure.free(merged);
    return move(level, { own, above });
  }

  const shared = { adjacency, endsPerLoop };
  const [level] = await procedure.stage({ name: 'Louvain: start', task: firstLevel, shared, partitions: 1 });
  return cluster(level);
}

export const louvain = defineGraphOperator(
  'louvain',
  (job, graph, { weight, resolution, seed, as }: LouvainSettings) => {
    const adjacency = adjacencyOf(graph.structure, 'either', edgeWeights(job, graph, weight));
    const input = { adjacency, endsPerLoop: endsPerLoopEntry(graph.structure), resolution, seed };
    return withGroups(job, graph, job.procedure('Louvain', findCommunities, input), { as, byMinId: true });
  },
);
