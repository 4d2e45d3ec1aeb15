import { clip } from '../../../engine/core/common/format.ts';
import { checkOptions, is } from '../../../engine/core/common/options.ts';
import type { Heap } from '../../../engine/core/memory/heap.ts';
import { isNumeric } from '../../../engine/data/columns/data-types.ts';
import { readColumn } from '../../../engine/data/columns/read.ts';
import type { Batch, Field } from '../../../engine/data/columns/types.ts';
import type { GraphPlan } from '../../../engine/graph/graph.ts';
import type { Roles } from '../../../engine/graph/view/columns.ts';
import { edgesAround } from '../../../engine/graph/view/edges-around.ts';
import { graphExcerpt } from '../../../engine/graph/view/excerpt.ts';
import { expandVertex } from '../../../engine/graph/view/expand.ts';
import { searchVertices } from '../../../engine/graph/view/search.ts';
import type { GraphOutput, Vertices, VertexValue } from '../../outputs/graph-outputs.ts';
import { toOutput, type Displayable } from '../../outputs/output.ts';
import { withResponder, type Responder } from '../../outputs/questions.ts';
import type { Session } from '../../session/session.ts';
import { asText, checkPositions } from './values.ts';

/** Each option but `limit` names a vertex column. `degree`, `inDegree` and `outDegree` are always there. */
export interface ViewOptions {
  /** Also decides which vertices of a large graph are drawn. By default the degree does. */
  size?: string;
  color?: string;
  /** By default the column `label`, or else the id. */
  label?: string;
  /** With `y`, fixes the positions. By default the graph is laid out by forces. */
  x?: string;
  y?: string;
  /** The most vertices to draw, up to 10,000. Default 1,000. Up to ten times as many edges are drawn. */
  limit?: number;
}

const DEFAULT_LIMIT = 1000;
const RULES = { size: is.text, color: is.text, label: is.text, x: is.text, y: is.text, limit: is.integer(1, 10_000) };

const MAX_TEXT_CHARACTERS = 200;

function asValue(value: unknown): VertexValue {
  return typeof value === 'number' || value === null ? value : clip(asText(value), MAX_TEXT_CHARACTERS);
}

function readVertices(heap: Heap, { rows, columns }: Batch, fields: readonly Field[]): Vertices {
  const values = fields.map(({ type }, i) => readColumn(heap, columns[i], type, 0, rows));
  return { ids: values[0].map(asText), values: values.map((column) => column.map(asValue)) };
}

function responderFor(graph: GraphPlan, roles: Roles): Responder {
  return {
    findVertices: ({ text }, run) =>
      run(searchVertices([graph], { roles, text }), ({ found, fields }, heap) => ({
        ...readVertices(heap, found, fields),
        total: found.total,
      })),
    edgesAround: (request, run) =>
      run(edgesAround([graph], request), ({ parts, fields }, heap) =>
        parts.flatMap(({ rows, columns, bundles }) => {
          const values = fields.map(({ type }, i) => readColumn(heap, columns[i], type, 0, rows));
          return bundles.map((bundle, row) => ({
            ...bundle,
            attributes: fields.map(({ name }, i) => ({ name, value: asValue(values[i][row]) })),
          }));
        }),
      ),
    expandVertex: (request, run) =>
      run(expandVertex([graph], { roles, ...request }), ({ added, fields }, heap) => ({
        ...readVertices(heap, added, fields),
        edges: { sources: added.sources, targets: added.targets },
        counts: added.counts,
        remaining: added.remaining,
      })),
  };
}

/** A picture of a graph, drawn when a cell shows it. */
export class GraphView implements Displayable {
  readonly #draw: () => Promise<GraphOutput>;

  constructor(session: Session, graph: GraphPlan, options: ViewOptions) {
    const { limit = DEFAULT_LIMIT, ...roles } = checkOptions('view', options, RULES);
    checkPositions('view', roles);
    const plan = graphExcerpt([graph], { roles, limit });
    this.#draw = () =>
      session.run(plan, ({ excerpt, fields, positions, facts }, heap) => {
        const { sources, targets, drawn, thinned, loops } = excerpt;
        const output: GraphOutput = {
          kind: 'graph',
          directed: facts.directed,
          columns: fields.map(({ name, type, isGroup }) => ({ name, isNumeric: isNumeric(type), isGroup })),
          roles: positions,
          ...readVertices(heap, excerpt, fields),
          edges: { sources, targets },
          drawnEdges: drawn,
          omittedEdges: { thinned, loops },
          isWhole: facts.vertices <= limit && thinned === 0,
          totalVertices: facts.vertices,
          totalEdges: facts.edges,
        };
        return withResponder(output, responderFor(graph, roles));
      });
  }

  [toOutput](): Promise<GraphOutput> {
    return this.#draw();
  }
}
