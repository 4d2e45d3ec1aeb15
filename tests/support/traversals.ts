import { expect } from 'vitest';
import { column, graphOf, type PlainGraph } from './graphs.ts';
import * as serial from './traversal-oracles.ts';

export function expectedTraversals(plain: PlainGraph, source: number) {
  return {
    weak: serial.components({ ...plain, directed: false }),
    strong: serial.components(plain),
    core: serial.cores(plain),
    triangles: serial.triangles(plain),
    hops: serial.distancesFrom(plain, source),
    cost: serial.distancesFrom(plain, source, true),
    hopsBack: serial.distancesFrom(serial.turned(plain), source),
  };
}

export function loadPlain(api, { count, edges, directed }: PlainGraph) {
  return graphOf(api, edges, { directed, vertices: Array.from({ length: count }, (_, id) => ({ id })) });
}

/** Every number must be the same to the last bit. */
export async function checkTraversals(graph, source: number, expected: ReturnType<typeof expectedTraversals>) {
  const rows = await graph
    .connectedComponents({ as: 'weak' })
    .stronglyConnectedComponents({ as: 'strong' })
    .kCore()
    .triangleCount()
    .distancesFrom(source, { as: 'hops' })
    .distancesFrom(source, { weight: 'weight', as: 'cost' })
    .shortestPaths({ landmarks: [source] })
    .vertices.collect();
  for (const row of rows) row.hopsBack = row.distances[source] ?? Infinity;
  expect(rows.length).toBe(expected.weak.length);
  for (const [name, values] of Object.entries(expected))
    expect(rows.filter((row, v) => row[name] !== values[v]).slice(0, 3), name).toEqual([]);
  const nearby = expected.hops.flatMap((hops, v) => (hops <= 3 ? [v] : []));
  expect(await column(graph.ego(source, { hops: 3, direction: 'out' }), 'id')).toEqual(nearby);
}
