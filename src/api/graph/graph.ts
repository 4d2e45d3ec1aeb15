import { betweenness } from '../../algorithms/graph/betweenness.ts';
import { connectedComponents } from '../../algorithms/graph/connected-components.ts';
import { hits } from '../../algorithms/graph/hits.ts';
import { kCore } from '../../algorithms/graph/k-core.ts';
import { labelPropagation } from '../../algorithms/graph/label-propagation.ts';
import { largestComponent } from '../../algorithms/graph/largest-component.ts';
import { louvain } from '../../algorithms/graph/louvain.ts';
import { pageRank } from '../../algorithms/graph/page-rank.ts';
import { distancesFrom, egoNetwork, pathBetween, shortestPaths } from '../../algorithms/graph/shortest-paths.ts';
import { strongComponents } from '../../algorithms/graph/strong-components.ts';
import { clusteringCoefficient, triangleCount } from '../../algorithms/graph/triangles.ts';
import { checkArgument, checkOptions, is, refuseUnused, type Rule } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Closure } from '../../engine/data/closures/closure.ts';
import { inferLosslessType } from '../../engine/data/columns/infer-type.ts';
import { readColumn } from '../../engine/data/columns/read.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import { encodeValue } from '../../engine/data/values/codec.ts';
import type { Direction } from '../../engine/graph/edges/arcs.ts';
import { VERTEX_DATASETS, type LoweredGraph, type GraphPlan } from '../../engine/graph/graph.ts';
import { collectNeighbors } from '../../engine/graph/operators/collect-neighbors.ts';
import { groupEdges, simplify } from '../../engine/graph/operators/group-edges.ts';
import { joinVertices, outerJoinVertices } from '../../engine/graph/operators/join-vertices.ts';
import { mapEdges, mapTriplets, subgraph } from '../../engine/graph/operators/map-edges.ts';
import { mapVertices } from '../../engine/graph/operators/map-vertices.ts';
import { mask } from '../../engine/graph/operators/mask.ts';
import { partitionStats, type PartitionStats } from '../../engine/graph/operators/partition-stats.ts';
import { routingTable } from '../../engine/graph/operators/routing-table.ts';
import { partitionBy, reverse, toUndirected } from '../../engine/graph/operators/repartition.ts';
import {
  describeGraph,
  type GraphStatistics,
  degreesTable,
  edgesTable,
  tripletsTable,
  verticesTable,
} from '../../engine/graph/operators/tables.ts';
import { MAX_EDGE_PARTITIONS, STRATEGY_NAMES, type StrategyName } from '../../engine/graph/partitions/strategies.ts';
import { aggregateMessages } from '../../engine/graph/pregel/aggregate-messages.ts';
import { pregel, type PregelSettings } from '../../engine/graph/pregel/pregel.ts';
import { ACTIVE_DIRECTIONS } from '../../engine/graph/pregel/program.ts';
import { GRAPH_METHODS, sampleGraph, type GraphMethod } from '../../engine/sampling/graph.ts';
import { DataFrame, isDataFrame } from '../dataframe/dataframe.ts';
import { desc } from '../dataframe/functions/basics.ts';
import type { PartitionsOutput, PregelOutput } from '../outputs/graph-outputs.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { withCallSite } from '../session/call-site.ts';
import { planOf, sessionOf, PlanHandle } from '../session/plan-handle.ts';
import { GraphWriter } from '../write/graph-writer.ts';
import {
  pageRankSettings,
  type BetweennessOptions,
  type ClusteringOptions,
  type EgoOptions,
  type HitsOptions,
  type LabelPropagationOptions,
  type LouvainOptions,
  type PageRankOptions,
  type ResultOptions,
  type ShortestPathsOptions,
  type WeightOptions,
  isDirection,
  isId,
  isIds,
  isLimit,
  isPositive,
  isTwoNames,
  isAnything,
  isObject,
} from './options.ts';
import { reportOnSample, type SampleReport } from './sample-report.ts';
import { summaryOf } from './summary.ts';
import { capture } from './user-functions.ts';
import type { Attributes, MessageOptions, PregelOptions, Triplet, Update, Vertex } from './user-functions.ts';
import { SKETCH_RULES, viewPartitions, viewPregel } from './views/teaching.ts';
import type { PartitionViewOptions, SketchOptions, TeachingView } from './views/teaching.ts';
import { GraphView, type ViewOptions } from './views/view.ts';

export interface SubgraphOptions {
  /** Returns whether to keep a vertex. A dropped vertex loses its edges too. */
  vertices?: (vertex: Vertex) => unknown;
  /** Returns whether to keep an edge. It is called only for edges whose ends are both kept. */
  edges?: (edge: Triplet) => unknown;
}

export interface GraphSampleOptions {
  /**
   * `'forest-fire'`, the default, and `'random-walk'` explore along edges, and keep the structure. `'vertex'` draws
   * vertices evenly. `'edge'` draws the fraction from the edges instead, and keeps their ends.
   */
  method?: GraphMethod;
  /** By default it comes from the cell, so a rerun repeats. */
  seed?: number;
  /** Vertices to keep whatever is drawn. */
  keep?: readonly Id[];
}

const MAX_HUBS_SHOWN = 5;

const MESSAGE_RULES = { sendMessage: is.function, mergeMessages: is.function };

function captureArgument(graph: Graph, call: string, fn: unknown): { fn: Closure } {
  return { fn: capture(sessionOf(graph), `The argument of ${call}`, fn) };
}

function captureOption(graph: Graph, call: string, name: string, fn: unknown): Closure {
  return capture(sessionOf(graph), `The option ${name} of ${call}`, fn);
}

function pregelSettings(graph: Graph, call: string, options: object, otherRules: Record<string, Rule>): PregelSettings {
  const given = checkOptions(call, options as PregelOptions<unknown>, {
    ...MESSAGE_RULES,
    initialMessage: isAnything,
    vertexProgram: is.function,
    activeDirection: is.oneOf(ACTIVE_DIRECTIONS),
    maxIter: isLimit(1),
    ...otherRules,
  });
  const { activeDirection = 'either', maxIter = Infinity } = given;
  const [vertexProgram, sendMessage, mergeMessages] = (['vertexProgram', 'sendMessage', 'mergeMessages'] as const).map(
    (name) => captureOption(graph, call, name, given[name]),
  );
  const initialMessage = 'initialMessage' in given ? encodeValue(given.initialMessage) : undefined;
  return { functions: { vertexProgram, sendMessage, mergeMessages }, initialMessage, activeDirection, maxIter };
}

function resultName(call: string, options: ResultOptions, as: string): { as: string } {
  return { as, ...checkOptions(call, options, { as: is.text }) };
}

/** Vertices and edges with any attributes, spread over the executors. Each algorithm adds a vertex column. */
export class Graph extends PlanHandle<LoweredGraph> {
  /** Whether the operation that made this graph changed only vertex columns. */
  #isAnnotation = false;

  /** One row for each vertex, in order of id: `id` and the vertex attributes. */
  get vertices(): DataFrame {
    return this.#table(verticesTable([planOf(this)], undefined));
  }

  /** One row for each edge: `src`, `dst` and the edge attributes. It has the graph's own partitions. */
  get edges(): DataFrame {
    return this.#table(edgesTable([planOf(this)], undefined));
  }

  /** One row for each edge, with its vertices as the structs `src` and `dst`, and its attributes, if any, as `attr`. */
  get triplets(): DataFrame {
    return this.#table(tripletsTable([planOf(this)], undefined));
  }

  /** Writes the graph as a file. */
  get write(): GraphWriter {
    return new GraphWriter(sessionOf(this), planOf(this));
  }

  /** `id` and `degree`: how many ends of edges each vertex has, zero included. A loop counts twice. */
  get degrees(): DataFrame {
    return this.#table(degreesTable([planOf(this)], { name: 'degree' }));
  }

  /** `id` and `inDegree`, zero included. An undirected edge arrives at both of its ends. */
  get inDegrees(): DataFrame {
    return this.#table(degreesTable([planOf(this)], { name: 'inDegree' }));
  }

  /** `id` and `outDegree`, zero included. An undirected edge leaves both of its ends. */
  get outDegrees(): DataFrame {
    return this.#table(degreesTable([planOf(this)], { name: 'outDegree' }));
  }

  /** Counts the vertices. */
  async numVertices(): Promise<number> {
    return (await this.#describe()).vertices;
  }

  /** Counts the edges. An undirected edge counts once. */
  async numEdges(): Promise<number> {
    return (await this.#describe()).edges;
  }

  /** Whether edges lead one way only. */
  async isDirected(): Promise<boolean> {
    return (await this.#describe()).directed;
  }

  /** Releases the vertex columns that this graph's last operation made, and leaves the edges in memory. */
  unpersistVertices(): this {
    if (this.#isAnnotation) return this.unpersist();
    sessionOf(this).unpersistNamed(planOf(this), Object.values(VERTEX_DATASETS));
    return this;
  }

  /** Draws the graph or, if it is large, its top vertices and their closest neighbours, with their count. */
  view(options: ViewOptions = {}): GraphView {
    return new GraphView(sessionOf(this), planOf(this), options);
  }

  async [toOutput](): Promise<Output> {
    const facts = await this.#describe();
    return summaryOf(facts, await this.degrees.orderBy(desc('degree'), 'id').take(MAX_HUBS_SHOWN));
  }

  // Operators. The result shares with this graph whatever the operator does not change.

  /** Adds or replaces vertex columns: the fields of the object that `fn` returns. */
  mapVertices(fn: (vertex: Vertex) => Update): this {
    return this.#annotate(mapVertices([planOf(this)], captureArgument(this, 'mapVertices', fn)));
  }

  /** Adds or replaces edge columns: the fields of the object that `fn` returns. The old ones are under `attr`. */
  mapEdges(fn: (edge: Triplet) => Update): this {
    return this.#derive(mapEdges([planOf(this)], captureArgument(this, 'mapEdges', fn)));
  }

  /** The same as `mapEdges`: both can read the vertices, and pay only for the columns that they do read. */
  mapTriplets(fn: (edge: Triplet) => Update): this {
    return this.#derive(mapTriplets([planOf(this)], captureArgument(this, 'mapTriplets', fn)));
  }

  /** Reverses the direction of every edge. */
  reverse(): this {
    return this.#derive(reverse([planOf(this)], undefined));
  }

  /** Makes every edge lead both ways. Two opposite edges become parallel ones, which `simplify` merges. */
  toUndirected(): this {
    return this.#derive(toUndirected([planOf(this)], undefined));
  }

  /** Keeps the vertices and edges that pass their tests. Either test may be left out. */
  subgraph(options: SubgraphOptions): this {
    const given = checkOptions('subgraph', options, { vertices: is.function, edges: is.function });
    const vertices = given.vertices && captureOption(this, 'subgraph', 'vertices', given.vertices);
    const edges = given.edges && captureOption(this, 'subgraph', 'edges', given.edges);
    return this.#derive(subgraph([planOf(this)], { vertices, edges }));
  }

  /** Keeps the vertices and edges that `other` has too, with this graph's attributes. */
  mask(other: Graph): this {
    checkArgument('The argument of mask', other, is.instanceOf(Graph, 'a graph'));
    return this.#derive(mask([planOf(this), planOf(other)], undefined));
  }

  /** Merges parallel edges, under any partitioning. `merge` gets the columns of two, and returns those to replace. */
  groupEdges(merge: (a: Attributes, b: Attributes) => Attributes): this {
    return this.#derive(groupEdges([planOf(this)], captureArgument(this, 'groupEdges', merge)));
  }

  /** Drops loops, and all but one of each set of parallel edges. */
  simplify(): this {
    return this.#derive(simplify([planOf(this)], undefined));
  }

  /** Adds or replaces vertex columns with those of `table`, matched by `id`. A vertex with no row keeps what it had. */
  joinVertices(table: DataFrame): this {
    checkArgument('The argument of joinVertices', table, isDataFrame);
    return this.#annotate(joinVertices([planOf(this), planOf(table)], undefined));
  }

  /** Adds or replaces vertex columns with those of `table`, matched by `id`. A vertex with no row gets `defaults`, or null. */
  outerJoinVertices(table: DataFrame, options: { defaults?: Attributes } = {}): this {
    checkArgument('The first argument of outerJoinVertices', table, isDataFrame);
    const given = checkOptions('outerJoinVertices', options, { defaults: isObject });
    const defaults = Object.entries(given.defaults ?? {}).map(([name, value]) => ({
      name,
      type: inferLosslessType([value]),
      bytes: encodeValue(value),
    }));
    return this.#annotate(outerJoinVertices([planOf(this), planOf(table)], { defaults }));
  }

  /** `id` and `neighbors`: an array of ids in order, with one for each edge. */
  collectNeighborIds(direction: Direction = 'either'): DataFrame {
    return this.#neighbors('collectNeighborIds', direction, true);
  }

  /** `id` and `neighbors`: an array of vertices in order of id, with one for each edge. */
  collectNeighbors(direction: Direction = 'either'): DataFrame {
    return this.#neighbors('collectNeighbors', direction, false);
  }

  /** Runs `sendMessage` on every edge. Gives `id` and the merged `message` of each vertex that got any. */
  aggregateMessages<Message = number>(options: MessageOptions<Message>): DataFrame {
    const given = checkOptions('aggregateMessages', options, MESSAGE_RULES);
    const sendMessage = captureOption(this, 'aggregateMessages', 'sendMessage', given.sendMessage);
    const mergeMessages = captureOption(this, 'aggregateMessages', 'mergeMessages', given.mergeMessages);
    return this.#table(aggregateMessages([planOf(this)], { sendMessage, mergeMessages }));
  }

  /** Runs a vertex program in supersteps, until no edge sends a message. */
  pregel<Message>(options: PregelOptions<Message>): this {
    return this.#annotate(pregel([planOf(this)], pregelSettings(this, 'pregel', options, {})));
  }

  /** Runs `pregel` on a small graph, and shows it superstep by superstep, with the values and every message. */
  viewPregel<Message>(options: PregelOptions<Message> & SketchOptions): TeachingView<PregelOutput> {
    const settings = pregelSettings(this, 'viewPregel', options, SKETCH_RULES);
    return viewPregel(sessionOf(this), planOf(this), settings, options);
  }

  /** Draws the vertex cut: edges by partition, mirrors, the routing table, and what an edge cut would cost. */
  viewPartitions(options: PartitionViewOptions = {}): TeachingView<PartitionsOutput> {
    return viewPartitions(sessionOf(this), planOf(this), options);
  }

  /** Moves the edges into `count` partitions, by default as many as now. GraphX's strategies place integer ids as there. */
  partitionBy(strategy: StrategyName, count?: number): this {
    checkArgument('The strategy given to partitionBy', strategy, is.oneOf(STRATEGY_NAMES));
    if (count !== undefined) checkArgument('The count given to partitionBy', count, is.integer(1, MAX_EDGE_PARTITIONS));
    return this.#derive(partitionBy([planOf(this)], { strategy, count }));
  }

  /** How even the vertex cut is and how many copies of vertices it needs, beside an edge cut of the same graph. */
  partitionStats(): Promise<PartitionStats> {
    return sessionOf(this).run(partitionStats([planOf(this)], undefined));
  }

  /** For each `id`: `master`, its partition of `vertices`, and `mirrors`, the edge partitions that have a copy. */
  get routingTable(): DataFrame {
    return this.#table(routingTable([planOf(this)], undefined));
  }

  /** This fraction of the vertices, with the edges among them. With one seed, a smaller sample lies within a larger one. */
  sample(fraction: number, options: GraphSampleOptions = {}): this {
    checkArgument('The fraction given to sample', fraction, is.number(0, 1));
    const rules = { method: is.oneOf(GRAPH_METHODS), seed: is.integer(), keep: is.arrayOf(isId) };
    const {
      method = 'forest-fire',
      seed = sessionOf(this).nextSeed(),
      keep = [],
    } = checkOptions('sample', options, rules);
    return this.#derive(sampleGraph([planOf(this)], { fraction, method, seed, keep: [...keep] }));
  }

  /** Draws a sample, and sets its degrees, clustering and components beside this graph's. */
  sampleReport(fraction: number, options: GraphSampleOptions = {}): Promise<SampleReport> {
    return withCallSite(reportOnSample(this.sample(fraction, options), this));
  }

  // Algorithms.

  /** Adds `pagerank`: the share of time that a random walker spends at each vertex. The ranks sum to 1. */
  pageRank(options: PageRankOptions = {}): this {
    return this.#annotate(pageRank([planOf(this)], pageRankSettings(options)));
  }

  /** Adds `component`: the least id that each vertex is connected to, ignoring direction. */
  connectedComponents(options: ResultOptions = {}): this {
    return this.#annotate(connectedComponents([planOf(this)], resultName('connectedComponents', options, 'component')));
  }

  /** Adds `component`: the least id that each vertex can both reach and be reached from. */
  stronglyConnectedComponents(options: ResultOptions = {}): this {
    return this.#annotate(
      strongComponents([planOf(this)], resultName('stronglyConnectedComponents', options, 'component')),
    );
  }

  /** Keeps the component with the most vertices: a `'weak'` one by default, which ignores direction, or a `'strong'` one. */
  largestComponent(options: { mode?: 'weak' | 'strong' } = {}): this {
    const { mode = 'weak' } = checkOptions('largestComponent', options, { mode: is.oneOf(['weak', 'strong']) });
    return this.#derive(largestComponent([planOf(this)], { mode }));
  }

  /** Adds `triangles`: how many each vertex lies on, ignoring direction, loops and parallel edges. */
  triangleCount(options: ResultOptions = {}): this {
    return this.#annotate(triangleCount([planOf(this)], resultName('triangleCount', options, 'triangles')));
  }

  /** Adds `clustering`: the share of the pairs of a vertex's neighbours that are joined, or 0 if it has no pair. */
  clusteringCoefficient(options: ClusteringOptions = {}): this {
    const given = checkOptions('clusteringCoefficient', options, { directed: is.boolean, as: is.text });
    return this.#annotate(clusteringCoefficient([planOf(this)], { directed: false, as: 'clustering', ...given }));
  }

  /** Adds `core`: the largest k for which the vertex is in a subgraph where all have k neighbours or more. */
  kCore(options: ResultOptions = {}): this {
    return this.#annotate(kCore([planOf(this)], resultName('kCore', options, 'core')));
  }

  /** Adds `distances`: an object with the hops from the vertex to each landmark that it can reach. */
  shortestPaths(options: ShortestPathsOptions): this {
    const given = checkOptions('shortestPaths', options, { landmarks: isIds, as: is.text });
    checkArgument('The option landmarks of shortestPaths', given.landmarks, isIds);
    return this.#annotate(
      shortestPaths([planOf(this)], { as: 'distances', ...given, landmarks: [...given.landmarks] }),
    );
  }

  /** Adds `distance`: the hops, or the least total weight, from `id` to each vertex. Infinity if there is no path. */
  distancesFrom(id: Id, options: ResultOptions & WeightOptions = {}): this {
    checkArgument('The first argument of distancesFrom', id, isId);
    const given = checkOptions('distancesFrom', options, { weight: is.text, as: is.text });
    return this.#annotate(distancesFrom([planOf(this)], { id, as: 'distance', ...given }));
  }

  /** The ids along a shortest path, both ends included, or null if there is none. */
  async path(from: Id, to: Id, options: WeightOptions = {}): Promise<Id[] | null> {
    for (const end of [from, to]) checkArgument('Each end of the path', end, isId);
    const plan = pathBetween([planOf(this)], { from, to, ...checkOptions('path', options, { weight: is.text }) });
    return sessionOf(this).run(plan, ({ path, idType }, heap) =>
      path.rows > 0 ? (readColumn(heap, path.columns[0], idType) as Id[]) : null,
    );
  }

  /** Keeps the vertices within some hops of `id`, and all the edges between them. */
  ego(id: Id, options: EgoOptions = {}): this {
    checkArgument('The first argument of ego', id, isId);
    const given = checkOptions('ego', options, { hops: isLimit(0), direction: isDirection });
    return this.#derive(egoNetwork([planOf(this)], { id, hops: 1, direction: 'either', ...given }));
  }

  /** Adds `community`, found by letting each vertex take the commonest label among its neighbours. */
  labelPropagation(options: LabelPropagationOptions = {}): this {
    const given = checkOptions('labelPropagation', options, {
      maxIter: isLimit(1),
      synchronous: is.boolean,
      as: is.text,
    });
    const defaults = { maxIter: given.synchronous ? 100 : 1000, synchronous: false, as: 'community' };
    return this.#annotate(labelPropagation([planOf(this)], { ...defaults, ...given }));
  }

  /** Adds `community`: the least id in each vertex's community. It seeks high modularity, ignoring direction. */
  louvain(options: LouvainOptions = {}): this {
    const rules = { weight: is.text, resolution: isPositive, seed: is.integer(), as: is.text };
    const { seed = sessionOf(this).nextSeed(), ...given } = checkOptions('louvain', options, rules);
    return this.#annotate(louvain([planOf(this)], { resolution: 1, as: 'community', seed, ...given }));
  }

  /** Adds `betweenness`: the shortest paths between other vertices that pass through each one. It is not normalised. */
  betweenness(options: BetweennessOptions = {}): this {
    const rules = { sources: is.either(is.integer(1), isIds), seed: is.integer(), as: is.text };
    const {
      seed = sessionOf(this).nextSeed(),
      as = 'betweenness',
      sources,
    } = checkOptions('betweenness', options, rules);
    if (typeof sources !== 'number')
      refuseUnused('betweenness', options, ['seed'], 'unless sources is a count to draw');
    return this.#annotate(betweenness([planOf(this)], { sources: structuredClone(sources), seed, as }));
  }

  /** Adds `hub` and `authority`: good hubs point at good authorities. Each column sums to 1. */
  hits(options: HitsOptions = {}): this {
    const given = checkOptions('hits', options, {
      tol: isPositive,
      maxIter: isLimit(1),
      weight: is.text,
      as: isTwoNames,
    });
    return this.#annotate(hits([planOf(this)], { tol: 1e-9, maxIter: 1000, as: ['hub', 'authority'], ...given }));
  }

  #derive(plan: GraphPlan): this {
    return new Graph(sessionOf(this), plan) as this;
  }

  /** As `#derive`, for a plan that makes nothing but vertex columns. */
  #annotate(plan: GraphPlan): this {
    const derived = this.#derive(plan);
    derived.#isAnnotation = true;
    return derived;
  }

  #table(plan: Plan<Table>): DataFrame {
    return new DataFrame(sessionOf(this), plan);
  }

  #describe(): Promise<GraphStatistics> {
    return sessionOf(this).run(describeGraph([planOf(this)], undefined));
  }

  #neighbors(call: string, direction: Direction, idsOnly: boolean): DataFrame {
    checkArgument(`The direction given to ${call}`, direction, isDirection);
    return this.#table(collectNeighbors([planOf(this)], { direction, idsOnly }));
  }
}
