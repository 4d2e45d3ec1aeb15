// Slow and plain versions, straight from the definitions. They share nothing with the engine.
import type { PlainGraph } from './graphs.ts';

export function range(count: number) {
  return Array.from({ length: count }, (_, i) => i);
}

export function sum(values: readonly number[]) {
  return values.reduce((a, b) => a + b, 0);
}

export function arcs({ edges, directed }: PlainGraph) {
  return edges.flatMap(([u, v, w]) =>
    directed || u === v
      ? [[u, v, w]]
      : [
          [u, v, w],
          [v, u, w],
        ],
  );
}

/** Floyd and Warshall. */
export function distances(graph: PlainGraph, weighted = false) {
  const all = range(graph.count);
  const table = all.map((u) => all.map((v) => (u === v ? 0 : Infinity)));
  for (const [u, v, w] of arcs(graph)) table[u][v] = Math.min(table[u][v], weighted ? w : 1);
  for (const k of all)
    for (const u of all) for (const v of all) table[u][v] = Math.min(table[u][v], table[u][k] + table[k][v]);
  return table;
}

export function components(graph: PlainGraph) {
  const table = distances(graph);
  return table.map((row, u) => row.findIndex((distance, v) => distance < Infinity && table[v][u] < Infinity));
}

export function pageRank(graph: PlainGraph, { rounds = 200, source = -1, weighted = false, damping = 0.85 } = {}) {
  const steps = arcs(graph).map(([u, v, w]) => [u, v, weighted ? w : 1]);
  const out = range(graph.count).fill(0);
  for (const [u, , w] of steps) out[u] += w;
  const reset = out.map((_, v) => (source < 0 ? 1 / graph.count : Number(v === source)));
  let ranks = reset;
  for (let round = 0; round < rounds; round++) {
    const stuck = sum(ranks.filter((_, v) => out[v] === 0));
    const next = reset.map((share) => share * (1 - damping + damping * stuck));
    for (const [u, v, w] of steps) if (w > 0) next[v] += (damping * ranks[u] * w) / out[u];
    ranks = next;
  }
  return ranks;
}

export function neighbors(graph: PlainGraph) {
  const steps = arcs({ ...graph, directed: false });
  return range(graph.count).map((u) => [...new Set(steps.filter(([a, b]) => a === u && b !== u).map(([, b]) => b))]);
}

/** For each vertex, the ordered pairs of its neighbours that an arc joins. */
export function linkedPairs(graph: PlainGraph) {
  const linked = new Set(arcs(graph).map(([u, v]) => `${u} ${v}`));
  return neighbors(graph).map((near) =>
    sum(near.map((a) => near.filter((b) => a !== b && linked.has(`${a} ${b}`)).length)),
  );
}

export function cores(graph: PlainGraph) {
  const near = neighbors(graph);
  const result = near.map(() => 0);
  for (let k = 1, left = range(graph.count); left.length > 0;) {
    const strong = left.filter((v) => near[v].filter((u) => left.includes(u)).length >= k);
    if (strong.length === left.length) {
      for (const v of left) result[v] = k;
      k++;
    }
    left = strong;
  }
  return result;
}

export function betweenness(graph: PlainGraph) {
  const all = range(graph.count);
  const hops = distances(graph);
  const steps = arcs(graph);
  const paths = all.map((s) => {
    const counts = all.map((t) => Number(t === s));
    const onTheWay = steps.filter(([u, v]) => hops[s][u] < Infinity && hops[s][u] + 1 === hops[s][v]);
    for (const [u, v] of onTheWay.sort(([a], [b]) => hops[s][a] - hops[s][b])) counts[v] += counts[u];
    return counts;
  });
  const share = (s: number, v: number, t: number) =>
    s !== v && t !== v && paths[s][t] > 0 && hops[s][v] + hops[v][t] === hops[s][t]
      ? (paths[s][v] * paths[v][t]) / paths[s][t]
      : 0;
  return all.map((v) => sum(all.flatMap((s) => all.map((t) => share(s, v, t)))) / (graph.directed ? 1 : 2));
}

export function hits(graph: PlainGraph, rounds: number) {
  const steps = arcs(graph);
  const spread = (values: number[], from: number) => {
    const next = values.map(() => 0);
    for (const arc of steps) next[arc[1 - from]] += values[arc[from]];
    const total = sum(next);
    return next.map((value) => value / total);
  };
  let hub = range(graph.count).map(() => 1);
  let authority = hub;
  for (let round = 0; round < rounds; round++) hub = spread((authority = spread(hub, 0)), 1);
  return { hub, authority };
}

export function modularity(
  edges: readonly (readonly number[])[],
  communityOf: (vertex: number) => unknown,
  resolution = 1,
) {
  const strengths = new Map<unknown, number>();
  let inside = 0;
  let total = 0;
  for (const [u, v, w = 1] of edges) {
    for (const end of [u, v]) strengths.set(communityOf(end), (strengths.get(communityOf(end)) ?? 0) + w);
    if (communityOf(u) === communityOf(v)) inside += w;
    total += w;
  }
  return inside / total - resolution * sum([...strengths.values()].map((strength) => (strength / (2 * total)) ** 2));
}

/** Cloning takes microseconds, which a state of plain numbers is spared. */
function copyOf(state: Record<string, unknown>) {
  return Object.values(state).every((value) => typeof value === 'number') ? { ...state } : structuredClone(state);
}

/** GraphX's Pregel, on states that are plain objects. Gives them with the number of messages in each superstep. */
export function pregel(
  graph: PlainGraph,
  { initialMessage, vertexProgram, sendMessage, mergeMessages, activeDirection, maxIter },
) {
  const states: Record<string, unknown>[] = range(graph.count).map((id) => ({ id }));
  const counts: number[] = [];
  let inbox = new Map(states.map((_, v) => [v, initialMessage]));
  for (let step = 0; inbox.size > 0 && step <= maxIter; step++) {
    for (const [v, message] of inbox) Object.assign(states[v], vertexProgram(copyOf(states[v]), message));
    const next = new Map();
    counts.push(0);
    const sender = (v: number) => (message: unknown) => {
      counts[step]++;
      next.set(v, next.has(v) ? mergeMessages(next.get(v), message) : message);
    };
    for (const [u, v, weight] of arcs(graph)) {
      const [out, into] = [inbox.has(u), inbox.has(v)];
      if (!{ out, in: into, either: out || into, both: out && into }[activeDirection]) continue;
      const [src, dst] = [states[u], states[v]].map(copyOf);
      sendMessage({ src, dst, attr: { weight }, sendToSrc: sender(u), sendToDst: sender(v) });
    }
    inbox = next;
  }
  return { states, counts };
}
