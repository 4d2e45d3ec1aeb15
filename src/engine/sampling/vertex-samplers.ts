// The ways to choose a graph's vertices. Each visits vertices in an order that depends on the seed and the graph alone,
// and stops when it has enough, so a smaller sample lies within a larger one. Methods: Leskovec and Faloutsos, 2006.
import { mix32 } from '../core/common/murmur.ts';
import { fillShuffled, seededRandom } from '../core/common/random.ts';
import type { TaskContext } from '../core/executor/task.ts';
import { allocateArray, GrowingArray } from '../data/columns/scratch.ts';
import type { AdjacencyView } from '../graph/edges/adjacency.ts';

/** After each neighbour that a vertex sets alight, the chance of one more. */
const SPREAD = 0.7;
const MAX_BURNT_NEIGHBORS = 64;
const RETURN_TO_START = 0.15;
/** A walk that finds nothing new for this long is in a corner or a small component, and starts elsewhere. */
const LONGEST_STALL = 100;
const CANCEL_CHECK_MASK = 0xfff;

/** The vertices chosen so far. */
export class Choice {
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
  addAny(): number {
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

export function chooseUniformly(choice: Choice): void {
  while (!choice.isComplete) choice.addAny();
}

/** Each burning vertex lights a geometric number of its unburnt neighbours. A fire that dies is lit again elsewhere. */
export function burnForest(choice: Choice, { starts, ends, neighbors }: AdjacencyView): void {
  const { flags, random, seed } = choice;
  const [queue] = allocateArray(choice.task, 'i32', flags.length);
  const [ranks, lit] = [new Int32Array(MAX_BURNT_NEIGHBORS), new Int32Array(MAX_BURNT_NEIGHBORS)];
  for (let head = 0, tail = 0; !choice.isComplete; head++) {
    if (head === tail) queue[tail++] = choice.addAny();
    const v = queue[head];
    let wanted = 0;
    while (wanted < MAX_BURNT_NEIGHBORS && random() < SPREAD) wanted++;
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
    for (let i = 0; i < found && !choice.isComplete; i++) choice.add((queue[tail++] = lit[i]));
  }
}

/** A walk that now and then returns to where it began. */
export function walkRandomly(choice: Choice, { starts, ends, neighbors }: AdjacencyView): void {
  const { task, flags, random } = choice;
  // The lists come in the partitions' order, so each is sorted when the walk first leaves its vertex.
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
  while (!choice.isComplete) {
    const start = choice.addAny();
    if (starts[start] === ends[start]) continue;
    for (let v = start, stall = 0; stall < LONGEST_STALL && !choice.isComplete; stall++) {
      v = random() < RETURN_TO_START ? start : stepFrom(v);
      if (flags[v]) continue;
      choice.add(v);
      stall = -1;
    }
  }
}
