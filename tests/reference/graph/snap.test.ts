import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sum } from '../../support/graph-oracles.ts';
import { column } from '../../support/graphs.ts';
import { sharedData } from '../../support/shared-data.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, Graph } = useSpark();
const figures = JSON.parse(readFileSync(sharedData('snap/expected.json'), 'utf8'));

async function componentFigures(graph) {
  const sizes = new Map<number, number>();
  for (const label of await column(graph, 'component')) sizes.set(label, (sizes.get(label) ?? 0) + 1);
  return [sizes.size, [...sizes.values()].reduce((a, b) => Math.max(a, b))];
}

describe.each(Object.keys(figures))('%s', (file) => {
  const expected = figures[file];
  const graph = spark.read.graph(sharedData(`snap/${file}`), { directed: expected.directed });

  test("PageRank's top five", async () => {
    const rows = (await graph.pageRank().vertices.collect()).sort((a, b) => b.pagerank - a.pagerank).slice(0, 5);
    expect(rows.map(({ id, pagerank }) => [String(id), pagerank])).toEqual(
      expected.pageRankTop5.map(([id, rank]) => [id, expect.closeTo(rank, 6)]),
    );
  });

  test('sizes', async () => {
    const { vertices, edgeLines, selfLoops, undirectedSimpleEdges } = expected;
    expect({
      vertices: await graph.numVertices(),
      edgeLines: await graph.numEdges(),
      selfLoops: await graph.subgraph({ edges: (e) => e.src.id === e.dst.id }).numEdges(),
      undirectedSimpleEdges: await graph.toUndirected().simplify().numEdges(),
    }).toEqual({ vertices, edgeLines, selfLoops, undirectedSimpleEdges });
  });

  test('components', async () => {
    expect(await componentFigures(graph.connectedComponents())).toEqual([expected.weakComponents, expected.largestWcc]);
    expect(await componentFigures(graph.stronglyConnectedComponents())).toEqual([
      expected.strongComponents,
      expected.largestScc,
    ]);
  });

  test('triangles and clustering', async () => {
    expect(sum(await column(graph.triangleCount(), 'triangles')) / 3).toBe(expected.triangles);
    const coefficients = await column(graph.clusteringCoefficient(), 'clustering');
    expect(sum(coefficients) / coefficients.length).toBeCloseTo(expected.averageClustering, 4);
  });
});

test('a graph can have more edges than a Map can have entries', async () => {
  const graph = Graph.fromEdges(spark.range(2 ** 24 + 1).selectExpr('id % 4099 AS src', 'id % 4093 AS dst'));
  expect(await graph.numEdges()).toBe(16_777_217);
  expect(sum(await column(graph.inDegrees, 'inDegree'))).toBe(16_777_217);
});
