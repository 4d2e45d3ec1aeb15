// Plain serial versions of the traversals that are quick enough for graphs on which Kindling shares the work.
import { uniformRandom } from '../../bench/harness/generators.ts';
import type { PlainGraph } from './graphs.ts';

type Edge = readonly [number, number, number];

function listsOf(count: number, edges: readonly Edge[]) {
  const lists = Array.from({ length: count }, () => [] as Edge[]);
  for (const edge of edges) lists[edge[0]].push(edge);
  return lists;
}

const reversed = (edges: readonly Edge[]) => edges.map(([u, v, weight]) => [v, u, weight] as const);

export function turned(graph: PlainGraph): PlainGraph {
  return { ...graph, edges: reversed(graph.edges) };
}

function outLists({ count, edges, directed }: PlainGraph) {
  return listsOf(count, directed ? edges : [...edges, ...reversed(edges)]);
}

/** Bellman and Ford's search, with a queue. */
export function distancesFrom(graph: PlainGraph, source: number, weighted = false) {
  const lists = outLists(graph);
  const distances = lists.map((_, v) => (v === source ? 0 : Infinity));
  const queue = new Set([source]);
  for (const u of queue) {
    queue.delete(u);
    for (const [, v, weight] of lists[u]) {
      const distance = distances[u] + (weighted ? weight : 1);
      if (distance >= distances[v]) continue;
      distances[v] = distance;
      queue.add(v);
    }
  }
  return distances;
}

/** Kosaraju's two searches. Each vertex gets the least of its component. */
export function components(graph: PlainGraph) {
  const [forward, backward] = [outLists(graph), outLists(turned(graph))];
  const finished: number[] = [];
  const isSeen = new Uint8Array(graph.count);
  for (const stack = forward.map((_, v) => v); stack.length > 0;) {
    const v = stack.pop()!;
    if (v < 0) finished.push(~v);
    else if (!isSeen[v]) {
      isSeen[v] = 1;
      stack.push(~v);
      for (const [, u] of forward[v]) stack.push(u);
    }
  }
  const labels = forward.map(() => -1);
  for (const root of finished.reverse()) {
    if (labels[root] >= 0) continue;
    const members = new Set([root]);
    for (const v of members) for (const [, u] of backward[v]) if (labels[u] < 0) members.add(u);
    const least = [...members].reduce((a, b) => Math.min(a, b));
    for (const v of members) labels[v] = least;
  }
  return labels;
}

function neighborSets(graph: PlainGraph) {
  return outLists({ ...graph, directed: false }).map(
    (list, v) => new Set(list.map(([, u]) => u).filter((u) => u !== v)),
  );
}

export function cores(graph: PlainGraph) {
  const sets = neighborSets(graph);
  const found = sets.map(() => -1);
  for (let k = 0; found.includes(-1); k++) {
    const queue = new Set([...sets.keys()].filter((v) => found[v] < 0 && sets[v].size <= k));
    for (const v of queue) {
      found[v] = k;
      for (const u of sets[v]) if (sets[u].delete(v) && sets[u].size <= k) queue.add(u);
    }
  }
  return found;
}

export function triangles(graph: PlainGraph) {
  const sets = neighborSets(graph);
  const later = sets.map((set, v) => [...set].filter((u) => (sets[u].size - set.size || u - v) > 0));
  const counts = sets.map(() => 0);
  later.forEach((near, v) => {
    for (const u of near)
      for (const w of later[u]) if (sets[v].has(w)) for (const corner of [u, v, w]) counts[corner]++;
  });
  return counts;
}

/**
 * A dense, skewed core with loops and parallel edges, from which hang a long cycle, a chain that leads in, one that leads
 * out, and small cycles that do either. So a search is narrow, then wide, and then narrow again.
 */
export function coreWithTails(seed: number, coreSize: number, directed: boolean): PlainGraph {
  const random = uniformRandom(seed);
  const inCore = () => Math.floor(coreSize * random() ** 2);
  const weight = () => (random() < 0.01 ? 0 : 10 * random());
  const edges: Edge[] = Array.from({ length: 18 * coreSize }, () => [inCore(), inCore(), weight()]);
  let count = coreSize;
  const chain = (length: number) => Array.from({ length }, () => count++);
  const link = (...path: number[]) => path.slice(1).forEach((v, i) => edges.push([path[i], v, weight()]));
  link(inCore(), ...chain(40), inCore());
  link(...chain(30), inCore());
  link(inCore(), ...chain(30));
  for (let i = 0; i < 10; i++) {
    const cycle = chain(3);
    link(...cycle, cycle[0]);
    if (i % 3 === 0) link(cycle[1], inCore());
    if (i % 3 === 1) link(inCore(), cycle[1]);
  }
  return { count, edges, directed };
}
