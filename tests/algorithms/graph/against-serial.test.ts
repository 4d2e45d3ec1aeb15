import { describe, expect, test } from 'vitest';
import * as serial from '../../support/graph-oracles.ts';
import { column, loadCase, RANDOM_CASES, totalDifference } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();

describe.each(RANDOM_CASES)('$strategy with $partitions partitions (seed $seed)', (testCase) => {
  const { plain, graph } = loadCase(api, testCase);
  const undirected = { ...plain, directed: false };

  test('PageRank: converged, for fixed rounds, weighted and personalised', async () => {
    const ranks = (options) => column(graph.pageRank(options), 'pagerank');
    expect(totalDifference(await ranks({}), serial.pageRank(plain))).toBeLessThan(1e-6);
    const expected = serial.pageRank(plain, { rounds: 3, source: 1, weighted: true });
    expect(totalDifference(await ranks({ maxIter: 3, sourceId: 1, weight: 'weight' }), expected)).toBeLessThan(1e-12);
  });

  test('both kinds of component', async () => {
    expect(await column(graph.connectedComponents(), 'component')).toEqual(serial.components(undirected));
    expect(await column(graph.stronglyConnectedComponents(), 'component')).toEqual(serial.components(plain));
  });

  test('triangles, clustering and cores', async () => {
    const found = graph
      .triangleCount()
      .clusteringCoefficient()
      .clusteringCoefficient({ directed: true, as: 'arcs' })
      .kCore();
    const degrees = serial.neighbors(plain).map((near) => near.length);
    const shares = (links: number[]) => links.map((count, v) => count / (degrees[v] * (degrees[v] - 1)) || 0);
    expect(await column(found, 'triangles')).toEqual(serial.linkedPairs(undirected).map((count) => count / 2));
    expect(await column(found, 'clustering')).toEqual(shares(serial.linkedPairs(undirected)));
    expect(await column(found, 'arcs')).toEqual(shares(serial.linkedPairs(plain)));
    expect(await column(found, 'core')).toEqual(serial.cores(plain));
  });

  test('distances, landmarks and paths', async () => {
    const [hops, costs] = [serial.distances(plain), serial.distances(plain, true)];
    expect(await column(graph.distancesFrom(0), 'distance')).toEqual(hops[0]);
    expect(await column(graph.distancesFrom(0, { weight: 'weight' }), 'distance')).toEqual(costs[0]);
    const reachable = (row: number[]) =>
      Object.fromEntries([1, 4].map((to) => [to, row[to]]).filter(([, d]) => d < Infinity));
    expect(await column(graph.shortestPaths({ landmarks: [1, 4] }), 'distances')).toEqual(hops.map(reachable));

    const last = hops[0].findLastIndex((distance) => distance < Infinity);
    const path = (await graph.path(0, last, { weight: 'weight' })) as number[];
    const cost = (u: number, v: number) =>
      Math.min(...serial.arcs(plain).flatMap(([a, b, w]) => (a === u && b === v ? [w] : [])));
    expect([path[0], path.at(-1)]).toEqual([0, last]);
    expect(serial.sum(path.slice(1).map((v, i) => cost(path[i], v)))).toBe(costs[0][last]);
  });

  test('betweenness and HITS', async () => {
    expect(totalDifference(await column(graph.betweenness(), 'betweenness'), serial.betweenness(plain))).toBeLessThan(
      1e-8,
    );
    const scored = graph.hits({ maxIter: 4 });
    const { hub, authority } = serial.hits(plain, 4);
    expect(totalDifference(await column(scored, 'hub'), hub)).toBeLessThan(1e-8);
    expect(totalDifference(await column(scored, 'authority'), authority)).toBeLessThan(1e-8);
  });

  test('label propagation ends where every vertex has a commonest label', async () => {
    const labels = await column(graph.labelPropagation(), 'community');
    const ends = serial.arcs({ ...plain, directed: false });
    if (plain.directed) ends.push(...ends.filter(([u, v]) => u === v));
    const votes = (v: number, label: number) => ends.filter(([a, b]) => a === v && labels[b] === label).length;
    expect(ends.filter(([v, other]) => votes(v, labels[other]) > votes(v, labels[v]))).toEqual([]);
  });

  test('Louvain leaves little to gain by moving a vertex', async () => {
    const labels = await column(graph.louvain({ weight: 'weight', seed: 1 }), 'community');
    const moved = ([v, other]: number[]) => serial.modularity(plain.edges, (u) => labels[u === v ? other : u]);
    const best = Math.max(...serial.arcs(undirected).map(moved));
    expect(serial.modularity(plain.edges, (v) => labels[v])).toBeGreaterThan(best - 0.005);
    expect(labels).toEqual(labels.map((label) => labels.indexOf(label)));
  });
});

test('triangles of a graph whose long lists mix packed hubs and other vertices', async () => {
  const count = 1300;
  const graph = api.Graph.gnp({ vertices: count, probability: 0.04, seed: 1 });
  const isLinked = new Uint8Array(count * count);
  for (const { src, dst } of await graph.edges.collect()) isLinked[src * count + dst] = isLinked[dst * count + src] = 1;
  const vertices = Array.from({ length: count }, (_, v) => v);
  const expected = vertices.map((v) => {
    const near = vertices.filter((u) => u !== v && isLinked[v * count + u]);
    return serial.sum(near.map((a) => near.filter((b) => a < b && isLinked[a * count + b]).length));
  });
  expect(await column(graph.triangleCount(), 'triangles')).toEqual(expected);
});
