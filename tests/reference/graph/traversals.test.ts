import { describe, expect, test } from 'vitest';
import { uniformRandom } from '../../../bench/harness/generators.ts';
import { column, type PlainGraph } from '../../support/graphs.ts';
import { Simulation } from '../../support/simulation.ts';
import { useSpark } from '../../support/spark.ts';
import { cores, coreWithTails } from '../../support/traversal-oracles.ts';
import { checkTraversals, expectedTraversals, loadPlain } from '../../support/traversals.ts';

const SOURCE = 5;

/** Each edge leads from a random vertex `u` to `target(u)`. */
function drawn(count: number, degree: number, target: (u: number, draw: number) => number): PlainGraph {
  const random = uniformRandom(count);
  const edges = Array.from({ length: count * degree }, () => {
    const u = Math.floor(count * random());
    return [u, Math.floor(target(u, random())) % count, 1000 ** random()] as const;
  });
  return { count, edges, directed: true };
}

const SHAPES = {
  'a core with tails': () => coreWithTails(2, 8000, true),
  'an undirected one': () => coreWithTails(3, 8000, false),
  'a sparse graph': () => drawn(40_000, 3, (_, draw) => 40_000 * draw),
  'a dense ring, which is deep': () => drawn(10_000, 10, (u, draw) => u + 30 * draw),
  'citations, which have no cycle': () => drawn(10_000, 10, (u, draw) => u + (10_000 - u) * Math.sqrt(draw)),
  'two giants, one leading to the other': () =>
    drawn(10_000, 10, (u, draw) => (u < 5000 ? 5001 * draw : 5000 + 5000 * draw)),
};

/** Too large for one task to peel. */
const graphOfHubs = () => drawn(60_000, 9, (_, draw) => 60_000 * draw ** 3);

describe('on real workers', () => {
  const api = useSpark();

  test('the cores of a graph that is too large for one task to peel', async () => {
    const plain = graphOfHubs();
    const [graph, expected] = [loadPlain(api, plain), cores(plain)];
    for (const executors of [1, 3]) {
      await api.spark.configure({ executors });
      await api.spark.cluster.dropKeptResults();
      expect((await column(graph.kCore(), 'core')).join()).toBe(expected.join());
      const { stages } = (await api.spark.jobs()).at(-1)!;
      expect(stages.map(({ name }) => name)).toContain('k-core: find the neighbours left');
    }
  });

  test.each(Object.entries(SHAPES))('%s, with 1, 2 and 3 executors', async (_, make) => {
    const plain = make();
    const [graph, expected] = [loadPlain(api, plain), expectedTraversals(plain, SOURCE)];
    for (const executors of [1, 2, 3]) {
      await api.spark.configure({ executors });
      await api.spark.cluster.dropKeptResults();
      await checkTraversals(graph, SOURCE, expected);
    }
  });
});

test.each([1, 2, 3, 4])('lost executors change no bit, and leak nothing (seed %i)', async (seed) => {
  const plain = coreWithTails(seed, 4000, seed % 2 === 1);
  const simulation = new Simulation({ seed, executors: 1 + (seed % 3) });
  await simulation.run(async (api) => {
    const graph = loadPlain(api, plain);
    await graph.numEdges();
    Object.assign(simulation, { killsLeft: 8, killChance: 0.03 });
    await checkTraversals(graph, SOURCE, expectedTraversals(plain, SOURCE));
  });
  expect(simulation.kills).toBeGreaterThan(0);
  expect(simulation.leakedBytes()).toBe(0);
});

test('executors that are lost while they share the peeling change no core', async () => {
  const plain = graphOfHubs();
  const simulation = new Simulation({ executors: 3, memory: 2 ** 28 });
  const found = await simulation.run(async (api) => {
    const graph = loadPlain(api, plain);
    await graph.numEdges();
    Object.assign(simulation, { killsLeft: 3, killChance: 0.02 });
    return column(graph.kCore(), 'core');
  });
  expect(found.join()).toBe(cores(plain).join());
  const stages = simulation.log.jobs.flatMap((job) => job.stages);
  const shared = stages.filter(({ name }) => name === 'k-core: find the neighbours left');
  expect(shared.flatMap(({ tasks }) => tasks.map(({ status }) => status))).toContain('lost');
});
