// Graphs that take as much of their budget as R-MAT 24 does of 4 GiB: there are 16 bytes for each edge.
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { rmatText } from '../../../bench/harness/generators.ts';
import { Graph } from '../../../src/api/graph/graph.ts';
import { readGraph } from '../../../src/io/files/graphs/read-graph.ts';
import { asLarge, readWith } from '../../support/large-files.ts';
import { untilRound } from '../../support/mid-run.ts';
import { useSpark } from '../../support/spark.ts';

const SCALE = 18;
const EDGES = 16 * 2 ** SCALE;
const SPLIT_BYTES = 2 ** 18;
const { spark, session, manager, addFile, Graph: graphs } = useSpark();

const text = Buffer.concat([...rmatText(SCALE, 1)]);
const lines = text.toString().trimEnd().split('\n');
const read = (name: string) => new Graph(session, readGraph([], { name, settings: asLarge(SPLIT_BYTES) }));
const table = (name: string) => readWith(session, name, asLarge(SPLIT_BYTES));

/** A serial union-find over the lines. */
function countVerticesAndComponents() {
  const parents = new Int32Array(2 ** SCALE).fill(-1);
  function rootOf(id: number) {
    if (parents[id] < 0) parents[id] = id;
    while (parents[id] !== id) id = parents[id] = parents[parents[id]];
    return id;
  }
  for (const line of lines) {
    const [src, dst] = line.split(' ');
    parents[rootOf(Number(src))] = rootOf(Number(dst));
  }
  return {
    vertices: parents.filter((parent) => parent >= 0).length,
    components: parents.filter((parent, id) => parent === id).length,
  };
}

const rank = (graph, options = {}) =>
  graph
    .pageRank({ maxIter: 3, ...options })
    .vertices.selectExpr('sum(pagerank * pagerank) AS squares')
    .first();

async function analyse(graph) {
  const ranks = await rank(graph);
  const counts = graph
    .connectedComponents()
    .vertices.selectExpr('count(*) vertices', 'count_if(id = component) components');
  return { ranks, ...(await counts.first()), stats: await graph.partitionStats() };
}

let firstJob = 0;
async function startWith(bytesPerEdge: number) {
  await session.engine.driver.dropKeptResults({ cached: true });
  await spark.configure({ memory: bytesPerEdge * EDGES });
  firstJob = (await spark.jobs()).at(-1)?.id ?? -1;
}

/** How many times over the stages of such a name have made all the edges. */
async function passes(name = /^Parse/) {
  const stages = (await spark.jobs()).filter(({ id }) => id > firstJob).flatMap((job) => job.stages);
  const tasks = stages.filter((stage) => name.test(stage.name)).flatMap((stage) => stage.tasks);
  return tasks.reduce((total, { rows }) => total + rows, 0) / EDGES;
}

let expected;
beforeAll(async () => {
  await startWith(200);
  expected = { ...(await analyse(read(addFile('edges.txt', text)))), ...countVerticesAndComponents() };
  addFile('edges.csv', `a,b\n${text.toString().replaceAll(' ', ',')}`);
  await table('edges.csv').toDF('src', 'dst').write.parquet('edges.parquet');
}, 120_000);
beforeEach(() => startWith(16));

test.each([
  ['an edge list', () => read('edges.txt'), /^Parse/],
  ['a query over CSV', () => graphs.fromEdges(table('edges.csv').selectExpr('a AS src', 'b AS dst')), /^Parse/],
  ['Parquet', () => graphs.fromEdges(spark.read.parquet('edges.parquet')), /^Read edges/],
])('%s is read once, for its ranks, components and statistics', async (_, graphOf, reading) => {
  expect(await analyse(graphOf())).toEqual(expected);
  expect(await passes(reading)).toBe(1);
});

test('a generated graph is drawn once', async () => {
  const graph = graphs.rmat({ scale: SCALE, seed: 1 });
  const found = await analyse(graph);
  expect(await passes(/^Generate edges/)).toBe(1);
  await startWith(200);
  expect(found).toEqual(await analyse(graph));
});

test('weights are read again only if there was no room to keep them', async () => {
  const graph = read(addFile('weighted.txt', lines.map((line, i) => `${line} ${1 + (i % 4) / 4}\n`).join('')));
  await startWith(200);
  const ranks = await rank(graph, { weight: 'weight' });
  expect(await passes()).toBe(1);
  await startWith(22);
  await graph.numEdges();
  await spark.configure({ memory: 200 * EDGES });
  expect(await rank(graph, { weight: 'weight' })).toEqual(ranks);
  expect(await passes()).toBeGreaterThan(1);
  expect(await passes()).toBeLessThanOrEqual(2);
});

test('an executor that is lost between jobs, or during one, changes no result', async () => {
  const graph = read('edges.txt');
  const expectedRanks = await rank(graph, { maxIter: 60 });
  await startWith(16);
  const holder = () =>
    manager.log.jobs
      .flatMap(({ stages }) => stages)
      .findLast(({ name, tasks }) => name === 'Build the edge partitions' && tasks.length > 0).tasks[0].executor;
  await graph.numEdges();
  await manager.flushEvents();
  await spark.cluster.kill(holder());
  expect(await graph.partitionStats()).toEqual(expected.stats);
  // Once to build it, once to rebuild it, and once more if the loss leaves so little room that the job starts over.
  expect(await passes()).toBeLessThanOrEqual(3);

  const ranks = rank(graph, { maxIter: 60 });
  await untilRound(manager, 1);
  await manager.kill(holder());
  expect(await ranks).toEqual(expectedRanks);
});

test('a graph that cannot be built is refused with its size, unread if its file is far too large', async () => {
  await startWith(8.9);
  await expect(read('edges.txt').numEdges()).rejects.toThrow(/in memory at once|A graph of 4,194,304 edges/);
  expect(await passes()).toBeLessThanOrEqual(1.05);
  await startWith(2);
  await expect(read(addFile('unseen.txt', text)).numEdges()).rejects.toThrow(
    /A graph of about 4,[12]00,000 edges .* budget is 8.0 MiB/,
  );
  await expect(graphs.fromEdges(spark.read.parquet('edges.parquet')).numEdges()).rejects.toThrow('4,194,304 edges');
  expect(await passes()).toBe(0);
});

test('weighted ranks fit in 28 bytes for each edge', async () => {
  const graph = read(addFile('tight.txt', lines.map((line, i) => `${line} ${1 + (i % 4) / 4}\n`).join('')));
  await startWith(200);
  await graph.edges.selectExpr('sum(weight)').first();
  await spark.configure({ memory: 28 * EDGES });
  await expect(rank(graph, { weight: 'weight' })).resolves.toHaveProperty('squares');
});
