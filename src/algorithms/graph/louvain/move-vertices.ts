import { allocateArray, allocateZeros } from '../../../engine/data/columns/scratch.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { fillShuffled, seededRandom } from '../../../engine/graph/random.ts';
import { viewAdjacency } from '../../../engine/graph/partitions/adjacency.ts';
import type { Communities, Level } from './level.ts';

/** A move must gain this much of the vertex's strength, so that rounding cannot send it to and fro. */
const MIN_GAIN = 1e-10;

export interface Moving {
  level: Level;
  resolution: number;
  seed: number;
  /** Where the vertices start: in the community `above` of their community `own`. By default each is alone. */
  start?: { own: Communities; above: Communities };
}

/** Gives a function that puts a vertex in the neighbouring community where it adds most, and says whether it moved. */
function mover(task: TaskContext, { level, resolution }: Moving, labels: Int32Array): (v: number) => boolean {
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
    const pull = strengths[v] * penalty;
    totals[current] -= strengths[v];
    let best = current;
    let bestGain = links[current] - pull * totals[current] + MIN_GAIN * strengths[v];
    for (let i = 0; i < candidates; i++) {
      const community = linked[i];
      const gain = links[community] - pull * totals[community];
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
export const moveVertices = defineTask('louvain.move', (task, moving: Moving): Communities => {
  const { starts, ends, neighbors } = viewAdjacency(task.heap, moving.level.adjacency);
  const count = (task.rows = starts.length);
  const [labels, slice] = allocateArray(task, 'i32', count);
  const own = moving.start && task.heap.view(moving.start.own.labels);
  const above = moving.start && task.heap.view(moving.start.above.labels);
  for (let v = 0; v < count; v++) labels[v] = own && above ? above[own[v]] : v;

  const move = mover(task, moving, labels);
  const ring = fillShuffled(allocateArray(task, 'i32', count)[0], seededRandom(moving.seed, count));
  const isWaiting = allocateArray(task, 'u8', count)[0].fill(1);
  for (let head = 0, waiting = count; waiting > 0;) {
    if ((head & 0x3ff) === 0) task.checkCancelled();
    const v = ring[head];
    head = (head + 1) % count;
    waiting--;
    isWaiting[v] = 0;
    if (!move(v)) continue;
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      if (isWaiting[u] || labels[u] === labels[v]) continue;
      isWaiting[u] = 1;
      ring[(head + waiting++) % count] = u;
    }
  }
  return { labels: slice, count: renumber(task, labels) };
});
