import { describe, expect, test } from 'vitest';
import * as serial from '../../support/graph-oracles.ts';
import { column, graphOf, randomGraph, totalDifference, type PlainGraph } from '../../support/graphs.ts';
import { Simulation } from '../../support/simulation.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();

function plainGraph(count: number, directed: boolean, targetsOf: (v: number) => number[]): PlainGraph {
  const edges = Array.from({ length: count }, (_, u) => targetsOf(u).map((v) => [u, v, 1 + ((u + v) % 3)] as const));
  return { count, directed, edges: edges.flat().filter(([, v]) => v < count) };
}

function load({ count, edges, directed }: PlainGraph, into: Parameters<typeof graphOf>[0] = api) {
  return graphOf(into, edges, { directed, vertices: Array.from({ length: count }, (_, id) => ({ id })) });
}

const lastChanges = async () => (await api.spark.jobs()).at(-1)!.iterations.map(({ figures }) => figures.change);

const SHAPES = {
  'an undirected path': plainGraph(120, false, (v) => [v + 1]),
  'a directed path': plainGraph(120, true, (v) => [v + 1]),
  'a cycle with a tail': plainGraph(40, true, (v) => [v < 39 ? v + 1 : 9]),
  // The hub's group is cut into several runs, and there are too few distinct ranks to fit five weights to.
  'a star': plainGraph(300, false, (v) => (v > 0 ? [0] : [])),
  'a random graph': randomGraph(3),
};

describe.each(Object.entries(SHAPES))('converged ranks of %s', (_, plain) => {
  const graph = load(plain);

  test.each([
    [{}, {}],
    [
      { sourceId: 1, weight: 'weight', tol: 1e-10 },
      { source: 1, weighted: true },
    ],
    [
      { resetProbability: 0.02, tol: 1e-3 },
      { damping: 0.98, rounds: 1000 },
    ],
  ])('are within tol, never negative, and sum to 1, with %j', async (options, same) => {
    const ranks = await column(graph.pageRank(options), 'pagerank');
    const { tol } = { tol: 1e-6, ...options };
    expect(totalDifference(ranks, serial.pageRank(plain, same))).toBeLessThanOrEqual(tol);
    expect(Math.min(...ranks)).toBeGreaterThanOrEqual(0);
    expect(serial.sum(ranks)).toBeCloseTo(1, 12);
  });
});

describe('extrapolation', () => {
  const plain = SHAPES['an undirected path'];
  const graph = load(plain);

  test('takes under half the rounds, while with maxIter the rounds are those of the recurrence', async () => {
    const ranks = await column(graph.pageRank({ tol: 1e-8, maxIter: 1000 }), 'pagerank');
    const rounds = (await lastChanges()).length;
    expect(totalDifference(ranks, serial.pageRank(plain, { rounds }))).toBeLessThan(1e-14);

    await graph.pageRank({ tol: 1e-8 }).vertices.count();
    const changes = await lastChanges();
    expect(changes.length).toBeLessThan(rounds / 2);
    expect(changes).toEqual(changes.toSorted((a, b) => b - a));
  });

  test('ends when tol is below rounding', async () => {
    const ranks = await column(graph.pageRank({ tol: 1e-25, resetProbability: 0.3 }), 'pagerank');
    expect(totalDifference(ranks, serial.pageRank(plain, { damping: 0.7 }))).toBeLessThan(1e-14);
  });

  test.each([2, 3])('gives the same bits on %i executors, some of which are killed', async (executors) => {
    const run = (into) => column(load(plain, into).pageRank({ tol: 1e-4 }), 'pagerank');
    const expected = await new Simulation({ executors: 1 }).run(run);
    const simulation = new Simulation({ seed: executors, executors });
    Object.assign(simulation, { killsLeft: 4, killChance: 0.1 });

    expect(await simulation.run(run)).toEqual(expected);
    expect(simulation.kills).toBeGreaterThan(0);
    expect(simulation.leakedBytes()).toBe(0);
  });
});
