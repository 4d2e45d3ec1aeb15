import { UndirectedGraph } from 'graphology';
import forceAtlas2 from 'graphology-layout-forceatlas2';
import type { LayoutRequest, Positions } from './layout.ts';

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Starts from a spiral and runs a fixed number of rounds, so that a graph always gets the same picture. */
function layOut({ vertexCount, edges: { sources, targets } }: LayoutRequest): Positions {
  const graph = new UndirectedGraph<{ x: number; y: number }>();
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    const [radius, angle] = [10 * Math.sqrt(vertex + 1), vertex * GOLDEN_ANGLE];
    graph.addNode(vertex, { x: radius * Math.cos(angle), y: radius * Math.sin(angle) });
  }
  sources.forEach((source, i) => source === targets[i] || graph.mergeEdge(source, targets[i]));
  forceAtlas2.assign(graph, {
    iterations: Math.max(60, Math.min(400, Math.round(200_000 / vertexCount))),
    settings: { ...forceAtlas2.inferSettings(graph), barnesHutOptimize: vertexCount > 500, barnesHutTheta: 1 },
  });
  return { x: graph.mapNodes((_, { x }) => x), y: graph.mapNodes((_, { y }) => y) };
}

addEventListener('message', ({ data }: MessageEvent<LayoutRequest>) => postMessage(layOut(data)));
