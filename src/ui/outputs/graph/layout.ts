import { useEffect, useMemo, useState } from 'react';
import type { GraphOutput, GraphPart, VertexValue } from '../../../api/outputs/graph-outputs.ts';
import { asNumbers } from './encodings.ts';
import { layOut, type LayoutRequest, type Positions } from './force-layout.ts';
import type { GrownPart } from './graph-part.ts';
import { placeAdded } from './place-added.ts';

export interface PlacedPart extends GraphPart {
  positions: Positions;
}

export interface Point {
  x: number;
  y: number;
}

/** The part with some vertices where the user has put them. */
export function withMoves(part: PlacedPart, moves: ReadonlyMap<number, Point>): PlacedPart {
  const [x, y] = (['x', 'y'] as const).map((axis) => part.positions[axis].map((at, v) => moves.get(v)?.[axis] ?? at));
  return { ...part, positions: { x, y } };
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
 * The part with its positions, once they are known: from the output's columns, or else from forces. A report is one
 * file, and so has no script for a worker.
 */
export function usePlacedPart(output: GraphOutput, part: GrownPart, hasWorker: boolean): PlacedPart | undefined {
  const { x, y } = output.roles;
  const isFixed = x !== undefined && y !== undefined;
  const [found, setFound] = useState<Positions | Error>();
  useEffect(() => {
    if (isFixed) return undefined;
    const stop = new AbortController();
    const settle = (result: Positions | Error): unknown => stop.signal.aborted || setFound(result);
    const request = { vertexCount: output.ids.length, edges: output.edges };
    (hasWorker ? inWorker : onThisThread)(request, stop.signal).then(settle, settle);
    return () => stop.abort();
  }, [output, isFixed, hasWorker]);
  return useMemo(() => {
    if (found instanceof Error) throw found;
    if (isFixed) return { ...part, positions: { x: coordinates(part.values[x]), y: coordinates(part.values[y]) } };
    return found && { ...part, positions: placeAdded(part, found) };
  }, [part, found, isFixed, x, y]);
}
