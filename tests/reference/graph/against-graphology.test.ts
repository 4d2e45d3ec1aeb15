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
