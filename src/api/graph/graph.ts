import { betweenness } from '../../algorithms/graph/betweenness.ts';
import { connectedComponents, largestComponent } from '../../algorithms/graph/connected-components.ts';
import { hits } from '../../algorithms/graph/hits.ts';
import { kCore } from '../../algorithms/graph/k-core.ts';
import { labelPropagation } from '../../algorithms/graph/label-propagation.ts';
import { louvain } from '../../algorithms/graph/louvain.ts';
import { pageRank } from '../../algorithms/graph/page-rank.ts';
import { distancesFrom, egoNetwork, pathBetween, shortestPaths } from '../../algorithms/graph/shortest-paths.ts';
import { strongComponents } from '../../algorithms/graph/strong-components.ts';
import { clusteringCoefficient, triangleCount } from '../../algorithms/graph/triangles.ts';
import { readColumn } from '../../engine/data/columns/read.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import { checkArgument, checkOptions, is } from '../../engine/core/common/options.ts';
import { GRAPH_METHODS, sampleGraph, type GraphMethod } from '../../engine/sampling/graph.ts';
import { fromThisLine } from '../session/from-this-line.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';
import { reportOnSample, type SampleReport } from '../sampling/sample-report.ts';
import {
  pageRankSettings,
  type BetweennessOptions,
  type ClusteringOptions,
  type EgoOptions,
} from './algorithm-options.ts';
import type { HitsOptions, LabelPropagationOptions, LouvainOptions, PageRankOptions } from './algorithm-options.ts';
import type { ResultOptions, ShortestPathsOptions, WeightOptions } from './algorithm-options.ts';
import { annotate, derive } from './graph-base.ts';
import { GraphOperators } from './graph-operators.ts';
import { isDirection, isId, isIds, isLimit, isPositive, isTwoNames } from './rules.ts';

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

function resultName(call: string, options: ResultOptions, as: string): { as: string } {
  return { as, ...checkOptions(call, options, { as: is.text }) };
}

/** Vertices and edges with any attributes, spread over the executors. Each algorithm adds a vertex column. */
export class Graph extends GraphOperators {
  /** This fraction of the vertices, with the edges among them. With one seed, a smaller sample lies within a larger one. */
  sample(fraction: number, options: GraphSampleOptions = {}): this {
    checkArgument('The fraction given to sample', fraction, is.number(0, 1));
    const rules = { method: is.oneOf(GRAPH_METHODS), seed: is.integer(), keep: is.arrayOf(isId) };
    const {
      method = 'forest-fire',
      seed = sessionOf(this).nextSeed(),
      keep = [],
    } = checkOptions('sample', options, rules);
    return derive(this, sampleGraph([planOf(this)], { fraction, method, seed, keep: [...keep] }));
  }

  /** Draws a sample, and sets its degrees, clustering and components beside this graph's. */
  sampleReport(fraction: number, options: GraphSampleOptions = {}): Promise<SampleReport> {
    return fromThisLine(reportOnSample(this.sample(fraction, options), this));
  }

  /** Adds `pagerank`: the share of time that a random walker spends at each vertex. The ranks sum to 1. */
  pageRank(options: PageRankOptions = {}): this {
    return annotate(this, pageRank([planOf(this)], pageRankSettings(options)));
  }

  /** Adds `component`: the least id that each vertex is connected to, ignoring direction. */
  connectedComponents(options: ResultOptions = {}): this {
    return annotate(this, connectedComponents([planOf(this)], resultName('connectedComponents', options, 'component')));
  }

  /** Adds `component`: the least id that each vertex can both reach and be reached from. */
  stronglyConnectedComponents(options: ResultOptions = {}): this {
    return annotate(
      this,
      strongComponents([planOf(this)], resultName('stronglyConnectedComponents', options, 'component')),
    );
  }

  /** Keeps the connected component with the most vertices, ignoring direction. */
  largestComponent(): this {
    return derive(this, largestComponent([planOf(this)], undefined));
  }

  /** Adds `triangles`: how many each vertex lies on, ignoring direction, loops and parallel edges. */
  triangleCount(options: ResultOptions = {}): this {
    return annotate(this, triangleCount([planOf(this)], resultName('triangleCount', options, 'triangles')));
  }

  /** Adds `clustering`: the share of the pairs of a vertex's neighbours that are joined, or 0 if it has no pair. */
  clusteringCoefficient(options: ClusteringOptions = {}): this {
    const given = checkOptions('clusteringCoefficient', options, { directed: is.boolean, as: is.text });
    return annotate(this, clusteringCoefficient([planOf(this)], { directed: false, as: 'clustering', ...given }));
  }

  /** Adds `core`: the largest k for which the vertex is in a subgraph where all have k neighbours or more. */
  kCore(options: ResultOptions = {}): this {
    return annotate(this, kCore([planOf(this)], resultName('kCore', options, 'core')));
  }

  /** Adds `distances`: an object with the hops from the vertex to each landmark that it can reach. */
  shortestPaths(options: ShortestPathsOptions): this {
    const given = checkOptions('shortestPaths', options, { landmarks: isIds, as: is.text });
    checkArgument('The option landmarks of shortestPaths', given.landmarks, isIds);
    return annotate(
      this,
      shortestPaths([planOf(this)], { as: 'distances', ...given, landmarks: [...given.landmarks] }),
    );
  }

  /** Adds `distance`: the hops, or the least total weight, from `id` to each vertex. Infinity if there is no path. */
  distancesFrom(id: Id, options: ResultOptions & WeightOptions = {}): this {
    checkArgument('The first argument of distancesFrom', id, isId);
    const given = checkOptions('distancesFrom', options, { weight: is.text, as: is.text });
    return annotate(this, distancesFrom([planOf(this)], { id, as: 'distance', ...given }));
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
    return derive(this, egoNetwork([planOf(this)], { id, hops: 1, direction: 'either', ...given }));
  }

  /** Adds `community`, found by letting each vertex take the commonest label among its neighbours. */
  labelPropagation(options: LabelPropagationOptions = {}): this {
    const given = checkOptions('labelPropagation', options, {
      maxIter: isLimit(1),
      synchronous: is.boolean,
      as: is.text,
    });
    const defaults = { maxIter: given.synchronous ? 100 : 1000, synchronous: false, as: 'community' };
    return annotate(this, labelPropagation([planOf(this)], { ...defaults, ...given }));
  }

  /** Adds `community`: the least id in each vertex's part of a division of high modularity, ignoring direction. */
  louvain(options: LouvainOptions = {}): this {
    const rules = { weight: is.text, resolution: isPositive, seed: is.integer(), as: is.text };
    const { seed = sessionOf(this).nextSeed(), ...given } = checkOptions('louvain', options, rules);
    return annotate(this, louvain([planOf(this)], { resolution: 1, as: 'community', seed, ...given }));
  }

  /** Adds `betweenness`: the shortest paths between other vertices that pass through each one. It is not normalised. */
  betweenness(options: BetweennessOptions = {}): this {
    const rules = { sources: is.either(is.integer(1), isIds), seed: is.integer(), as: is.text };
    const {
      seed = sessionOf(this).nextSeed(),
      as = 'betweenness',
      sources,
    } = checkOptions('betweenness', options, rules);
    return annotate(this, betweenness([planOf(this)], { sources: structuredClone(sources), seed, as }));
  }

  /** Adds `hub` and `authority`: good hubs point at good authorities. Each column sums to 1. */
  hits(options: HitsOptions = {}): this {
    const given = checkOptions('hits', options, {
      tol: isPositive,
      maxIter: isLimit(1),
      weight: is.text,
      as: isTwoNames,
    });
    return annotate(this, hits([planOf(this)], { tol: 1e-9, maxIter: 1000, as: ['hub', 'authority'], ...given }));
  }
}
