import { graphFromEdges } from '../../engine/graph/build.ts';
import { checkArgument, checkOptions, is } from '../../engine/options.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import { planOf } from '../plan-handle.ts';
import type { Session } from '../session.ts';
import { Graph } from './graph.ts';

export interface FromEdgesOptions {
  /** Has the column `id`, and any attributes. It may add vertices that have no edge, and need not list every end. */
  vertices?: DataFrame;
  /** Default true. */
  directed?: boolean;
}

/** The ways to make a graph: `Graph` in a cell. */
export class GraphFactory {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** A graph of the rows of `edges`, which has the columns `src` and `dst`, and any attributes. */
  fromEdges(edges: DataFrame, options: FromEdgesOptions = {}): Graph {
    const isDataFrame = is.instanceOf(DataFrame, 'a DataFrame');
    checkArgument('The edges given to Graph.fromEdges', edges, isDataFrame);
    const rules = { vertices: isDataFrame, directed: is.boolean };
    const { vertices, directed = true } = checkOptions('Graph.fromEdges', options, rules);
    const tables = vertices ? [edges, vertices] : [edges];
    return new Graph(this.#session, graphFromEdges(tables.map(planOf), { directed }));
  }

  [Symbol.hasInstance](value: unknown): value is Graph {
    return value instanceof Graph;
  }
}
