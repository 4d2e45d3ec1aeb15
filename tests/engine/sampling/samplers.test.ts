import { describe, expect, test } from 'vitest';
import type { Graph } from '../../../src/api/graph/graph.ts';
import { GRAPH_METHODS } from '../../../src/engine/sampling/graph.ts';
import * as serial from '../../support/graph-oracles.ts';
import { column, graphOf, loadCase, RANDOM_CASES } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();
const { spark } = api;

async function contentsOf(graph: Graph) {
  const edges = (await graph.edges.collect()).map((edge) => Object.values(edge).join()).sort();
  return { ids: await column(graph, 'id'), edges };
}

describe.each(GRAPH_METHODS)('%s', (method) => {
  test.each(RANDOM_CASES.slice(1, 3))(
    'nests, ignores partitioning and keeps the edges (seed $seed)',
    async (chosen) => {
      const { plain, graph } = loadCase(api, chosen);
      const sample = (of: Graph, fraction: number, seed = 7) => contentsOf(of.sample(fraction, { method, seed }));
      const [small, large, whole] = await Promise.all([0.3, 0.6, 1].map((fraction) => sample(graph, fraction)));
      expect(large.ids).toEqual(expect.arrayContaining(small.ids));
      expect(large.edges).toEqual(expect.arrayContaining(small.edges));
      expect(await sample(graph.partitionBy('RandomVertexCut', 3), 0.6)).toEqual(large);
      expect(await sample(graph, 0.6, 8)).not.toEqual(large);
      expect(whole.edges).toEqual(plain.edges.map((edge) => edge.join()).sort());
      expect(await graph.sample(0.5, { method }).isDirected()).toBe(plain.directed);

      const among = plain.edges.filter(([src, dst]) => large.ids.includes(src) && large.ids.includes(dst));
      const ends = new Set(large.edges.flatMap((edge) => edge.split(',', 2)));
      expect(large.ids).toHaveLength(method === 'edge' ? ends.size : Math.round(0.6 * plain.count));
      const induced = among.map((edge) => edge.join()).sort();
      expect(induced).toEqual(expect.arrayContaining(large.edges));
      expect(induced.length === large.edges.length || method === 'edge').toBe(true);
    },
  );
});

test('exploring keeps a lattice joined, where drawing vertices does not', async () => {
  const lattice = api.Graph.grid({ rows: 60, columns: 60 });
  const edgesPerVertex = async (method: (typeof GRAPH_METHODS)[number]) =>
    (await lattice.sample(0.1, { method, seed: 1 }).numEdges()) / 360;
  expect(await edgesPerVertex('forest-fire')).toBeGreaterThan(1);
  expect(await edgesPerVertex('random-walk')).toBeGreaterThan(1);
  // An edge survives with both its ends: 7,080 * 0.1 * 0.1 / 360.
  expect(await edgesPerVertex('vertex')).toBeCloseTo(0.2, 1);
});

test('parallel edges are drawn one by one, and named vertices stay with their attributes', async () => {
  const parallel = graphOf(
    api,
    Array.from({ length: 2000 }, () => ['a', 'b'] as const),
  );
  expect(await parallel.sample(0.25, { method: 'edge', seed: 1 }).numEdges()).toBeCloseTo(500, -2);
  const named = graphOf(
    api,
    [
      ['a', 'b'],
      ['c', 'd'],
    ],
    { vertices: [{ id: 'c', size: 3 }] },
  );
  expect(await named.sample(0, { keep: ['c', 'nobody'] }).vertices.collect()).toEqual([
    { id: 'c', size: 3 },
    { id: 'd', size: null },
  ]);
  expect(() => named.sample(0.1, { method: 'fire' as never })).toThrow(/one of "forest-fire"/);
});

test('the report agrees with serial counts', async () => {
  const { plain, graph } = loadCase(api, RANDOM_CASES[0]);
  const report = await graph.sampleReport(0.5, { seed: 1 });
  const degrees = serial
    .range(plain.count)
    .map((v) => plain.edges.flatMap(([src, dst]) => [src, dst]).filter((end) => end === v).length);
  const components = serial.components({ ...plain, directed: false });
  const linked = serial.linkedPairs(plain);
  const clustering = serial
    .neighbors(plain)
    .map(({ length }, v) => (length < 2 ? 0 : linked[v] / ((length * (length - 1)) / 2)));
  expect(report.full).toMatchObject({
    vertices: plain.count,
    maxDegree: Math.max(...degrees),
    components: new Set(components).size,
    largestComponent:
      Math.max(...components.map((c) => components.filter((other) => other === c).length)) / plain.count,
    clustering: expect.closeTo(serial.sum(clustering) / plain.count, 9),
  });
  const sampled = await column(graph.sample(0.5, { seed: 1 }).degrees, 'degree');
  const shareUpTo = (all: number[], most: number) => all.filter((degree) => degree <= most).length / all.length;
  const gaps = [...degrees, ...sampled].map((degree) =>
    Math.abs(shareUpTo(degrees, degree) - shareUpTo(sampled, degree)),
  );
  expect(report.degreeDistance).toBeCloseTo(Math.max(...gaps), 9);
  expect(api.shown).toHaveLength(1);
});

describe('strata', () => {
  const rows = spark
    .range(1103)
    .selectExpr('id', `CASE WHEN id < 1000 THEN 'common' WHEN id < 1100 THEN 'rare' END AS kind`);
  const countsOf = async (sample: typeof rows) => column(sample.groupBy('kind').count().orderBy('kind'), 'count');

  test('stratify takes the fraction of each, rounded up, and nests', async () => {
    const [small, large] = [0.07, 0.5].map((fraction) => rows.sample(fraction, { stratify: 'kind', seed: 1 }));
    expect(await countsOf(small)).toEqual([1, 70, 7]);
    expect(await small.columns()).toEqual(['id', 'kind']);
    expect(await column(large, 'id')).toEqual(expect.arrayContaining(await column(small, 'id')));
  });

  test('sampleBy takes a fraction for each, and none of the others', async () => {
    expect(await countsOf(rows.sampleBy('kind', { common: 0.2, rare: 1 }, 1))).toEqual([expect.closeTo(200, -2), 100]);
    expect(await rows.selectExpr('id / 2 AS half').sampleBy('half', { 1: 1, 2.5: 1 }).count()).toBe(2);
    expect(() => rows.sampleBy('kind', { rare: 2 })).toThrow(/from 0 to 1/);
  });
});
