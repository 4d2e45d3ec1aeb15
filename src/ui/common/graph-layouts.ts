// Where force layouts have put the vertices of graph outputs, so that a kept picture need not be laid out again.
import type { GraphOutput } from '../../api/outputs/graph-outputs.ts';

type Layout = GraphOutput['positions'];

/** By the edges, which an output shares with the copy of it that is kept. */
const layouts = new WeakMap<GraphOutput['edges'], Layout>();
const listeners = new Set<() => void>();

export function layoutOf(output: GraphOutput): Layout {
  return output.positions ?? layouts.get(output.edges);
}

export function noteLayout(output: GraphOutput, layout: Layout): void {
  layouts.set(output.edges, layout);
  for (const listener of listeners) listener();
}

export function subscribeToLayouts(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
