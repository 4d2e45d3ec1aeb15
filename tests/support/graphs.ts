import { uniformRandom } from '../../bench/harness/generators.ts';
import type { Api } from '../../src/api/index.ts';
import { STRATEGY_NAMES } from '../../src/engine/graph/partitions/strategies.ts';

export type Pair = readonly [src: number | bigint | string, dst: number | bigint | string, weight?: number];

/** Edges from text such as "1>2 2>3". */
export function pairs(text: string): Pair[] {
  const id = (word: string) => (/^-?\d+$/.test(word) ? Number(word) : word);
  return text.split(' ').map((edge) => edge.split('>').map(id) as unknown as Pair);
}

/** A third number in a pair becomes the edge column `weight`. */
export function graphOf(
  { spark, Graph }: Api,
  edges: readonly Pair[],
  { directed = true, vertices }: { directed?: boolean; vertices?: Record<string, unknown>[] } = {},
) {
  const rows = edges.map(([src, dst, weight]) => (weight === undefined ? { src, dst } : { src, dst, weight }));
  return Graph.fromEdges(spark.createDataFrame(rows), {
    directed,
    vertices: vertices && spark.createDataFrame(vertices),
  });
}

interface Rows {
  collect(): Promise<Record<string, unknown>[]>;
}

/** One column of a table, or of a graph's vertices, which come in order of id. */
export async function column<T = number>(source: Rows | { vertices: Rows }, name: string) {
  const rows = await ('vertices' in source ? source.vertices : source).collect();
  return rows.map((row) => row[name] as T);
}

export function totalDifference(actual: readonly number[], expected: readonly number[]) {
  if (actual.length !== expected.length) return Infinity;
  return actual.reduce((total, value, i) => total + Math.abs(value - expected[i]), 0);
}

/** A skewed multigraph on the ids 0 to `count` - 1, with loops, sinks, isolated vertices and whole weights. */
export function randomGraph(seed: number) {
  const random = uniformRandom(seed);
  const below = (limit: number, skew = 1) => Math.floor(limit * random() ** skew);
  const count = 5 + below(70);
  const edges = Array.from({ length: 1 + below(3 * count) }, () => [below(count, 2), below(count), below(5)] as const);
  return { count, edges, directed: seed % 3 !== 0 };
}

export type PlainGraph = ReturnType<typeof randomGraph>;

/** Each strategy with its own graph and count of partitions. */
export const RANDOM_CASES = STRATEGY_NAMES.map((strategy, i) => ({
  strategy,
  partitions: [4, 1, 9, 2, 7, 5][i],
  seed: 1 + i,
}));

export function loadCase(api: Api, { strategy, partitions, seed }: (typeof RANDOM_CASES)[number]) {
  const plain = randomGraph(seed);
  const vertices = Array.from({ length: plain.count }, (_, id) => ({ id }));
  const graph = graphOf(api, plain.edges, { directed: plain.directed, vertices }).partitionBy(strategy, partitions);
  return { plain, graph };
}
