import { describe, expect, test } from 'vitest';
import { toOutput } from '../../../src/api/outputs/output.ts';
import { render } from '../../../src/notebook/output-text.ts';
import { checkedOutput } from '../../../src/notebook/runner/validation.ts';
import { column, graphOf, loadCase, pairs, RANDOM_CASES } from '../../support/graphs.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();

describe('viewPartitions', () => {
  test.each(RANDOM_CASES.slice(0, 3))('shows where $strategy put each edge and mirror', async (given) => {
    const { graph, plain } = loadCase(api, given);
    const cut = await graph.viewPartitions()[toOutput]();
    expect(checkedOutput(cut)).toBe(cut);
    const stored = (await graph.edges.rdd.glom().collect()).flatMap((rows, p) =>
      rows.map(({ src, dst }) => [src, dst, p]),
    );
    const drawn = cut.edges.flatMap(({ from, to, partition, count }) =>
      Array.from({ length: count }, () => [from, to, partition]),
    );
    expect(drawn.map(String).sort()).toEqual(stored.map(String).sort());
    const routing = await graph.routingTable.collect();
    expect(cut.placements).toMatchObject(routing.map(({ master, mirrors }) => ({ master, mirrors })));
    const crossing = plain.edges.filter(([from, to]) => cut.placements[from].home !== cut.placements[to].home);
    expect(crossing).toHaveLength(cut.stats.edgeCut.cutEdges);
  });

  test('draws the hubs of a large graph with all of their mirrors, and says so', async () => {
    const graph = api.Graph.rmat({ scale: 9, seed: 1 }).partitionBy('EdgePartition2D', 9);
    const cut = await graph.viewPartitions()[toOutput]();
    expect(cut.edges.length).toBeGreaterThan(200);
    expect(cut.edges.length).toBeLessThanOrEqual(300);
    const mirrors = await column<number[]>(graph.routingTable, 'mirrors');
    expect(cut.placements.map((placement) => placement.mirrors)).toEqual(cut.labels.map((id) => mirrors[id]));
    expect(render(cut)).toMatch(/9 partitions\. Showing \d+ of 512 vertices and [\d,]+ of 8,192 edges/);
  });
});

describe('viewPregel', () => {
  const distances = {
    initialMessage: Infinity,
    vertexProgram: (v, message) => ({ dist: Math.min(v.dist, message) }),
    sendMessage: (e) => e.src.dist + e.attr.weight < e.dst.dist && e.sendToDst(e.src.dist + e.attr.weight),
    mergeMessages: Math.min,
  };
  const roads = graphOf(api, [
    ['a', 'b', 1],
    ['a', 'c', 5],
    ['b', 'c', 1],
    ['c', 'd', 2],
  ]).mapVertices((v) => ({ dist: v.id === 'a' ? 0 : Infinity }));

  test('lists the messages and values of each superstep', async () => {
    const run = await roads.viewPregel(distances)[toOutput]();
    expect(checkedOutput(run)).toBe(run);
    const steps = run.supersteps.map(({ values, sent, changed }) => [
      values[0].join(' '),
      changed
        .map((v) => run.labels[v])
        .sort()
        .join(''),
      ...sent.map(({ from, to, text }) => `${run.labels[from]}${run.labels[to]} ${text}`).sort(),
    ]);
    expect(steps).toEqual([
      ['0 ∞ ∞ ∞', '', 'ab 1', 'ac 5'],
      ['0 1 5 ∞', 'bc', 'bc 2', 'cd 7'],
      ['0 1 2 7', 'cd', 'cd 4'],
      ['0 1 2 4', 'd'],
    ]);
    expect(render(run)).toMatch(/Superstep 2: 2 vertices got a message, and 2 changed.*\n.*\n.*\nc +2 +2 +4 to d\n/);
    expect(render(run)).toMatch(/the run is over\.$/);
  });

  test.each(RANDOM_CASES.slice(1, 3))('ends with the values of pregel, under $strategy', async (given) => {
    const { graph, plain } = loadCase(api, given);
    const program = {
      initialMessage: 1,
      vertexProgram: (v, message) => ({ total: (v.id + message) % 101 }),
      sendMessage: (e) => e.sendToDst(e.src.total),
      mergeMessages: (a, b) => a + b,
      maxIter: 3,
    };
    const { supersteps, ending } = await graph.viewPregel(program)[toOutput]();
    expect(ending).toBe('maxIter');
    expect(supersteps.at(-1)!.values[0].map(Number)).toEqual(await column(graph.pregel(program), 'total'));
    const arcs = plain.edges.flatMap(([a, b]) =>
      plain.directed || a === b
        ? [[a, b]]
        : [
            [a, b],
            [b, a],
          ],
    );
    expect(supersteps[0].sent.map(({ from, to }) => `${from},${to}`).sort()).toEqual(arcs.map(String).sort());
  });

  test('shows a message to the source as it was sent, though the merge changes it in place', async () => {
    const run = await graphOf(api, pairs('1>2 1>3'))
      .viewPregel<number[]>({
        sendMessage: (e) => e.sendToSrc([e.dst.id]),
        mergeMessages: (a, b) => (a.push(...b), a.sort((x, y) => x - y)),
        vertexProgram: (_, seen) => ({ seen }),
        maxIter: 1,
      })
      [toOutput]();
    expect(run.supersteps[0].sent).toContainEqual({ from: 1, to: 0, isToSource: true, text: '[2]' });
    expect(run.supersteps[1]).toMatchObject({ received: [{ to: 0, text: '[2, 3]' }], values: [['[2, 3]', '', '']] });
  });

  test('stops an endless run, and refuses a large graph and an unknown option', async () => {
    const endless = { vertexProgram: () => ({}), sendMessage: (e) => e.sendToDst(1), mergeMessages: Math.min };
    expect(render(await graphOf(api, pairs('1>1')).viewPregel(endless)[toOutput]())).toMatch(
      /stops after superstep 100/,
    );
    await expect(api.Graph.grid({ rows: 11, columns: 11 }).viewPregel(endless)[toOutput]()).rejects.toThrow(
      'at most 100 vertices and 300 edges. This graph has 121 and 220',
    );
    expect(() => roads.viewPregel({ ...distances, lable: 'id' } as never)).toThrow('"label"');
  });
});
