import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { VERTEX_DATASETS, type LoweredGraph, type GraphPlan } from '../../engine/graph/graph.ts';
import { describeGraph, type GraphFacts } from '../../engine/graph/operators/statistics.ts';
import { degreesTable, edgesTable, tripletsTable, verticesTable } from '../../engine/graph/operators/tables.ts';
import { DataFrame } from '../dataframe/dataframe.ts';
import { desc } from '../dataframe/functions/index.ts';
import { GraphWriter } from '../files/graph-writer.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { PlanHandle, planOf, sessionOf } from '../session/plan-handle.ts';
import type { Session } from '../session/session.ts';
import { summaryOf } from './summary.ts';
import { GraphView, type ViewOptions } from './views/view.ts';

const HUBS_NAMED = 5;

/** A graph of the same class as `graph`, for another plan. */
export function derive<G extends GraphBase>(graph: G, plan: GraphPlan): G {
  return new (graph.constructor as new (session: Session, plan: GraphPlan) => G)(sessionOf(graph), plan);
}

/** The graphs that differ from the one they came from in vertex columns alone. */
const annotated = new WeakSet<GraphBase>();

/** As `derive`, for a plan that makes nothing but vertex columns. */
export function annotate<G extends GraphBase>(graph: G, plan: GraphPlan): G {
  const derived = derive(graph, plan);
  annotated.add(derived);
  return derived;
}

export function tableOf(graph: GraphBase, plan: Plan<Table>): DataFrame {
  return new DataFrame(sessionOf(graph), plan);
}

function factsAbout(graph: GraphBase): Promise<GraphFacts> {
  return sessionOf(graph).run(describeGraph([planOf(graph)], undefined));
}

/** The ways to look at a graph. */
export abstract class GraphBase extends PlanHandle<LoweredGraph> {
  /** One row for each vertex, in order of id: `id` and the vertex attributes. */
  get vertices(): DataFrame {
    return tableOf(this, verticesTable([planOf(this)], undefined));
  }

  /** One row for each edge: `src`, `dst` and the edge attributes. It has the graph's own partitions. */
  get edges(): DataFrame {
    return tableOf(this, edgesTable([planOf(this)], undefined));
  }

  /** One row for each edge, with its vertices as the structs `src` and `dst`, and its attributes, if any, as `attr`. */
  get triplets(): DataFrame {
    return tableOf(this, tripletsTable([planOf(this)], undefined));
  }

  /** Writes the graph as a file. */
  get write(): GraphWriter {
    return new GraphWriter(sessionOf(this), planOf(this));
  }

  /** `id` and `degree`: how many ends of edges each vertex has, zero included. A loop counts twice. */
  get degrees(): DataFrame {
    return tableOf(this, degreesTable([planOf(this)], { name: 'degree' }));
  }

  /** `id` and `inDegree`, zero included. An undirected edge arrives at both of its ends. */
  get inDegrees(): DataFrame {
    return tableOf(this, degreesTable([planOf(this)], { name: 'inDegree' }));
  }

  /** `id` and `outDegree`, zero included. An undirected edge leaves both of its ends. */
  get outDegrees(): DataFrame {
    return tableOf(this, degreesTable([planOf(this)], { name: 'outDegree' }));
  }

  /** Counts the vertices. */
  async numVertices(): Promise<number> {
    return (await factsAbout(this)).vertices;
  }

  /** Counts the edges. An undirected edge counts once. */
  async numEdges(): Promise<number> {
    return (await factsAbout(this)).edges;
  }

  /** Whether edges lead one way only. */
  async isDirected(): Promise<boolean> {
    return (await factsAbout(this)).directed;
  }

  /** Releases the vertex columns that this graph's last operation made, and leaves the edges in memory. */
  unpersistVertices(): this {
    if (annotated.has(this)) return this.unpersist();
    sessionOf(this).unpersistNamed(planOf(this), Object.values(VERTEX_DATASETS));
    return this;
  }

  /** Draws the graph. Of a large one it draws the top vertices and their closest neighbours, and says how much. */
  view(options: ViewOptions = {}): GraphView {
    return new GraphView(sessionOf(this), planOf(this), options);
  }

  async [toOutput](): Promise<Output> {
    const facts = await factsAbout(this);
    return summaryOf(facts, await this.degrees.orderBy(desc('degree'), 'id').take(HUBS_NAMED));
  }
}
