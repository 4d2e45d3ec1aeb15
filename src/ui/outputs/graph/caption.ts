import { describeChoice } from '../../../api/graph/views/captions.ts';
import type { GraphOutput, GraphPart } from '../../../api/outputs/graph-outputs.ts';
import { countOf, formatCount } from '../../common/format.ts';
import { linesOf } from './graph-part.ts';

/** Says by what rule the drawn part was chosen, and why there are fewer lines than edges. Empty if nothing needs saying. */
export function explainPart(output: GraphOutput, part: GraphPart & { drawnEdges: number }): string {
  const { ids, totalVertices, columns, roles, omittedEdges } = output;
  const [added, lines] = [part.ids.length - ids.length, linesOf(part).length];
  const isPart = part.ids.length < totalVertices;
  const isThinned = omittedEdges.thinned > 0 && part.drawnEdges + omittedEdges.loops < output.totalEdges;
  return [
    isPart && describeChoice(ids.length, roles.size === undefined ? 'degree' : columns[roles.size].name),
    isPart && added > 0 && `You added ${formatCount(added)}.`,
    isThinned && 'Each vertex keeps only its edges to the top-ranked vertices.',
    lines < part.drawnEdges && `Parallel and opposite edges are merged, into ${countOf(lines, 'line')}.`,
    omittedEdges.loops > 0 && 'An edge from a vertex to itself is not drawn.',
  ]
    .filter(Boolean)
    .join(' ');
}
