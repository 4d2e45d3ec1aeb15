import { useEffect, useMemo, useState } from 'react';
import type { GraphOutput, GraphPart, VertexValue } from '../../../api/outputs/graph-outputs.ts';
import { layoutOf, noteLayout } from '../../common/graph-layouts.ts';
import { asNumbers } from './encodings.ts';
import { layOut, type LayoutRequest, type Positions } from './force-layout.ts';
import { neighborsOf, type GrownPart } from './graph-part.ts';

/** As a fraction of the initial layout's width or height, whichever is greater. */
const RING_RADIUS = 0.16;
const GOLDEN_SHARE = (Math.sqrt(5) - 1) / 2;

export interface PlacedPart extends GraphPart {
  positions: Positions;
}

export interface Point {
  x: number;
  y: number;
}

export function extentOf(values: number[]): { middle: number; span: number } {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return { middle: (low + high) / 2, span: high - low };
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
 * The part with its positions, once they are known: from the output's columns, or else from a force layout. A report is
 * a single file with no worker script, so there the layout runs on this thread.
 */
export function usePlacedPart(output: GraphOutput, part: GrownPart, hasWorker: boolean): PlacedPart | undefined {
  const { x, y } = output.roles;
  const isFixed = x !== undefined && y !== undefined;
  const [found, setFound] = useState<Positions | Error | undefined>(layoutOf(output));
  useEffect(() => {
    if (isFixed || layoutOf(output)) return undefined;
    const stop = new AbortController();
    function settle(result: Positions | Error): void {
      if (stop.signal.aborted) return;
      setFound(result);
      if (!(result instanceof Error)) noteLayout(output, result);
    }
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

/**
 * Positions for the whole part, given those of its initial vertices, which do not move. Each expansion is a ring around
 * its vertex, because a force layout would pull the new vertices too close together to read.
 */
function placeAdded(part: GrownPart, first: Positions): Positions {
  const [x, y] = [[...first.x], [...first.y]];
  const span = Math.max(extentOf(x).span, extentOf(y).span) || 1;
  const middleOf = (vertices: number[]): number[] =>
    [x, y].map((axis) => vertices.reduce((mean, v) => mean + axis[v] / vertices.length, 0));
  part.expansions.forEach(({ center, end }, round) => {
    const turn = 2 * Math.PI * GOLDEN_SHARE * (round + 1);
    function put([aroundX, aroundY]: number[], radius: number, angle: number): void {
      x.push(aroundX + radius * span * Math.cos(turn + angle));
      y.push(aroundY + radius * span * Math.sin(turn + angle));
    }
    if (center === x.length) {
      const anchors = neighborsOf(part, center).flatMap(([v]) => (v < center ? [v] : []));
      // A vertex with no drawn neighbour is placed outside the rest of the graph.
      if (anchors.length === 0) put(middleOf([...first.x.keys()]), 0.6 + RING_RADIUS, 0);
      else put(middleOf(anchors), RING_RADIUS / Math.sqrt(anchors.length), 0);
    }
    const count = end - x.length;
    const earlierRings = part.expansions.slice(0, round).filter((earlier) => earlier.center === center).length;
    for (let i = 0; i < count; i++) {
      const stagger = count > 12 && i % 2 === 1 ? 0.7 : 1;
      put([x[center], y[center]], RING_RADIUS * (stagger + 0.6 * earlierRings), (2 * Math.PI * i) / count);
    }
  });
  return { x, y };
}
