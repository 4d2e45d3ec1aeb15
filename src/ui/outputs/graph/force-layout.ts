import { UndirectedGraph } from 'graphology';
import forceAtlas2 from 'graphology-layout-forceatlas2';
import type { GraphPart } from '../../../api/graph/views/outputs.ts';

export interface Positions {
  x: number[];
  y: number[];
}

export interface LayoutRequest {
  vertexCount: number;
  edges: GraphPart['edges'];
  /** Of the first vertices, which stay where they are. */
  settled: Positions;
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const ROUNDS_IN_A_SLICE = 20;

type Point = { x: number; y: number };

function startingGraph({ vertexCount, edges: { sources, targets }, settled }: LayoutRequest): UndirectedGraph<Point> {
  const graph = new UndirectedGraph<Point & { fixed: boolean }>();
  const first = settled.x.length;
  for (let v = 0; v < vertexCount; v++) graph.addNode(v, { x: settled.x[v], y: settled.y[v], fixed: v < first });
  sources.forEach((source, i) => source === targets[i] || graph.mergeEdge(source, targets[i]));
  for (let v = first; v < vertexCount; v++) {
    const anchor = graph.findNeighbor(v, (_, { fixed }) => fixed);
    const { x, y } = anchor === undefined ? { x: 0, y: 0 } : graph.getNodeAttributes(anchor);
    const [radius, angle] = [10 * Math.sqrt(v - first + 1), v * GOLDEN_ANGLE];
    graph.mergeNodeAttributes(v, { x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle) });
  }
  return graph as UndirectedGraph<Point>;
}

/**
 * ForceAtlas2 from a spiral, for a fixed number of rounds, so that a graph always gets the same picture. It awaits
 * `pause` now and then.
 */
export async function layOut(request: LayoutRequest, pause?: () => Promise<void>): Promise<Positions> {
  const { vertexCount, settled } = request;
  const graph = startingGraph(request);
  const rounds = Math.max(60, Math.min(400, (settled.x.length > 0 ? 40_000 : 200_000) / vertexCount));
  const settings = { ...forceAtlas2.inferSettings(graph), barnesHutOptimize: vertexCount > 500, barnesHutTheta: 1 };
  for (let done = 0; done < rounds && vertexCount > settled.x.length; done += ROUNDS_IN_A_SLICE) {
    forceAtlas2.assign(graph, { iterations: ROUNDS_IN_A_SLICE, settings });
    await pause?.();
  }
  return { x: graph.mapNodes((_, { x }) => x), y: graph.mapNodes((_, { y }) => y) };
}
