// Graphs large enough for partitions to be cut into pieces, and for sums to go through mirrors.
import { describe, expect, test } from 'vitest';
import * as serial from '../../support/graph-oracles.ts';
import { column, totalDifference, type PlainGraph } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, Graph } = useSpark();

describe.each([
  { count: 20_000, directed: false },
  { count: 300_000, directed: true },
])('$count vertices', ({ count, directed }) => {
  const rows = 350_000;
  // A few thousand sources have all the edges, and the low ids are hubs.
  const edges = spark
    .range(rows)
    .selectExpr(
      'id * id % 4999 * 3 AS src',
      `id * 7919 % ${count} % (1 + id % 5 * ${count}) AS dst`,
      'id % 4 AS weight',
    );
  const graph = Graph.fromEdges(edges, { directed, vertices: spark.range(count) });
  const plain: PlainGraph = {
    count,
    directed,
    edges: Array.from({ length: rows }, (_, i) => [
      ((i * i) % 4999) * 3,
      ((i * 7919) % count) % (1 + (i % 5) * count),
      i % 4,
    ]),
  };

  test('PageRank and HITS match their serial versions', async () => {
    const ranks = (options) => column(graph.pageRank(options), 'pagerank');
    expect(totalDifference(await ranks({ maxIter: 3 }), serial.pageRank(plain, { rounds: 3 }))).toBeLessThan(1e-10);
    const { stages } = (await spark.jobs()).at(-1)!;
    const { tasks } = stages.find(({ name }) => name === 'PageRank: send')!;
    expect(tasks.length).toBeGreaterThan(8);
    expect(serial.sum(tasks.map((task) => task.rows))).toBe(serial.arcs(plain).length);

    const weighted = serial.pageRank(plain, { rounds: 3, weighted: true });
    expect(totalDifference(await ranks({ maxIter: 3, weight: 'weight' }), weighted)).toBeLessThan(1e-10);
    const scored = graph.hits({ maxIter: 3 });
    for (const [name, scores] of Object.entries(serial.hits(plain, 3))) {
      expect(totalDifference(await column(scored, name), scores)).toBeLessThan(1e-10);
    }
  });

  test('the executor count changes no bit', async () => {
    const answers: number[][] = [];
    for (const executors of [1, 3]) {
      await spark.configure({ executors });
      await spark.cluster.dropKeptResults();
      answers.push(await column(graph.pageRank({ tol: 1e-9 }), 'pagerank'));
    }
    expect(totalDifference(answers[0], answers[1])).toBe(0);
  });
});
