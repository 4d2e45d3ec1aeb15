import { describe, expect, test } from 'vitest';
import { STRATEGY_NAMES } from '../../../src/engine/graph/partitions/strategies.ts';
import * as serial from '../../support/graph-oracles.ts';
import { column, graphOf, loadCase, pairs, RANDOM_CASES } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();
const { spark, Graph } = api;

const sorted = (rows: readonly (readonly unknown[])[]) => rows.map((row) => row.join()).sort();
const edgesOf = async (graph) => sorted((await graph.edges.collect()).map(Object.values));

describe.each(RANDOM_CASES)('$strategy with $partitions partitions (seed $seed)', (testCase) => {
  const { plain, graph } = loadCase(api, testCase);
  const { edges, directed } = plain;
  const ends = ([u, v]: readonly number[]) => (directed ? [u, v] : [Math.min(u, v), Math.max(u, v)]);

  test('mapTriplets, reverse and subgraph', async () => {
    const derived = graph
      .mapVertices((v) => ({ double: 2 * v.id }))
      .mapTriplets((e) => ({ mixed: e.src.double + e.dstId + e.attr.weight / 2 }))
      .reverse()
      .subgraph({ vertices: (v) => v.double % 3 !== 1, edges: (e) => e.attr.weight > 0 });
    const stays = (v: number) => (2 * v) % 3 !== 1;
    const expected = edges
      .filter(([u, v, w]) => stays(u) && stays(v) && w > 0)
      .map(([u, v, w]) => [v, u, w, 2 * u + v + w / 2]);
    expect(await edgesOf(derived)).toEqual(sorted(expected));
    expect(await column(derived, 'double')).toEqual(
      serial
        .range(plain.count)
        .filter(stays)
        .map((v) => 2 * v),
    );
  });

  test('groupEdges and simplify', async () => {
    const totals = new Map<string, number>();
    for (const edge of edges) totals.set(ends(edge).join(), (totals.get(ends(edge).join()) ?? 0) + edge[2]);
    expect(await edgesOf(graph.groupEdges((a, b) => ({ weight: a.weight + b.weight })))).toEqual(sorted([...totals]));
    const inOrder = [...edges.filter(([u, v]) => u < v), ...edges.filter(([u, v]) => u > v)];
    const firsts = new Map(inOrder.toReversed().map((edge) => [ends(edge).join(), edge[2]]));
    expect(await edgesOf(graph.simplify())).toEqual(sorted([...firsts]));
  });

  test('mask, by a graph with other ids and partitions', async () => {
    const others = [...edges.filter((_, i) => i % 2 === 0), [900, 901, 0] as const];
    const shared = new Set(others.map((edge) => ends(edge).join()));
    const masked = graph.mask(
      graphOf(
        api,
        others.map(([u, v]) => [`${u}`, `${v}`]),
      ),
    );
    expect(await edgesOf(masked)).toEqual(sorted(edges.filter((edge) => shared.has(ends(edge).join()))));
    expect(await masked.numVertices()).toBe(new Set(others.flatMap(ends)).size - 2);
  });

  test('neighbours, ego networks and the largest component', async () => {
    const all = serial.range(plain.count);
    const targets = all.map((u) =>
      serial
        .arcs(plain)
        .filter(([from]) => from === u)
        .map(([, v]) => v)
        .sort((a, b) => a - b),
    );
    expect(await column(graph.collectNeighborIds('out'), 'neighbors')).toEqual(targets);

    const [hops] = serial.distances({ ...plain, directed: false });
    expect(await edgesOf(graph.ego(0, { hops: 2 }))).toEqual(
      sorted(edges.filter(([u, v]) => hops[u] <= 2 && hops[v] <= 2)),
    );

    const labels = serial.components({ ...plain, directed: false });
    const members = all.map((label) => all.filter((v) => labels[v] === label));
    expect(await column(graph.largestComponent(), 'id')).toEqual(
      members.reduce((a, b) => (b.length > a.length ? b : a)),
    );
  });
});

describe('mapVertices', () => {
  const graph = graphOf(api, pairs('1>2 3>4'), { vertices: [1, 2, 3, 4].map((id) => ({ id, size: 10 * id })) });

  test('keeps what a vertex does not return, and widens the type', async () => {
    const mapped = graph.mapVertices((v) => (v.id === 2 ? { size: 0.5, tag: 'two' } : undefined));
    expect(await column(mapped, 'size')).toEqual([10, 0.5, 30, 40]);
    expect(await column(mapped, 'tag')).toEqual([null, 'two', null, null]);
    expect((await mapped.vertices.schema()).map(({ type }) => type)).toEqual(['bigint', 'double', 'string']);
  });

  test('takes a vertex that was changed in place, or spread', async () => {
    expect(
      await column(
        graph.mapVertices((v) => (v.size++, v)),
        'size',
      ),
    ).toEqual([11, 21, 31, 41]);
    expect(await graph.mapVertices((v) => ({ ...v, a: 1 })).vertices.take(1)).toEqual([{ id: 1, size: 10, a: 1 }]);
  });

  test('gives objects, small bigints and odd names back as they were', async () => {
    const mapped = graph
      .mapVertices((v) => ({ scores: { [v.id]: 1 }, mask: 1n << BigInt(v.id), ['__proto__']: v.id, 'a"b': 1 }))
      .mapVertices((v) => ({ keys: Object.keys(v.scores), more: v.mask | 1n, sum: v.__proto__ + v['a"b'] }));
    expect(await column(mapped, 'keys')).toEqual([['1'], ['2'], ['3'], ['4']]);
    expect(await column(mapped, 'more')).toEqual([3n, 5n, 9n, 17n]);
    expect(await column(mapped, 'sum')).toEqual([2, 3, 4, 5]);
  });

  test('refuses an unknown column, and a result that is no object', async () => {
    await expect(graph.mapVertices((v) => ({ a: v.sise })).numVertices()).rejects.toThrow('Did you mean "size"?');
    await expect(graph.mapVertices((v) => v.size).numVertices()).rejects.toThrow('must return an object');
  });
});

test('joinVertices keeps the old value of a vertex with no row, and outerJoinVertices does not', async () => {
  const graph = graphOf(api, pairs('1>2')).mapVertices(() => ({ score: 1 }));
  const table = spark.createDataFrame([
    { id: '2', score: 2.5 },
    { id: 'other', score: 9 },
  ]);
  expect(await column(graph.joinVertices(table), 'score')).toEqual([1, 2.5]);
  expect(await column(graph.outerJoinVertices(table), 'score')).toEqual([null, 2.5]);
  expect(await column(graph.outerJoinVertices(table, { defaults: { score: 0 } }), 'score')).toEqual([0, 2.5]);
  await expect(graph.outerJoinVertices(table, { defaults: { scor: 0 } }).numVertices()).rejects.toThrow(
    'Did you mean "score"?',
  );
  expect(await column(graph.collectNeighbors('in'), 'neighbors')).toEqual([[], [{ id: 1, score: 1 }]]);
});

describe('the vertex cut', () => {
  test.each(STRATEGY_NAMES)('%s spreads text ids, and the routing table lists their partitions', async (strategy) => {
    const edges = serial.range(400).map((i) => [`v${i % 97}`, `v${(i * i) % 89}`] as const);
    const cut = graphOf(api, edges).partitionBy(strategy, 4);
    const partitions = await cut.edges.rdd.glom().collect();
    const holding = (id) =>
      serial.range(4).filter((p) => partitions[p].some(({ src, dst }) => src === id || dst === id));
    expect(await edgesOf(cut)).toEqual(sorted(edges));
    expect(Math.min(...partitions.map((rows) => rows.length))).toBeGreaterThan(50);
    expect(await column(cut.routingTable, 'mirrors')).toEqual((await column(cut, 'id')).map(holding));
  });

  test.each([3, 40, 150])('into %i has the statistics of its edges, counted one by one', async (count) => {
    const graph = api.Graph.rmat({ scale: 9, edgeFactor: 2, seed: 1 }).partitionBy('EdgePartition1D', count);
    const ends = (await graph.edges.collect()).map(({ src, dst }) => [src, dst]);
    const homeOf = (id: number) => {
      const mixed = BigInt.asIntN(64, BigInt(id) * 1125899906842597n);
      return Number((mixed < 0 ? -mixed : mixed) % BigInt(count));
    };
    const storedIn = (home: number) => ends.filter((edge) => edge.some((id) => homeOf(id) === home));
    const placedIn = (home: number) => ends.filter(([src]) => homeOf(src) === home);
    const verticesOf = (edges: number[][]) => new Set(edges.flat()).size;
    const homes = serial.range(count);
    const copiesOf = (edgesIn) =>
      homes.reduce((total, home) => total + verticesOf(edgesIn(home)), 0) / verticesOf(ends);

    expect(await graph.partitionStats()).toEqual({
      strategy: 'EdgePartition1D',
      edgesPerPartition: homes.map((home) => placedIn(home).length),
      mirrorsPerPartition: homes.map((home) => verticesOf(placedIn(home))),
      replicationFactor: copiesOf(placedIn),
      edgeCut: {
        cutEdges: ends.filter(([src, dst]) => homeOf(src) !== homeOf(dst)).length,
        edgesPerPartition: homes.map((home) => storedIn(home).length),
        replicationFactor: copiesOf(storedIn),
      },
    });
  });

  test('of a star by degree copies only the hub, where an edge cut copies the leaves too', async () => {
    // The hash of an id is the id times an odd number, so odd and even ids part.
    const star = graphOf(
      api,
      serial.range(100).map((leaf) => [0, leaf + 1]),
    );
    expect(await star.partitionBy('DegreeBasedHashing', 2).partitionStats()).toMatchObject({
      replicationFactor: 102 / 101,
      edgeCut: { cutEdges: 50, edgesPerPartition: [100, 50], replicationFactor: 152 / 101 },
    });
  });
});

describe('memory', () => {
  async function stagesRunBy(graph) {
    await graph.vertices.collect();
    const { stages } = (await spark.jobs()).at(-1)!;
    return new Set(stages.filter(({ status }) => status !== 'skipped').map(({ name }) => name));
  }

  test('unpersist drops a result, and leaves the graph that it shares', async () => {
    const graph = Graph.rmat({ scale: 6, seed: 1 }).toUndirected();
    const ranked = graph.pageRank();
    expect(await stagesRunBy(ranked)).toContain('Index the edges by source');
    expect(await stagesRunBy(ranked)).toEqual(new Set());
    const again = await stagesRunBy(ranked.unpersist());
    expect(again).toEqual(new Set(['Weigh the sources', 'Bundle the edges', 'PageRank: start', 'PageRank: update']));
  });

  test('unpersistVertices drops the columns of a graph that also made edges', async () => {
    const whole = graphOf(api, pairs('1>2 2>3'), { vertices: [{ id: 1, name: 'one' }] }).cache();
    await stagesRunBy(whole);
    expect(await stagesRunBy(whole.unpersistVertices())).toContain('Join the vertex columns');
    const part = whole.subgraph({ vertices: (v) => v.id < 3 });
    await stagesRunBy(part);
    expect(await stagesRunBy(part.unpersistVertices())).toEqual(new Set(['Keep the chosen vertices']));
  });

  test('unpersistVertices never drops the edges', async () => {
    const graph = Graph.rmat({ scale: 6, seed: 2 });
    const mapped = graph.mapVertices((v) => ({ next: v.id + 1 }));
    await mapped.edges.count();
    graph.unpersistVertices();
    await mapped.unpersistVertices().edges.count();
    const run = (await spark.jobs()).at(-1)!.stages.filter(({ status }) => status !== 'skipped');
    expect(run.map(({ name }) => name)).toContain('mapVertices');
    expect(run.map(({ name }) => name)).not.toContain('Build the edge partitions');
  });
});

describe('generators', () => {
  test('a grid joins each vertex to the right and down', async () => {
    expect(await edgesOf(Graph.grid({ rows: 2, columns: 3 }))).toEqual(sorted(pairs('0>1 1>2 3>4 4>5 0>3 1>4 2>5')));
  });

  test('G(n, p) has about p of the pairs, each once, and all of them at 1', async () => {
    const graph = Graph.gnp({ vertices: 300, probability: 0.1, directed: false, seed: 1 });
    expect(Math.abs((await graph.numEdges()) - 4485)).toBeLessThan(4 * Math.sqrt(4485 * 0.9));
    expect(await graph.simplify().numEdges()).toBe(await graph.numEdges());
    expect(await Graph.gnp({ vertices: 9, probability: 1 }).simplify().numEdges()).toBe(72);
  });

  test('R-MAT sends 0.76 of the edges from each lower half, and repeats with its seed', async () => {
    const rmat = (seed: number) => Graph.rmat({ scale: 9, seed });
    const rows = await rmat(1).edges.collect();
    expect(rows).toHaveLength(16 * 512);
    expect(rows.filter(({ src }) => src < 256).length / rows.length).toBeCloseTo(0.76, 1.5);
    expect(rows.filter(({ src, dst }) => src >= 256 && dst >= 256).length / rows.length).toBeCloseTo(0.05, 1.5);
    await spark.cluster.dropKeptResults();
    expect(await rmat(1).edges.collect()).toEqual(rows);
    expect(await rmat(2).edges.collect()).not.toEqual(rows);
  });

  test('preferential attachment gives a tree in which two thirds are leaves', async () => {
    const tree = Graph.preferentialAttachment({ vertices: 6000, edgesPerVertex: 1, seed: 1 });
    expect([await tree.numEdges(), await tree.largestComponent().numVertices()]).toEqual([5999, 6000]);
    expect((await column(tree.degrees, 'degree')).filter((degree) => degree === 1).length / 6000).toBeCloseTo(
      2 / 3,
      1.5,
    );
  });
});

test('a column whose values a function hands back unchanged keeps its type', async () => {
  const edges = spark.sql(`
    SELECT src, dst, DATE '2020-01-02' AS day, array(DATE '2020-01-03') AS days, 1 AS trips
    FROM VALUES (1, 2), (1, 2), (2, 3) AS t(src, dst)`);
  const graph = Graph.fromEdges(edges).shortestPaths({ landmarks: [2, 3] });
  const derived = graph.groupEdges((a, b) => ({ trips: a.trips + b.trips })).mapVertices((v) => ({ ...v }));
  expect(await derived.edges.schema()).toEqual(await graph.edges.schema());
  expect(await derived.vertices.schema()).toEqual(await graph.vertices.schema());
  const later = graph.mapEdges((e) => ({ day: new Date(+e.attr.day + 1), days: [...e.attr.days, null] }));
  expect(await later.edges.first()).toMatchObject({
    day: new Date('2020-01-02T00:00:00.001Z'),
    days: [new Date('2020-01-03'), null],
  });
});
