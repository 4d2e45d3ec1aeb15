import { pageRank } from '../../algorithms/graph/page-rank.ts';
import { planOf } from '../plan-handle.ts';
import { pageRankSettings, type PageRankOptions } from './algorithm-options.ts';
import { derive, GraphBase } from './graph-base.ts';

/** Vertices and edges with any attributes, spread over the executors. Each algorithm adds a vertex column. */
export class Graph extends GraphBase {
  /** Adds `pagerank`: the share of time that a random walker spends at each vertex. The ranks sum to 1. */
  pageRank(options: PageRankOptions = {}): this {
    return derive(this, pageRank([planOf(this)], pageRankSettings(options)));
  }
}
