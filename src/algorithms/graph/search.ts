/**
 * Finds the shortest paths from one vertex: breadth first in O(vertices + edges), or with weights by Dijkstra's method
 * (1959) in O(edges × log vertices). One search is one task, since in a deep graph each step is too small to share out.
 */
import { allocateArray } from '../../engine/data/columns/scratch.ts';
import type { TaskContext } from '../../engine/core/executor/task.ts';
import { viewAdjacency, type Adjacency, type AdjacencyView } from '../../engine/graph/partitions/adjacency.ts';
import type { Slice } from '../../engine/core/memory/slice.ts';

export interface Search {
  adjacency: Adjacency;
  source: number;
  /** The search ends once this vertex has its distance. */
  target?: number;
  /** Without weights: vertices further away than this are left unreached. */
  mostHops?: number;
}

interface Tree {
  distances: Float64Array;
  /** For each vertex that was reached, other than the source, the one before it. */
  previous: Int32Array;
}

/** A binary heap of vertices, the nearest first, in which a vertex moves up when its distance falls. */
class NearestFirst {
  size = 0;
  private readonly heap: Int32Array;
  private readonly places: Int32Array;

  constructor(
    task: TaskContext,
    private readonly distances: Float64Array,
  ) {
    [this.heap] = allocateArray(task, 'i32', distances.length);
    this.places = allocateArray(task, 'i32', distances.length)[0].fill(-1);
  }

  offer(v: number): void {
    const { heap, distances } = this;
    let place = this.places[v] < 0 ? this.size++ : this.places[v];
    for (; place > 0 && distances[heap[(place - 1) >> 1]] > distances[v]; place = (place - 1) >> 1) {
      this.put(heap[(place - 1) >> 1], place);
    }
    this.put(v, place);
  }

  take(): number {
    const { heap, distances } = this;
    const nearest = heap[0];
    const last = heap[--this.size];
    let place = 0;
    for (let child = 1; child < this.size; child = 2 * place + 1) {
      if (child + 1 < this.size && distances[heap[child + 1]] < distances[heap[child]]) child++;
      if (distances[heap[child]] >= distances[last]) break;
      this.put(heap[child], place);
      place = child;
    }
    this.put(last, place);
    return nearest;
  }

  private put(v: number, place: number): void {
    this.heap[place] = v;
    this.places[v] = place;
  }
}

function searchByWeight(task: TaskContext, lists: AdjacencyView, { source, target }: Search, tree: Tree): void {
  const { starts, ends, neighbors, weights } = lists;
  const { distances, previous } = tree;
  const frontier = new NearestFirst(task, distances);
  for (frontier.offer(source); frontier.size > 0;) {
    const v = frontier.take();
    if (v === target) return;
    if ((task.rows++ & 0xfff) === 0) task.checkCancelled();
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      const distance = distances[v] + weights![i];
      if (distance >= distances[u]) continue;
      distances[u] = distance;
      previous[u] = v;
      frontier.offer(u);
    }
  }
}

function searchByHops(task: TaskContext, lists: AdjacencyView, search: Search, { distances, previous }: Tree): void {
  const { starts, ends, neighbors } = lists;
  const { source, target = -1, mostHops = Infinity } = search;
  const [queue] = allocateArray(task, 'i32', starts.length);
  queue[0] = source;
  for (let next = 0, queued = 1; next < queued; next++) {
    const v = queue[next];
    if (v === target || distances[v] >= mostHops) return;
    if ((task.rows++ & 0xfff) === 0) task.checkCancelled();
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      if (distances[u] < Infinity) continue;
      distances[u] = distances[v] + 1;
      previous[u] = v;
      queue[queued++] = u;
    }
  }
}

/** A distance is Infinity where the search did not get. */
export function searchFrom(task: TaskContext, search: Search): Tree & { slice: Slice<'f64'> } {
  const lists = viewAdjacency(task.heap, search.adjacency);
  const [distances, slice] = allocateArray(task, 'f64', lists.starts.length);
  const tree = { distances, previous: allocateArray(task, 'i32', distances.length)[0] };
  distances.fill(Infinity)[search.source] = 0;
  (lists.weights ? searchByWeight : searchByHops)(task, lists, search, tree);
  return { ...tree, slice };
}
