// Pregel programs that add numbers, on graphs large enough to be summed in bundles.
// The simulated clock cannot wait for a module to load.
import 'acorn';
import { expect, test } from 'vitest';
import { uniformRandom } from '../../../bench/harness/generators.ts';
import * as serial from '../../support/graph-oracles.ts';
import { column } from '../../support/graphs.ts';
import { Simulation } from '../../support/simulation.ts';
import { useSpark } from '../../support/spark.ts';
import { loadPlain } from '../../support/traversals.ts';

const api = useSpark();
const BUNDLED = 'Pregel: sum the messages';

/** If it is directed, some vertices only send and some only receive. The last has no edge. */
function skewedGraph(directed: boolean) {
  const random = uniformRandom(1);
  const draw = () => Math.floor(2000 * random() ** 2);
  const edges = serial
    .range(directed ? 66_000 : 33_500)
    .map(() => [draw(), 50 + draw(), Math.floor(9 * random()) / 4 - 1] as const);
  return { count: 2051, edges, directed };
}

const SENDERS = {
  always: (e) => e.sendToDst(e.src.total),
  'times a weight': (e) => e.sendToDst(e.src.total * e.attr.weight),
  'until one falls silent': (e) => (e.src.round < 3 || e.src.total > 5) && e.sendToDst(e.src.total),
  'until one sends twice': (e) => {
    e.sendToDst(e.src.total);
    if (e.src.round === 3 && e.src.total === 7) e.sendToDst(1);
  },
};

test.each([
  { sends: 'always', directed: true, activeDirection: 'either', bundled: 8 },
  { sends: 'always', directed: true, activeDirection: 'out', bundled: 1 },
  { sends: 'always', directed: false, activeDirection: 'out', bundled: 8 },
  { sends: 'times a weight', directed: false, activeDirection: 'either', bundled: 8 },
  { sends: 'until one falls silent', directed: true, activeDirection: 'in', bundled: 2 },
  { sends: 'until one sends twice', directed: false, activeDirection: 'either', bundled: 2 },
])(
  'sending $sends, directed $directed, active $activeDirection',
  async ({ sends, directed, activeDirection, bundled }) => {
    const plain = skewedGraph(directed);
    const program = {
      initialMessage: 1,
      vertexProgram: (v, sum) => ({ total: (v.id + Math.abs(4 * sum)) % 101, round: (v.round ?? 0) + 1 }),
      sendMessage: SENDERS[sends],
      mergeMessages: (a, b) => a + b,
      activeDirection,
      maxIter: 8,
    };
    const { states, counts } = serial.pregel(plain, program);
    expect(await loadPlain(api, plain).pregel(program).vertices.collect()).toEqual(states);
    const { iterations, stages } = (await api.spark.jobs()).at(-1)!;
    expect(iterations.map(({ figures }) => figures.messages)).toEqual(counts);
    expect(stages.filter(({ name }) => name === BUNDLED)).toHaveLength(bundled);
  },
);

function diffuse({ Graph }, scale: number, maxIter: number) {
  const graph = Graph.rmat({ scale, seed: 1 });
  return graph.outerJoinVertices(graph.outDegrees).pregel({
    initialMessage: 1,
    vertexProgram: (_, sum) => ({ heat: 0.15 + 0.85 * sum }),
    sendMessage: (e) => e.sendToDst(e.src.heat / e.src.outDegree),
    mergeMessages: (a, b) => a + b,
    maxIter,
  });
}

test('a graph whose partitions sum first gives what runs too short for bundles give', async () => {
  const expected = await column(diffuse(api, 17, 8), 'heat');
  expect((await api.spark.jobs()).at(-1)!.stages.map(({ name }) => name)).toContain(BUNDLED);
  const last = diffuse(api, 17, 7).pregel({
    vertexProgram: (_, sum) => ({ heat: 0.15 + 0.85 * sum }),
    sendMessage: (e) => e.sendToDst(e.src.heat / e.src.outDegree),
    mergeMessages: (a, b) => a + b,
    maxIter: 1,
  });
  const found = await column(last, 'heat');
  expect(found.filter((heat, v) => !(Math.abs(heat / expected[v] - 1) < 1e-12))).toEqual([]);
});

test.each([
  { form: 'vertices read the masters', scale: 13, hasMirrors: false },
  { form: 'partitions sum first', scale: 17, hasMirrors: true },
])('where $form, negative zeros add up to one, and mirrors count as shipped', async ({ scale, hasMirrors }) => {
  const graph = api.Graph.rmat({ scale, seed: 1 });
  async function run(maxIter: number) {
    const summed = graph.pregel({
      vertexProgram: (_, sum) => ({ sign: Math.sign(1 / sum) }),
      sendMessage: (e) => e.sendToDst(-0),
      mergeMessages: (a, b) => a + b,
      maxIter,
    });
    const signs = new Set(await column(summed, 'sign'));
    const { iterations, stages } = (await api.spark.jobs()).at(-1)!;
    const isBundled = stages.some(({ name }) => name === BUNDLED);
    return { signs, isBundled, shipped: iterations[0].figures.valuesShipped };
  }
  const [signs, { shipped }] = [new Set([-1, null]), await run(1)];
  expect(await run(8)).toEqual({ signs, isBundled: true, shipped: hasMirrors ? shipped : 0 });
});

test.each([2, 3])('kills change no bit with %i executors, and leak nothing', async (executors) => {
  const run = (session) => column(diffuse(session, 13, 40), 'heat');
  const expected = await new Simulation({ executors: 1 }).run(run);
  const simulation = new Simulation({ seed: executors, executors });
  Object.assign(simulation, { killsLeft: 3, killChance: 0.02 });

  expect(await simulation.run(run)).toEqual(expected);
  expect(simulation.kills).toBeGreaterThan(0);
  expect(simulation.leakedBytes()).toBe(0);
});
