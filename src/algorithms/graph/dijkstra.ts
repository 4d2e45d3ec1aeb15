// Shortest paths by weight in one task, in O(edges × log vertices). Method: Dijkstra, 1959.
import type { TaskContext } from '../../engine/core/executor/task.ts';
import { allocateArray, allocateZeros } from '../../engine/data/columns/scratch.ts';
import type { AdjacencyView } from '../../engine/graph/edges/adjacency.ts';

/** A min-heap of vertices by distance. Pushing a vertex again moves it up after its distance has decreased. */
export class VertexHeap {
  size = 0;
  /** From place 1 on. The distances lie beside the vertices, so that a comparison stays within the cache. */
  private readonly vertices: Int32Array;
  private readonly keys: Float64Array;
  /** 0 for a vertex that was never pushed. */
  private readonly places: Int32Array;

  constructor(task: TaskContext, vertexCount: number) {
    [this.vertices] = allocateArray(task, 'i32', vertexCount + 1);
    [this.keys] = allocateArray(task, 'f64', vertexCount + 1);
    [this.places] = allocateZeros(task, 'i32', vertexCount);
  }

  push(v: number, distance: number): void {
    this.raise(v, distance, this.places[v] || ++this.size);
  }

  /** The hole sinks to the bottom without a branch to mispredict, and the last vertex then rises from there. */
  pop(): number {
    const { vertices, keys } = this;
    const nearest = vertices[1];
    const last = this.size--;
    let place = 1;
    for (let child = 2; child < last; child = 2 * place) {
      child += Number(keys[child + 1] < keys[child]);
      this.put(vertices[child], keys[child], place);
      place = child;
    }
    if (place < last) this.raise(vertices[last], keys[last], place);
    return nearest;
  }

  private raise(v: number, distance: number, from: number): void {
    const { vertices, keys } = this;
    let place = from;
    for (; place > 1 && keys[place >> 1] > distance; place >>= 1)
      this.put(vertices[place >> 1], keys[place >> 1], place);
    this.put(v, distance, place);
  }

  private put(v: number, distance: number, place: number): void {
    this.vertices[place] = v;
    this.keys[place] = distance;
    this.places[v] = place;
  }
}

interface DijkstraOptions {
  /** The search ends once this vertex has its distance. */
  target?: number;
  /** Gets, for each vertex that is reached, the one before it. */
  previous?: Int32Array;
  /** The search pauses once this many vertices are waiting. */
  maxWaiting?: number;
  /** Gets the distance of each vertex whose edges have been followed. */
  followedAt?: Float64Array;
}

/** Follows the edges of the nearest vertex in `waiting`, again and again, lowering `distances`. */
export function followNearest(
  task: TaskContext,
  { starts, ends, neighbors, weights }: AdjacencyView,
  distances: Float64Array,
  waiting: VertexHeap,
  { target = -1, previous, maxWaiting = Infinity, followedAt }: DijkstraOptions,
): void {
  while (waiting.size > 0 && waiting.size < maxWaiting) {
    const v = waiting.pop();
    if (v === target) return;
    if ((task.rows++ & 0xfff) === 0) task.checkCancelled();
    const own = distances[v];
    for (let i = starts[v], end = ends[v]; i < end; i++) {
      const u = neighbors[i];
      const distance = own + weights![i];
      if (distance >= distances[u]) continue;
      distances[u] = distance;
      if (previous) previous[u] = v;
      waiting.push(u, distance);
    }
    if (followedAt) followedAt[v] = own;
  }
}
