import type { Api } from '../../src/api/index.ts';

export type Pair = readonly [src: number | bigint | string, dst: number | bigint | string, weight?: number];

export const STRATEGIES = [
  'EdgePartition1D',
  'EdgePartition2D',
  'RandomVertexCut',
  'CanonicalRandomVertexCut',
  'DegreeBasedHashing',
] as const;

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
