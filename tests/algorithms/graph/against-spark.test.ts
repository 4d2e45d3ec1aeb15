import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sum } from '../../support/graph-oracles.ts';
import { column } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile } = useSpark();

function load(name: string) {
  const fixture = (file: string) =>
    readFileSync(new URL(`../../fixtures/spark/graph-${file}`, import.meta.url), 'utf8');
  const text = fixture(`${name}.csv`);
  return {
    graph: spark.read.graph(addFile(`${name}.csv`, text)),
    lines: text.trim().split('\n').slice(1),
    answers: JSON.parse(fixture(`${name}.json`)),
  };
}

describe.each(['awkward', 'powerlaw', 'wideids'])("Spark's answers on the %s graph", (name) => {
  const { graph, answers } = load(name);
  const ids = async (source, field: string) => (await column(source, field)).map(String);

  test('vertices and degrees', async () => {
    expect(await ids(graph, 'id')).toEqual(answers.vertices);
    expect(await column(graph.inDegrees, 'inDegree')).toEqual(answers.inDegree);
    expect(await column(graph.outDegrees, 'outDegree')).toEqual(answers.outDegree);
  });

  test('components and triangles', async () => {
    expect(await ids(graph.connectedComponents(), 'component')).toEqual(answers.components);
    expect(await ids(graph.stronglyConnectedComponents(), 'component')).toEqual(answers.stronglyConnected);
    expect(await column(graph.triangleCount(), 'triangles')).toEqual(answers.triangles);
  });

  test('shortest paths', async () => {
    const landmarks = Object.keys(answers.shortestPaths);
    const distances = await column<Record<string, number>>(graph.shortestPaths({ landmarks }), 'distances');
    const found = landmarks.map((landmark) => [landmark, distances.map((row) => row[landmark] ?? null)]);
    expect(Object.fromEntries(found)).toEqual(answers.shortestPaths);
  });

  test('static PageRank, written with aggregateMessages', async () => {
    let ranked = graph.outerJoinVertices(graph.outDegrees).mapVertices(() => ({ rank: 1 }));
    for (let round = 0; round < 20; round++) {
      const sums = ranked.aggregateMessages({
        sendMessage: (e) => e.sendToDst(e.src.rank / e.src.outDegree),
        mergeMessages: (a, b) => a + b,
      });
      ranked = ranked
        .outerJoinVertices(sums, { defaults: { message: 0 } })
        .mapVertices((v) => ({ rank: 0.15 + 0.85 * v.message }));
    }
    const ranks = await column(ranked, 'rank');
    const scale = ranks.length / sum(ranks);
    expect(Math.max(...ranks.map((rank, v) => Math.abs(rank * scale - answers.pageRankStatic[v])))).toBeLessThan(1e-9);
  });
});

describe.each(['awkward', 'wideids'])('edges of the %s graph are placed as Spark places them', (name) => {
  const { graph, lines, answers } = load(name);

  test.each(Object.keys(answers.edgePartitions))('by %s', async (strategy) => {
    for (const [count, places] of Object.entries<number[]>(answers.edgePartitions[strategy])) {
      const cut = graph.partitionBy(strategy, Number(count));
      const partitions = await cut.edges.rdd.glom().collect();
      const expected = partitions.map((_, p) => lines.filter((_, edge) => places[edge] === p).sort());
      expect(partitions).toHaveLength(Number(count));
      expect(partitions.map((rows) => rows.map(({ src, dst }) => [src, dst].join()).sort())).toEqual(expected);

      const mirrors = expected.map((edges) => new Set(edges.flatMap((line) => line.split(','))).size);
      expect(await cut.partitionStats()).toMatchObject({
        edgesPerPartition: expected.map((edges) => edges.length),
        mirrorsPerPartition: mirrors,
        replicationFactor: sum(mirrors) / answers.vertices.length,
      });
    }
  });
});
