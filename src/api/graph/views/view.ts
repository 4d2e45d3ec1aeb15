import { readColumn } from '../../../engine/columns/read.ts';
import { KindlingError } from '../../../engine/errors.ts';
import { graphExcerpt } from '../../../engine/graph/view/excerpt.ts';
import type { GraphPlan } from '../../../engine/graph/operator.ts';
import { checkOptions, is } from '../../../engine/options.ts';
import { toOutput, type Displayable, type GraphOutput } from '../../output.ts';
import type { Session } from '../../session.ts';
import { asFinite, asText } from './values.ts';

/** Each names a vertex column. `degree`, `inDegree` and `outDegree` are always there. */
export interface ViewOptions {
  /** Also decides which vertices of a large graph are drawn. By default the degree does. */
  size?: string;
  color?: string;
  /** By default the id. */
  label?: string;
  /** With `y`, fixes the positions. By default the graph is laid out by forces. */
  x?: string;
  y?: string;
  /** The most vertices to draw, up to 10,000. Default 1,000. Up to ten times as many edges are drawn. */
  limit?: number;
}

const DEFAULT_LIMIT = 1000;
const RULES = { size: is.text, color: is.text, label: is.text, x: is.text, y: is.text, limit: is.integer(1, 10_000) };

function asColor(value: unknown): string | number | null {
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  return value === null ? null : asText(value);
}

/** A picture of a graph, drawn when a cell shows it. */
export class GraphView implements Displayable {
  readonly #draw: () => Promise<GraphOutput>;

  constructor(session: Session, graph: GraphPlan, options: ViewOptions) {
    const { limit = DEFAULT_LIMIT, ...columns } = checkOptions('view', options, RULES);
    if ((columns.x === undefined) !== (columns.y === undefined)) {
      throw new KindlingError('view needs both x and y to place the vertices. Give both, or neither.');
    }
    const roles = Object.entries({ id: 'id', label: 'id', ...columns });
    const plan = graphExcerpt([graph], { roles, limit });
    this.#draw = () =>
      session.run(plan, ({ excerpt, fields, facts }, heap): GraphOutput => {
        const values = Object.fromEntries(
          roles.map(([role], i) => [role, readColumn(heap, excerpt.columns[i], fields[i].type, 0, excerpt.rows)]),
        );
        return {
          kind: 'graph',
          directed: facts.directed,
          ids: values.id.map(asText),
          labels: values.label.map((label, i) => asText(label ?? values.id[i])),
          ...(columns.size && { size: { column: columns.size, values: values.size.map(asFinite) } }),
          ...(columns.color && { color: { column: columns.color, values: values.color.map(asColor) } }),
          ...(columns.x && { positions: { x: values.x.map(asFinite), y: values.y.map(asFinite) } }),
          edges: { sources: excerpt.sources, targets: excerpt.targets },
          totalVertices: facts.vertices,
          totalEdges: facts.edges,
        };
      });
  }

  [toOutput](): Promise<GraphOutput> {
    return this.#draw();
  }
}
