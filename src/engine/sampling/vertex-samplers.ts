// Vertex samplers. Each visits vertices in an order that depends only on the seed and the graph, and stops when it has
// enough, so a smaller sample lies within a larger one. Methods: Leskovec and Faloutsos, 2006.
import { mix32 } from '../core/common/murmur.ts';
import { fillShuffled, seededRandom } from '../core/common/random.ts';
import type { TaskContext } from '../core/executor/task.ts';
import { allocateArray, GrowingArray } from '../data/columns/scratch.ts';
import type { AdjacencyView } from '../graph/edges/adjacency.ts';

/** Forest fire: the probability that a vertex burns one more neighbour. */
const BURN_PROBABILITY = 0.7;
const MAX_BURNT_NEIGHBORS = 64;
const RESTART_PROBABILITY = 0.15;
/** A walk that finds no new vertex in this many steps is stuck, as in a small component, and starts elsewhere. */
const MAX_STALLED_STEPS = 100;
const CANCEL_CHECK_MASK = 0xfff;

/** The vertices chosen so far. */
export class VertexSample {
  readonly random: () => number;
  private readonly shuffled: Int32Array;
  private nextShuffled = 0;
  private count = 0;

  /** `flags` starts as zeros, one for each vertex. */
  constructor(
    readonly task: TaskContext,
    readonly flags: Uint8Array,
    private readonly wanted: number,
    readonly seed: number,
  ) {
    this.random = seededRandom(seed);
    this.shuffled = fillShuffled(allocateArray(task, 'i32', flags.length)[0], seededRandom(seed, 1));
  }

  get isComplete(): boolean {
    return this.count >= this.wanted;
  }

  add(vertex: number): void {
    this.flags[vertex] = 1;
    if ((++this.count & CANCEL_CHECK_MASK) === 0) this.task.checkCancelled();
  }

  /** Adds a random vertex of those not yet chosen. */
  addRandom(): number {
    while (this.flags[this.shuffled[this.nextShuffled]]) this.nextShuffled++;
    const vertex = this.shuffled[this.nextShuffled];
    this.add(vertex);
    return vertex;
  }
}

/** Ranks v's neighbours at random, whatever order the partitions listed them in. No two get the same rank. */
export function neighborRank(seed: number, v: number, neighbor: number): number {
  return mix32(mix32(mix32(seed) + v) ^ mix32(neighbor));
}

export function chooseUniformly(sample: VertexSample): void {
  while (!sample.isComplete) sample.addRandom();
}

/** Each vertex burns a geometric number of its unburnt neighbours. A dead fire restarts at a random vertex. */
export function burnForest(sample: VertexSample, { starts, ends, neighbors }: AdjacencyView): void {
  const { flags, random, seed } = sample;
  const [queue] = allocateArray(sample.task, 'i32', flags.length);
  const [ranks, lit] = [new Int32Array(MAX_BURNT_NEIGHBORS), new Int32Array(MAX_BURNT_NEIGHBORS)];
  for (let head = 0, tail = 0; !sample.isComplete; head++) {
    if (head === tail) queue[tail++] = sample.addRandom();
    const v = queue[head];
    let wanted = 0;
    while (wanted < MAX_BURNT_NEIGHBORS && random() < BURN_PROBABILITY) wanted++;
    let found = 0;
    for (let i = starts[v], end = wanted > 0 ? ends[v] : 0; i < end; i++) {
      const u = neighbors[i];
      if (flags[u]) continue;
      const rank = neighborRank(seed, v, u);
      if (found === wanted && rank > ranks[found - 1]) continue;
      let place = found < wanted ? found++ : found - 1;
      for (; place > 0 && ranks[place - 1] > rank; place--) {
        ranks[place] = ranks[place - 1];
        lit[place] = lit[place - 1];
      }
      ranks[place] = rank;
      lit[place] = u;
    }
    for (let i = 0; i < found && !sample.isComplete; i++) sample.add((queue[tail++] = lit[i]));
  }
}

/** A random walk with restarts. */
export function walkRandomly(sample: VertexSample, { starts, ends, neighbors }: AdjacencyView): void {
  const { task, flags, random } = sample;
  // Neighbour lists are in partition order, which must not affect the sample. Each is sorted on first use.
  const sorted = new GrowingArray(task, 'i32');
  const sortedAt = allocateArray(task, 'i32', flags.length)[0].fill(-1);
  let sortedLength = 0;
  function stepFrom(v: number): number {
    const degree = ends[v] - starts[v];
    if (sortedAt[v] < 0) {
      sortedAt[v] = sortedLength;
      const list = sorted.reserve((sortedLength += degree)).subarray(sortedAt[v], sortedLength);
      list.set(neighbors.subarray(starts[v], ends[v]));
      list.sort();
    }
    return sorted.array[sortedAt[v] + Math.floor(random() * degree)];
  }
  while (!sample.isComplete) {
    const start = sample.addRandom();
    if (starts[start] === ends[start]) continue;
    for (let v = start, stall = 0; stall < MAX_STALLED_STEPS && !sample.isComplete; stall++) {
      v = random() < RESTART_PROBABILITY ? start : stepFrom(v);
      if (flags[v]) continue;
      sample.add(v);
      stall = -1;
    }
  }
}
