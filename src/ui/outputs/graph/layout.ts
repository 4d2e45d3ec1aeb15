import { useEffect, useState } from 'react';
import type { GraphOutput } from '../../../api/output.ts';

export type Positions = NonNullable<GraphOutput['positions']>;

export interface LayoutRequest {
  vertexCount: number;
  edges: GraphOutput['edges'];
}

/** The graph's own positions, or ForceAtlas2's once a worker has found them. */
export function usePositions(graph: GraphOutput): Positions | undefined {
  const [found, setFound] = useState<{ graph: GraphOutput; result: Positions | Error }>();
  useEffect(() => {
    if (graph.positions) return undefined;
    // The library's own worker is made from a blob, which the page's policy forbids.
    const worker = new Worker(new URL('./layout-worker.ts', import.meta.url), { type: 'module' });
    const finish = (result: Positions | Error): void => {
      setFound({ graph, result });
      worker.terminate();
    };
    worker.onmessage = ({ data }: MessageEvent<Positions>) => finish(data);
    worker.onerror = ({ message }) => finish(new Error(message || 'the layout did not load.'));
    worker.postMessage({ vertexCount: graph.ids.length, edges: graph.edges } satisfies LayoutRequest);
    return () => worker.terminate();
  }, [graph]);
  const result = found?.graph === graph ? found.result : graph.positions;
  if (result instanceof Error) throw result;
  return result;
}
