// What the page and the command line both say about the views of a graph.
import type { PartitionsOutput, PregelOutput, SketchOutput } from './outputs.ts';

function amount(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? singular : plural}`;
}

/** How much of a graph is drawn. */
export function describeExtent(
  vertices: number,
  edges: number,
  totals: Pick<SketchOutput, 'totalVertices' | 'totalEdges'>,
): string {
  const all = [amount(totals.totalVertices, 'vertex', 'vertices'), amount(totals.totalEdges, 'edge')];
  if (vertices === totals.totalVertices && edges === totals.totalEdges) return all.join(' · ');
  return `Showing ${vertices.toLocaleString('en-US')} of ${all[0]} and ${edges.toLocaleString('en-US')} of ${all[1]}`;
}

export function describeSketch(sketch: SketchOutput): string {
  const edges = sketch.edges.reduce((total, { count }) => total + count, 0);
  return describeExtent(sketch.labels.length, edges, sketch);
}

export function describeCut({ stats }: PartitionsOutput): string {
  return `${stats.strategy}, ${amount(stats.edgesPerPartition.length, 'partition')}`;
}

/** Rows of a measure, its value for the vertex cut, and its value for an edge cut. */
export function compareCuts({ stats, totalEdges }: PartitionsOutput): string[][] {
  const { edgeCut } = stats;
  const both = (measure: (cut: typeof stats | typeof edgeCut) => string): string[] => [stats, edgeCut].map(measure);
  return [
    ['Copies per vertex', ...both((cut) => cut.replicationFactor.toFixed(2))],
    ['Edges stored', ...[totalEdges, totalEdges + edgeCut.cutEdges].map((count) => count.toLocaleString('en-US'))],
    ['Fullest partition', ...both((cut) => Math.max(...cut.edgesPerPartition).toLocaleString('en-US'))],
  ];
}

export function describeSuperstep({ supersteps }: PregelOutput, number: number): string {
  const { received, changed, sent, sentCount } = supersteps[number];
  const got = number === 0 ? 'the initial message' : 'a message';
  const update =
    received.length > 0
      ? `${amount(received.length, 'vertex', 'vertices')} got ${got}, and ${changed.length} changed.`
      : 'With no initial message, the edges send first.';
  const shown = sent.length < sentCount ? `, of which ${sent.length.toLocaleString('en-US')} are shown` : '';
  return `${update} The edges sent ${sentCount > 0 ? amount(sentCount, 'message') : 'nothing'}${shown}.`;
}

export function describeEnding({ ending, supersteps }: PregelOutput): string {
  if (ending === 'converged') return 'With no message left, the run is over.';
  const last = supersteps.length - 1;
  return ending === 'maxIter'
    ? `The run stops here, at maxIter = ${last}, so these are never delivered.`
    : `The run would go on, but the view stops after superstep ${last}.`;
}
