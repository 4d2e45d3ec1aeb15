import { checkArgument, checkOptions, is, type Rule } from '../../engine/core/common/options.ts';
import type { Closure } from '../../engine/data/closures/index.ts';
import { inferLosslessType } from '../../engine/data/columns/infer-type.ts';
import { encodeValue } from '../../engine/data/values/index.ts';
import type { Direction } from '../../engine/graph/edges/arcs.ts';
import { collectNeighbors } from '../../engine/graph/operators/collect-neighbors.ts';
import { groupEdges, simplify } from '../../engine/graph/operators/group-edges.ts';
import { joinVertices, outerJoinVertices } from '../../engine/graph/operators/join-vertices.ts';
import { mapEdges, mapTriplets, subgraph } from '../../engine/graph/operators/map-edges.ts';
import { mapVertices } from '../../engine/graph/operators/map-vertices.ts';
import { mask } from '../../engine/graph/operators/mask.ts';
import { partitionStats, routingTable, type PartitionStats } from '../../engine/graph/operators/partition-stats.ts';
import { partitionBy, reverse, toUndirected } from '../../engine/graph/operators/repartition.ts';
import { MAX_EDGE_PARTITIONS, STRATEGY_NAMES, type StrategyName } from '../../engine/graph/partitions/strategies.ts';
import { aggregateMessages } from '../../engine/graph/pregel/aggregate-messages.ts';
import { pregel, type PregelSettings } from '../../engine/graph/pregel/pregel.ts';
import { ACTIVE_DIRECTIONS } from '../../engine/graph/pregel/state.ts';
import { isDataFrame } from '../data-arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import type { PartitionsOutput, PregelOutput } from '../outputs/graph-outputs.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';
import {
  capture,
  type Attributes,
  type MessageOptions,
  type PregelOptions,
  type Triplet,
  type Update,
  type Vertex,
} from './functions.ts';
import { annotate, derive, GraphBase, tableOf } from './graph-base.ts';
import { isAnything, isDirection, isLimit, isObject } from './rules.ts';
import {
  SKETCH_RULES,
  viewPartitions,
  viewPregel,
  type PartitionViewOptions,
  type SketchOptions,
  type TeachingView,
} from './views/teaching.ts';

export interface SubgraphOptions {
  /** Says whether a vertex stays. Its edges go with it. */
  vertices?: (vertex: Vertex) => unknown;
  /** Says whether an edge stays, of those whose ends both do. */
  edges?: (edge: Triplet) => unknown;
}

const MESSAGE_RULES = { sendMessage: is.function, mergeMessages: is.function };

function captureArgument(graph: GraphBase, call: string, fn: unknown): { fn: Closure } {
  return { fn: capture(sessionOf(graph), `The argument of ${call}`, fn) };
}

function captureOption(graph: GraphBase, call: string, name: string, fn: unknown): Closure {
  return capture(sessionOf(graph), `The option ${name} of ${call}`, fn);
}

function pregelSettings(
  graph: GraphBase,
  call: string,
  options: object,
  otherRules: Record<string, Rule>,
): PregelSettings {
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

function neighborsOf(graph: GraphBase, call: string, direction: Direction, idsOnly: boolean): DataFrame {
  checkArgument(`The direction given to ${call}`, direction, isDirection);
  return tableOf(graph, collectNeighbors([planOf(graph)], { direction, idsOnly }));
}

/** The ways to make one graph from another. Each shares with the first whatever it does not change. */
export abstract class GraphOperators extends GraphBase {
  /** Adds or replaces vertex columns: the fields of the object that `fn` returns. */
  mapVertices(fn: (vertex: Vertex) => Update): this {
    return annotate(this, mapVertices([planOf(this)], captureArgument(this, 'mapVertices', fn)));
  }

  /** Adds or replaces edge columns: the fields of the object that `fn` returns. The old ones are under `attr`. */
  mapEdges(fn: (edge: Triplet) => Update): this {
    return derive(this, mapEdges([planOf(this)], captureArgument(this, 'mapEdges', fn)));
  }

  /** The same as `mapEdges`: both can read the vertices, and pay only for the columns that they do read. */
  mapTriplets(fn: (edge: Triplet) => Update): this {
    return derive(this, mapTriplets([planOf(this)], captureArgument(this, 'mapTriplets', fn)));
  }

  /** Turns every edge round. */
  reverse(): this {
    return derive(this, reverse([planOf(this)], undefined));
  }

  /** Makes every edge lead both ways. Two opposite edges become parallel ones, which `simplify` merges. */
  toUndirected(): this {
    return derive(this, toUndirected([planOf(this)], undefined));
  }

  /** Keeps the vertices and edges that pass their tests. Either test may be left out. */
  subgraph(options: SubgraphOptions): this {
    const given = checkOptions('subgraph', options, { vertices: is.function, edges: is.function });
    const vertices = given.vertices && captureOption(this, 'subgraph', 'vertices', given.vertices);
    const edges = given.edges && captureOption(this, 'subgraph', 'edges', given.edges);
    return derive(this, subgraph([planOf(this)], { vertices, edges }));
  }

  /** Keeps the vertices and edges that `other` has too, with this graph's attributes. */
  mask(other: GraphBase): this {
    checkArgument('The argument of mask', other, is.instanceOf(GraphBase, 'a graph'));
    return derive(this, mask([planOf(this), planOf(other)], undefined));
  }

  /** Merges parallel edges, under any partitioning. `merge` gets the columns of two, and returns those to replace. */
  groupEdges(merge: (a: Attributes, b: Attributes) => Attributes): this {
    return derive(this, groupEdges([planOf(this)], captureArgument(this, 'groupEdges', merge)));
  }

  /** Drops loops, and all but one of each set of parallel edges. */
  simplify(): this {
    return derive(this, simplify([planOf(this)], undefined));
  }

  /** Adds or replaces vertex columns with those of `table`, matched by `id`. A vertex with no row keeps what it had. */
  joinVertices(table: DataFrame): this {
    checkArgument('The argument of joinVertices', table, isDataFrame);
    return annotate(this, joinVertices([planOf(this), planOf(table)], undefined));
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
    return annotate(this, outerJoinVertices([planOf(this), planOf(table)], { defaults }));
  }

  /** `id` and `neighbors`: an array of ids in order, with one for each edge. */
  collectNeighborIds(direction: Direction = 'either'): DataFrame {
    return neighborsOf(this, 'collectNeighborIds', direction, true);
  }

  /** `id` and `neighbors`: an array of vertices in order of id, with one for each edge. */
  collectNeighbors(direction: Direction = 'either'): DataFrame {
    return neighborsOf(this, 'collectNeighbors', direction, false);
  }

  /** Runs `sendMessage` on every edge. Gives `id` and the merged `message` of each vertex that got any. */
  aggregateMessages<Message = number>(options: MessageOptions<Message>): DataFrame {
    const given = checkOptions('aggregateMessages', options, MESSAGE_RULES);
    const sendMessage = captureOption(this, 'aggregateMessages', 'sendMessage', given.sendMessage);
    const mergeMessages = captureOption(this, 'aggregateMessages', 'mergeMessages', given.mergeMessages);
    return tableOf(this, aggregateMessages([planOf(this)], { sendMessage, mergeMessages }));
  }

  /** Runs a vertex program in supersteps, until no edge sends a message. */
  pregel<Message>(options: PregelOptions<Message>): this {
    return annotate(this, pregel([planOf(this)], pregelSettings(this, 'pregel', options, {})));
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

  /** Moves the edges into `count` partitions, by default as many as now. GraphX's four place integer ids as it does. */
  partitionBy(strategy: StrategyName, count?: number): this {
    checkArgument('The strategy given to partitionBy', strategy, is.oneOf(STRATEGY_NAMES));
    if (count !== undefined) checkArgument('The count given to partitionBy', count, is.integer(1, MAX_EDGE_PARTITIONS));
    return derive(this, partitionBy([planOf(this)], { strategy, count }));
  }

  /** How even the vertex cut is and how many copies of vertices it needs, beside an edge cut of the same graph. */
  partitionStats(): Promise<PartitionStats> {
    return sessionOf(this).run(partitionStats([planOf(this)], undefined));
  }

  /** For each `id`: `master`, its partition of `vertices`, and `mirrors`, the edge partitions that have a copy. */
  get routingTable(): DataFrame {
    return tableOf(this, routingTable([planOf(this)], undefined));
  }
}
