import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { graphOf } from '../../support/graphs.ts';
import { sharedData } from '../../support/shared-data.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();
const UNREACHABLE = '9223372036854775807';

function table(path: string) {
  const lines = readFileSync(sharedData(`graphalytics/${path}`), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) =>
    line
      .trim()
      .split(/\s+/)
      .map((word) => (word === UNREACHABLE ? Infinity : Number(word))),
  );
}

function fromLists(path: string, directed: boolean) {
  const lists = table(path);
  const arcs = lists.flatMap(([u, ...neighbors]) => neighbors.map((v) => (directed || u < v ? [u, v] : [v, u])));
  // An undirected edge is listed at both of its ends.
  const edges = directed ? arcs : [...new Map(arcs.map((arc) => [arc.join(), arc])).values()];
  return graphOf(api, edges, { directed, vertices: lists.map(([id]) => ({ id })) });
}

function fromPair(path: string, directed: boolean) {
  return graphOf(api, table(`${path}.e`), { directed, vertices: table(`${path}.v`).map(([id]) => ({ id })) });
}

const exactly = (found: number, expected: number) => found === expected;
const relatively = (found: number, expected: number) => found === expected || Math.abs(found / expected - 1) < 1e-4;
const absolutely = (found: number, expected: number) => Math.abs(found - expected) < 1e-6;
const as = 'answer';

const ALGORITHMS = {
  bfs: [exactly, (graph, { source }) => graph.distancesFrom(source, { as })],
  wcc: [exactly, (graph) => graph.connectedComponents({ as })],
  pr: [relatively, (graph, { rounds }) => graph.pageRank({ maxIter: rounds, as })],
  cdlp: [exactly, (graph, { votes }) => graph.labelPropagation({ synchronous: true, maxIter: votes, as })],
  lcc: [absolutely, (graph) => graph.clusteringCoefficient({ directed: true, as })],
  sssp: [relatively, (graph, { source }) => graph.distancesFrom(source, { weight: 'weight', as })],
} as const;

describe.each(Object.entries(ALGORITHMS))('%s', (name, [agrees, run]) => {
  async function mismatches(graph, parameters, output: string) {
    const found = new Map((await run(graph, parameters).vertices.collect()).map(({ id, answer }) => [id, answer]));
    const expected = table(output);
    expect(found.size).toBe(expected.length);
    return expected.filter(([id, value]) => !agrees(found.get(id), value));
  }

  test.each(['dir', 'undir'])('%s-output', async (kind) => {
    const directed = kind === 'dir';
    const graph = (name === 'sssp' ? fromPair : fromLists)(`${name}/${kind}-input`, directed);
    const parameters = { source: 1, rounds: directed ? 14 : 26, votes: 5 };
    expect(await mismatches(graph, parameters, `${name}/${kind}-output`)).toEqual([]);
  });

  test.each(['directed', 'undirected'])('example-%s', async (kind) => {
    const directed = kind === 'directed';
    const graph = fromPair(`example/example-${kind}`, directed);
    const parameters = { source: directed ? 1 : 2, rounds: 2, votes: 2 };
    expect(await mismatches(graph, parameters, `example/example-${kind}-${name.toUpperCase()}`)).toEqual([]);
  });
});
