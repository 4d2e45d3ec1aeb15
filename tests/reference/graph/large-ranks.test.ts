// Graphs large enough for each way of summing along edges, and for several tasks in each.
import { describe, expect, test } from 'vitest';
import * as serial from '../../support/graph-oracles.ts';
import { column, totalDifference, type PlainGraph } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, Graph } = useSpark();

const ROWS = 350_000;

/** Each end is a function of the edge's number, written for SQL and for the serial versions. */
const SHAPES = [
  {
    shape: 'few vertices, some of them hubs',
    count: 20_001,
    directed: false,
    src: ['id * id % 4999 * 3', (i) => ((i * i) % 4999) * 3],
    dst: ['id * 7919 % 20001 % (1 + id % 5 * 20001)', (i) => ((i * 7919) % 20_001) % (1 + (i % 5) * 20_001)],
    stage: 'update',
  },
  {
    shape: 'one vertex with the work of several tasks',
    count: 100_000,
    directed: true,
    src: ['id % 100000', (i) => i % 100_000],
    dst: ['if(id % 10 = 0, id % 99991, 50000)', (i) => (i % 10 === 0 ? i % 99_991 : 50_000)],
    stage: 'update',
  },
  {
    shape: 'many vertices with near neighbours',
    count: 300_000,
    directed: true,
    src: ['id % 290000', (i) => i % 290_000],
    dst: ['id % 290000 + id % 997', (i) => (i % 290_000) + (i % 997)],
    stage: 'update',
  },
  {
    shape: 'a few busy sources',
    count: 300_000,
    directed: true,
    src: ['id * id % 4999 * 3', (i) => ((i * i) % 4999) * 3],
    dst: ['id * 7919 % 300000 % (1 + id % 5 * 300000)', (i) => ((i * 7919) % 300_000) % (1 + (i % 5) * 300_000)],
    stage: 'send',
  },
  {
    shape: 'mirrors in several segments',
    count: 300_000,
    directed: true,
    partitions: 1,
    src: ['if(id % 3 = 0, id % 1000, id * 7 % 299993)', (i) => (i % 3 === 0 ? i % 1000 : (i * 7) % 299_993)],
    dst: ['id * id % 10007 * 29', (i) => ((i * i) % 10_007) * 29],
    stage: 'send',
  },
  {
    shape: 'groups too short to split',
    count: 300_000,
    directed: true,
    partitions: 1,
    src: ['id * 7 % 299993', (i) => (i * 7) % 299_993],
    dst: ['id * 7919 % 100003', (i) => (i * 7919) % 100_003],
    stage: 'send',
  },
] as const;

/** Whether the last job summed by partition. */
const hasSent = async () => (await spark.jobs()).at(-1)!.stages.some(({ name }) => name === 'PageRank: send');

test.each([65_535, 65_536])('a partition with %i mirrors, which fill a segment or just exceed it', async (sources) => {
  const count = 270_000;
  const edges = spark.range(sources).selectExpr('id AS src', `${count - 1} - id % 50 AS dst`);
  const graph = Graph.fromEdges(edges, { vertices: spark.range(count) }).partitionBy('EdgePartition1D', 1);
  const plain = {
    count,
    directed: true,
    edges: serial.range(sources).map((i) => [i, count - 1 - (i % 50), 1] as const),
  };

  const ranks = await column(graph.pageRank({ maxIter: 2 }), 'pagerank');
  expect(totalDifference(ranks, serial.pageRank(plain, { rounds: 2 }))).toBeLessThan(1e-10);
  expect(await hasSent()).toBe(true);
});

test('a very large mesh is summed by partition, which takes less memory', async () => {
  const grid = Graph.grid({ rows: 2100, columns: 2100, directed: false });
  const { total } = await grid.pageRank({ maxIter: 1 }).vertices.selectExpr('sum(pagerank) AS total').first();
  expect(total).toBeCloseTo(1, 8);
  expect(await hasSent()).toBe(true);
});

describe.each(SHAPES)('$shape', (shape) => {
  const { count, directed, src, dst, stage } = shape;
  const edges = spark.range(ROWS).selectExpr(`${src[0]} AS src`, `${dst[0]} AS dst`, 'id % 4 AS weight');
  const loaded = Graph.fromEdges(edges, { directed, vertices: spark.range(count) });
  const graph = 'partitions' in shape ? loaded.partitionBy('EdgePartition1D', shape.partitions) : loaded;
  const plain: PlainGraph = {
    count,
    directed,
    edges: Array.from({ length: ROWS }, (_, i) => [src[1](i), dst[1](i), i % 4]),
  };

  test('PageRank and HITS match their serial versions', async () => {
    const ranks = (options) => column(graph.pageRank(options), 'pagerank');
    expect(totalDifference(await ranks({ maxIter: 3 }), serial.pageRank(plain, { rounds: 3 }))).toBeLessThan(1e-10);
    const { stages } = (await spark.jobs()).at(-1)!;
    const { tasks } = stages.find(({ name }) => name === `PageRank: ${stage}`)!;
    expect(tasks.length).toBeGreaterThanOrEqual(8);
    expect(serial.sum(tasks.map((task) => task.rows))).toBe(serial.arcs(plain).length);

    const weighted = serial.pageRank(plain, { rounds: 3, weighted: true, source: 3 });
    expect(totalDifference(await ranks({ maxIter: 3, weight: 'weight', sourceId: 3 }), weighted)).toBeLessThan(1e-10);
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
      answers.push(await column(graph.pageRank({ tol: 1e-4 }), 'pagerank'));
    }
    expect(totalDifference(answers[0], answers[1])).toBe(0);
  });
});
