import { useEffect, useRef, useState } from 'react';
import type { GraphPart, VertexValue } from '../../../api/graph/views/outputs.ts';
import { asNumbers, type Roles } from './encodings.ts';
import { layOut, type LayoutRequest, type Positions } from './force-layout.ts';

export interface PlacedPart extends GraphPart {
  positions: Positions;
}

/** A vertex with no coordinate goes to the middle, where it cannot stretch the picture. */
function coordinates(values: VertexValue[]): number[] {
  const numbers = asNumbers(values);
  const known = numbers.filter(Number.isFinite);
  const middle = known.reduce((mean, value) => mean + value / known.length, 0);
  return numbers.map((value) => (Number.isFinite(value) ? value : middle));
}

function inWorker(request: LayoutRequest, signal: AbortSignal): Promise<Positions> {
  const worker = new Worker(new URL('./layout-worker.ts', import.meta.url), { type: 'module' });
  signal.addEventListener('abort', () => worker.terminate());
  return new Promise<Positions>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<Positions>) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message || 'the layout did not load.'));
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}

function onThisThread(request: LayoutRequest, signal: AbortSignal): Promise<Positions> {
  return layOut(request, async () => {
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
  });
}

/**
 * The latest part whose positions are known: from its columns, or else from forces. When the part grows, the vertices
 * that it had stay where they are. A report is one file, and so has no script for a worker.
 */
export function usePlacedPart(part: GraphPart, { x, y }: Roles, hasWorker: boolean): PlacedPart | undefined {
  const [placed, setPlaced] = useState<PlacedPart | Error>();
  const settled = useRef<Positions>({ x: [], y: [] });
  useEffect(() => {
    const stop = new AbortController();
    const request = { vertexCount: part.ids.length, edges: part.edges, settled: settled.current };
    const placing =
      x === undefined || y === undefined
        ? (hasWorker ? inWorker : onThisThread)(request, stop.signal)
        : Promise.resolve({ x: coordinates(part.values[x]), y: coordinates(part.values[y]) });
    placing.then(
      (positions) => stop.signal.aborted || setPlaced({ ...part, positions: (settled.current = positions) }),
      (error: Error) => stop.signal.aborted || setPlaced(error),
    );
    return () => stop.abort();
  }, [part, x, y, hasWorker]);
  if (placed instanceof Error) throw placed;
  return placed;
}
