// graphology on an edge list. The arguments are its path, and then the names of the works to time.
import { readFileSync } from 'node:fs';
import Graph from 'graphology';
import louvain from 'graphology-communities-louvain';
import { countConnectedComponents } from 'graphology-components';
import pagerank from 'graphology-metrics/centrality/pagerank.js';
import { RESULT_MARKER } from '../harness/result.ts';
import type { Timing } from '../harness/suite.ts';

const [path, ...asked] = process.argv.slice(2);

function load(type: 'directed' | 'undirected'): Graph {
  const graph = new Graph({ type, multi: true });
  for (const line of readFileSync(path, 'utf8').trimEnd().split('\n')) {
    const [source, target] = line.split(' ');
    graph.mergeEdge(source, target);
  }
  return graph;
}

/** One warm run only, since each takes seconds. */
function timed(work: () => number): Timing<number> {
  const [first, warm] = [0, 1].map(() => {
    const start = performance.now();
    return { value: work(), milliseconds: performance.now() - start };
  });
  return { first: first.milliseconds, median: warm.milliseconds, value: warm.value };
}

let directed: Graph;
const timings: Record<string, Timing<number>> = { load: timed(() => (directed = load('directed')).size) };
const works: Record<string, () => Timing<number>> = {
  // Its tolerance is for each vertex, and Kindling's for them all.
  converged: () =>
    timed(() => {
      const ranks = pagerank(directed, { getEdgeWeight: null, tolerance: 1e-6 / directed.order, maxIterations: 1000 });
      return Object.values(ranks).reduce((a, b) => Math.max(a, b));
    }),
  components: () => timed(() => countConnectedComponents(directed)),
  louvain() {
    const undirected = load('undirected');
    return timed(() => louvain.detailed(undirected, { getEdgeWeight: null }).modularity);
  },
};
for (const name of asked) if (name in works) timings[name] = works[name]();
console.log(RESULT_MARKER, JSON.stringify(timings));
