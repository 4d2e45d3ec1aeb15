import { describe, expect, test } from 'vitest';
import { cellRunner } from '../../support/cells.ts';
import * as serial from '../../support/graph-oracles.ts';
import { column, graphOf, loadCase, pairs, RANDOM_CASES } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();
const { spark, sc, Graph, notices } = api;

async function lastJob() {
  const job = (await spark.jobs()).at(-1)!;
  return { figures: job.iterations.map(({ figures }) => figures), stages: job.stages.map(({ name }) => name) };
}

const PROGRAMS = {
  // Its frontier is small, then large, then small again.
  'numbers to both ends': {
    initialMessage: -1,
    vertexProgram: (v, message) => ({ total: message < 0 ? Number(v.id === 0) : (v.total + message) % 1009 }),
    sendMessage: (e) => {
      if (e.src.total % 3 === 1) e.sendToDst(e.src.total + e.attr.weight);
      if (e.dst.total % 7 === 1) e.sendToSrc(e.dst.id + 1);
    },
    mergeMessages: (a, b) => a + b,
  },
  // These two read the source alone, so that one call may stand for all of its arcs, or must not.
  'one number from each source': {
    initialMessage: 1,
    vertexProgram: (v, message) => ({ total: (v.id + message) % 101 }),
    sendMessage: (e) => e.src.total % 4 > 0 && e.sendToDst(e.src.total),
    mergeMessages: (a, b) => a + b,
  },
  'none, one or two numbers from each source': {
    initialMessage: 1,
    vertexProgram: (v, message) => ({ total: (v.id + message) % 101 }),
    sendMessage: (e) => {
      if (e.src.total > 20) e.sendToDst(e.src.total);
      if (e.src.total > 90) e.sendToDst(1);
    },
    mergeMessages: (a, b) => a + b,
  },
  'one number from each source, times a weight': {
    initialMessage: 1,
    vertexProgram: (v, message) => ({ total: (v.id + message) % 101 }),
    sendMessage: (e) => e.src.total % 9 > 0 && e.sendToDst(e.attr.weight * (e.src.total + 1)),
    mergeMessages: (a, b) => a + b,
  },
  'numbers that become arrays when sent or merged': {
    initialMessage: 1,
    vertexProgram: (v, message) => ({ total: (v.id + Number(message)) % 101 }),
    sendMessage: ({ src, dst, sendToDst }) => dst.total % 5 > 0 && sendToDst(src.total % 7 ? src.total : [src.total]),
    mergeMessages: (a, b) => (Number(a) + Number(b) > 120 ? [Number(a) + Number(b)] : Number(a) + Number(b)),
  },
  'arrays, merged in place': {
    initialMessage: [],
    vertexProgram: (v, ids) => ({ seen: [...new Set([...(v.seen ?? [v.id]), ...ids])].sort((a, b) => a - b) }),
    sendMessage: (e) => {
      if (e.src.seen.some((id) => !e.dst.seen.includes(id))) e.sendToDst(e.src.seen);
    },
    mergeMessages: (a, b) => (a.push(...b), a),
  },
};

describe.each(RANDOM_CASES)('$strategy with $partitions partitions (seed $seed)', (testCase) => {
  const { plain, graph } = loadCase(api, testCase);
  const directions = ['out', 'in', 'either', 'both'];
  const runs = Object.keys(PROGRAMS).map((name, i) => [name, directions[(testCase.seed + i) % 4]]);

  test.each(runs)('%s, active %s, matches a serial Pregel', async (name, activeDirection) => {
    const options = { ...PROGRAMS[name], activeDirection, maxIter: 6 };
    const { states, counts } = serial.pregel(plain, options);
    expect(await graph.pregel(options).vertices.collect()).toEqual(states);
    expect((await lastJob()).figures.map(({ messages }) => messages)).toEqual(counts);
  });
});

const HOPS = {
  initialMessage: Infinity,
  vertexProgram: (v, message) => ({ dist: Math.min(v.dist, message) }),
  sendMessage: (e) => {
    if (e.src.dist + 1 < e.dst.dist) e.sendToDst(e.src.dist + 1);
  },
  mergeMessages: Math.min,
};
const fromZero = (graph) => graph.mapVertices((v) => ({ dist: v.id === 0 ? 0 : Infinity, unread: v.id }));

test('along a path, each superstep touches one vertex and needs no mirror', async () => {
  const distances = await column(fromZero(Graph.grid({ rows: 1, columns: 1000 })).pregel(HOPS), 'dist');
  const { figures, stages } = await lastJob();

  expect(distances).toEqual(serial.range(1000));
  expect(figures.at(-1)).toEqual({ activeVertices: 1, messages: 0, valuesShipped: 0 });
  expect(figures.slice(-100, -1)).toEqual(Array(99).fill({ activeVertices: 1, messages: 1, valuesShipped: 0 }));
  expect(stages).toContain('Pregel: send, reading src.dist, dst.dist');
  expect(stages.length).toBeLessThan(40);
});

test('a vertex that gets a message and does not change is not shipped', async () => {
  const graph = graphOf(api, pairs('1>2 2>1')).mapVertices(() => ({ x: 1 }));
  const echo = {
    vertexProgram: (v) => ({ x: v.x }),
    sendMessage: (e) => e.sendToDst(e.src.x),
    mergeMessages: Math.max,
  };
  await graph.pregel({ ...echo, maxIter: 2 }).vertices.collect();
  expect((await lastJob()).figures.map(({ valuesShipped }) => valuesShipped)).toEqual([2, 0, 0]);
  expect(notices.at(-1)).toBe('pregel stopped at maxIter = 2, with 2 messages still to be delivered.');
});

test('a function with effects runs for every edge, even if it reads only the source', async () => {
  const counted = await cellRunner({ Graph, sc })(`
    const calls = sc.accumulator(0)
    const sendMessage = (e) => { calls.add(1); e.sendToDst(e.src.id) }
    await Graph.gnp({ vertices: 20, probability: 1 }).aggregateMessages({ sendMessage, mergeMessages: Math.max }).count()
    calls.value`);
  expect(counted).toBe(20 * 19);
});

test.each(['out', 'in', 'either', 'both'])(
  'hubs merge one number from each source, active %s',
  async (activeDirection) => {
    const edges = serial.range(400).map((i) => [(i * 7) % 41, (i * i) % 11, 1] as const);
    const program = { ...PROGRAMS['one number from each source'], activeDirection, maxIter: 4 };
    const { states, counts } = serial.pregel({ count: 41, edges, directed: true }, program);
    expect(await graphOf(api, edges).partitionBy('RandomVertexCut', 2).pregel(program).vertices.collect()).toEqual(
      states,
    );
    expect((await lastJob()).figures.map(({ messages }) => messages)).toEqual(counts);
  },
);

describe('sums along edges with a column', () => {
  const edges = serial.range(400).map((i) => [(i * 7) % 41, (i * i) % 23, (i % 5) - 1] as const);
  const SENDERS = {
    'the column': (e) => e.sendToDst(e.attr.weight),
    'a product': (e) => e.sendToDst(e.src.total * e.attr.weight),
    'a product that can be NaN': (e) => e.sendToDst((e.src.id === 3 ? Infinity : 2) * e.attr.weight),
    'a product from a few sources': (e) => e.src.total < 9 && e.sendToDst(e.src.total * e.attr.weight),
    'a square': (e) => e.sendToDst(e.attr.weight * e.attr.weight),
    'a product and more': (e) => e.sendToDst(e.src.total * e.attr.weight + 1),
    'a product under a test of the column': (e) => e.attr.weight > 1 && e.sendToDst(e.src.total * e.attr.weight),
    'a product, or not': (e) => (e.src.total > 50 ? e.sendToDst(3 * e.attr.weight) : e.sendToDst(3)),
  };

  test.each(Object.keys(SENDERS))('%s', async (name) => {
    for (const [i, activeDirection] of ['out', 'in', 'either', 'both'].entries()) {
      const scaled = edges.map(([src, dst, weight]) => [src, dst, i % 2 ? weight / 4 : weight] as const);
      const program = {
        initialMessage: 1,
        vertexProgram: (v, sum) => ({ total: (v.id + Math.abs(4 * sum)) % 101 }),
        sendMessage: SENDERS[name],
        mergeMessages: (a, b) => a + b,
        activeDirection,
        maxIter: 3,
      };
      const { states, counts } = serial.pregel({ count: 41, edges: scaled, directed: true }, program);
      const graph = graphOf(api, scaled).partitionBy('RandomVertexCut', 2);
      expect(await graph.pregel(program).vertices.collect()).toEqual(states);
      expect((await lastJob()).figures.map(({ messages }) => messages)).toEqual(counts);
    }
  });
});

test('a frontier too large for one task and too small for a full scan gives the same distances', async () => {
  const graph = Graph.gnp({ vertices: 60_000, probability: 3 / 60_000, seed: 1 })
    .toUndirected()
    .largestComponent();
  const source = await graph.vertices.take(1);
  const found = await column(fromZero(graph).pregel(HOPS), 'dist');
  const { figures, stages } = await lastJob();
  expect(stages).toContain('Pregel: small supersteps');
  expect(figures.some(({ activeVertices, valuesShipped }) => activeVertices > 2000 && valuesShipped === 0)).toBe(true);
  expect(source).toEqual([{ id: 0 }]);
  expect(found.join()).toBe((await column(graph.distancesFrom(0), 'distance')).join());
});

test('a sparse superstep merges in the order of a dense one', async () => {
  const star = serial.range(12).map((i) => [i + 1, 0] as const);
  const idle = serial.range(120).map((i) => [100 + i, 300] as const);
  const graph = graphOf(api, [...star, ...star.map(([leaf]) => [0, leaf] as const), ...idle]);
  const heard = await column(
    graph.partitionBy('RandomVertexCut', 3).pregel({
      vertexProgram: (v, message) => ({ heard: [...(v.heard ?? []), message] }),
      sendMessage: (e) => e.src.id < 100 && e.sendToDst(`${e.src.id}`),
      mergeMessages: (a, b) => `(${String(a)} ${String(b)})`,
      activeDirection: 'in',
      maxIter: 2,
    }),
    'heard',
  );
  expect((await lastJob()).stages).toContain('Pregel: small supersteps');
  expect(heard[0][0]).toContain(') (');
  expect(heard[0][1]).toBe(heard[0][0]);
});

test('a column may change its type, and one may first appear late', async () => {
  const graph = graphOf(api, pairs('0>1 1>2 2>3 3>4 4>5 5>6 6>7')).mapVertices(() => ({ value: 7, step: 0 }));
  const result = graph.pregel({
    vertexProgram: (v, step) => ({
      step,
      value: [0.5, Infinity, null, 'text', { a: [1] }, NaN][step - 1],
      ...(step === 6 && { late: true }),
    }),
    sendMessage: (e) => {
      if (e.src.step === e.src.id && e.src.id < 6) e.sendToDst(e.src.step + 1);
    },
    mergeMessages: Math.max,
    activeDirection: 'out',
  });
  expect(await column(result, 'value')).toEqual([7, 0.5, Infinity, null, 'text', { a: [1] }, NaN, 7]);
  expect(await column(result, 'late')).toEqual([null, null, null, null, null, null, true, null]);
});

test('an edge column with a null in one partition is read in dense and sparse supersteps', async () => {
  const path = Graph.grid({ rows: 1, columns: 30 }).mapTriplets((e) => ({ cost: e.src.id === 20 ? null : e.src.id }));
  const reached = fromZero(path.partitionBy('RandomVertexCut', 4)).pregel({
    ...HOPS,
    sendMessage: (e) =>
      e.attr.cost !== null && e.src.dist + e.attr.cost < e.dst.dist && e.sendToDst(e.src.dist + e.attr.cost),
  });
  expect(await column(reached, 'dist')).toEqual(serial.range(30).map((v) => (v > 20 ? Infinity : (v * v - v) / 2)));
});

test('text and wide ids serve as labels', async () => {
  const leastId = {
    vertexProgram: (_, label) => ({ label }),
    sendMessage: ({ src, dst, sendToDst }) => src.label < dst.label && sendToDst(src.label),
    mergeMessages: (a, b) => (a < b ? a : b),
  };
  const labels = (edges) =>
    column(
      graphOf(api, edges, { directed: false })
        .mapVertices((v) => ({ label: v.id }))
        .pregel(leastId),
      'label',
    );
  const wide = -(2n ** 53n) - 1n;
  expect(await labels(pairs('c>b b>a x>y'))).toEqual(['a', 'a', 'a', 'x', 'x']);
  expect(
    await labels([
      [1, wide],
      [2, 3],
    ]),
  ).toEqual([wide, wide, 2, 2]);
});

test('in a cell, functions use its variables, classes and accumulators', async () => {
  const cell = cellRunner({ Graph, sc });
  const result = await cell(`
    class Trail { constructor(ids) { this.ids = ids } to(id) { return new Trail([...this.ids, id]) } }
    const start = 0, sent = sc.accumulator(0)
    const isOpen = (e) => e.src.trail && !e.dst.trail
    const rows = await Graph.grid({ rows: 1, columns: 40 })
      .mapVertices((v) => ({ trail: v.id === start ? new Trail([start]) : null }))
      .pregel({
        vertexProgram: (v, trail) => ({ trail }),
        sendMessage(e) { if (isOpen(e)) { sent.add(1); e.sendToDst(e.src.trail.to(e.dstId)) } },
        mergeMessages: (a) => a,
      }).vertices.collect();
    [rows[39].trail.to(40).ids, sent.value]`);
  expect(result).toEqual([serial.range(41), 39]);
});

test('aggregateMessages omits vertices that got none, and sees an undirected edge both ways', async () => {
  const count = {
    sendMessage: (e) => e.sendToDst([e.src.id]),
    mergeMessages: (a, b) => [...a, ...b].sort((x, y) => x - y),
  };
  const edges = pairs('1>2 3>2 3>3');
  expect(await graphOf(api, edges).aggregateMessages(count).collect()).toEqual([
    { id: 2, message: [1, 3] },
    { id: 3, message: [3] },
  ]);
  expect(await column(graphOf(api, edges, { directed: false }).aggregateMessages(count), 'message')).toEqual([
    [2],
    [1, 3],
    [2, 3],
  ]);
});

test('a merge in place does not change an object that is sent again', async () => {
  const counted = graphOf(api, pairs('1>2 1>3 1>4 2>3 3>4'))
    .partitionBy('EdgePartition1D', 1)
    .aggregateMessages({
      sendMessage: (e) => {
        const one = { counts: [1] };
        e.sendToSrc(one);
        e.sendToDst(one);
      },
      mergeMessages: (a, b) => ((a.counts[0] += b.counts[0]), a),
    });
  expect(await column(counted, 'message')).toEqual([3, 2, 3, 2].map((degree) => ({ counts: [degree] })));
});

test('a helper may be the first to set a column that sendMessage reads', async () => {
  const marks = await cellRunner({ Graph })(`
    const mark = () => ({ seen: true })
    const marked = Graph.grid({ rows: 1, columns: 3 }).pregel({
      vertexProgram: () => mark(),
      sendMessage: (e) => { if (!e.dst.seen) e.sendToDst(1) },
      mergeMessages: Math.min,
    });
    (await marked.vertices.collect()).map((row) => row.seen)`);
  expect(marks).toEqual([null, true, true]);
});

test('a function adds its columns even if it is never called', async () => {
  const edgeless = graphOf(api, pairs('1>2')).subgraph({ edges: () => false });
  const quiet = edgeless.pregel({
    vertexProgram: (_, got) => ({ got }),
    sendMessage: (e) => e.sendToDst(1),
    mergeMessages: Math.min,
  });
  expect(await column(quiet, 'got')).toEqual([null, null]);
  const ranked = edgeless.mapEdges(() => ({ cost: 1 })).pageRank({ weight: 'cost' });
  expect(await column(ranked, 'pagerank')).toEqual([0.5, 0.5]);
  const empty = fromZero(edgeless.subgraph({ vertices: () => false })).pregel(HOPS);
  expect(await empty.vertices.select('dist', 'unread').collect()).toEqual([]);
});

describe('clear errors', () => {
  const graph = fromZero(graphOf(api, [[0, 1, 5]]));
  test.each([
    [
      'the vertex column "dsit", but there is none. Did you mean "dist"?',
      { sendMessage: (e) => e.sendToDst(e.src.dsit) },
    ],
    ['as in e.attr.weight', { sendMessage: (e) => e.sendToDst(e.weight) }],
    ['Did you mean "sendToDst"?', { sendMessage: (e) => e.sendToDest(1) }],
    ['vertexProgram must return an object', { vertexProgram: (v, message) => Math.min(v.dist, message) }],
    ['"id" cannot be replaced', { vertexProgram: () => ({ id: 9 }), maxIter: 1 }],
    ['mergeMessages of pregel must be a function', { mergeMessages: undefined }],
    [
      'vertexProgram never returns a value',
      {
        vertexProgram: (v, message) => {
          v.dist = message;
        },
      },
    ],
    [
      'mergeMessages never returns a value',
      {
        mergeMessages: (a, b) => {
          a.push(b);
        },
      },
    ],
    ['sendMessage never sends', { sendMessage: (e) => [[e.dstId, 1]] }],
    ['column "dsit"', { vertexProgram: (v) => v, sendMessage: (e) => e.sendToDst(e.src.dsit) }],
    ['must be a plain function', { vertexProgram: async () => ({}) }],
  ])('%s', async (message, change) => {
    await expect((async () => graph.pregel({ ...HOPS, ...change }).vertices.collect())()).rejects.toThrow(message);
  });
});
