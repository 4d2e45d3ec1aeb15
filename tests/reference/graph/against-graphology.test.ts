import Graphology from 'graphology';
import louvain from 'graphology-communities-louvain';
import { coreNumber } from 'graphology-cores';
import { betweenness, hits } from 'graphology-metrics/centrality/index.js';
import { describe, expect, test } from 'vitest';
import { uniformRandom } from '../../../bench/harness/generators.ts';
import { modularity, sum } from '../../support/graph-oracles.ts';
import { column, totalDifference } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, Graph } = useSpark();
const flights = spark.read.graph('samples/flights/routes.csv');

async function twinOf(graph) {
  const twin = new Graphology({ type: (await graph.isDirected()) ? 'directed' : 'undirected' });
  for (const id of await column(graph, 'id')) twin.addNode(id);
  for (const { src, dst } of await graph.edges.collect()) twin.addEdge(src, dst);
  const inOrder = async (byId: Record<string, number>) => (await column(graph, 'id')).map((id) => byId[id]);
  return { twin, inOrder };
}

describe.each([
  ['directed', flights.simplify()],
  ['undirected', flights.toUndirected().simplify()],
])('the %s flights agree with graphology', (_, graph) => {
  test('on betweenness', async () => {
    const { twin, inOrder } = await twinOf(graph);
    const expected = await inOrder(betweenness(twin, { normalized: false, getEdgeWeight: null }));
    expect(totalDifference(await column(graph.betweenness(), 'betweenness'), expected)).toBeLessThan(
      1e-9 * sum(expected),
    );
  });

  test('on HITS', async () => {
    const { twin, inOrder } = await twinOf(graph);
    const { hubs, authorities } = hits(twin, { tolerance: 1e-12, maxIterations: 1000 });
    expect(totalDifference(await column(graph.hits(), 'hub'), await inOrder(hubs))).toBeLessThan(1e-8);
    expect(totalDifference(await column(graph.hits(), 'authority'), await inOrder(authorities))).toBeLessThan(1e-8);
  });
});

test('k-core agrees with graphology', async () => {
  const { twin, inOrder } = await twinOf(flights.toUndirected().simplify());
  expect(await column(flights.kCore(), 'core')).toEqual(await inOrder(coreNumber(twin)));
});

test.each([
  ['the flights', flights],
  ['Les Misérables', spark.read.graph('samples/miserables/edges.csv')],
  ['a grid', Graph.grid({ rows: 60, columns: 60 })],
  ['preferential attachment', Graph.preferentialAttachment({ vertices: 3000, seed: 1 })],
])("Louvain's modularity on %s is within 1%% of graphology's, or better", async (_, whole) => {
  const graph = whole.toUndirected().simplify();
  const { twin } = await twinOf(graph);
  const edges = (await graph.edges.collect()).map(({ src, dst }) => [src, dst]);
  const theirs = louvain(twin, { rng: uniformRandom(1) });
  const ours = new Map(
    (await graph.louvain({ seed: 1 }).vertices.collect()).map(({ id, community }) => [id, community]),
  );
  expect(modularity(edges, (id) => ours.get(id))).toBeGreaterThan(0.99 * modularity(edges, (id) => theirs[id]));
});

test.each([0.75, 1, 3])(
  "Louvain's mean modularity at resolution %d is above graphology's, in many tasks",
  async (resolution) => {
    const graph = Graph.preferentialAttachment({ vertices: 20_000, edgesPerVertex: 4, seed: 1 })
      .toUndirected()
      .simplify()
      .mapEdges((e) => ({ weight: 1 + ((e.src.id + e.dst.id) % 7) / 3 }));
    const edges = (await graph.edges.collect()).map(({ src, dst, weight }) => [src, dst, weight]);
    const twin = new Graphology({ type: 'undirected' });
    for (const [src, dst, weight] of edges) twin.mergeEdge(src, dst, { weight });
    let lead = 0;
    for (const seed of [1, 2]) {
      const theirs = louvain(twin, { resolution, rng: uniformRandom(seed) });
      const ours = await column(graph.louvain({ weight: 'weight', resolution, seed }), 'community');
      lead += modularity(edges, (id) => ours[id], resolution) - modularity(edges, (id) => theirs[id], resolution);
    }
    expect(lead).toBeGreaterThan(0);
  },
);
