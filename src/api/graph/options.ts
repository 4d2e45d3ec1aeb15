import type { PageRankSettings } from '../../algorithms/graph/page-rank.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkOptions, is, type Rule } from '../../engine/core/common/options.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import type { Direction } from '../../engine/graph/edges/arcs.ts';

export const isId: Rule = {
  expected: 'a vertex id (a whole number or text)',
  accepts: (value) => typeof value === 'string' || typeof value === 'bigint' || Number.isSafeInteger(value),
};

export const isPositive: Rule = {
  expected: 'a number above 0',
  accepts: (value) => typeof value === 'number' && value > 0 && value < Infinity,
};

/** A count of rounds or hops. Infinity sets no limit. */
export function isLimit(min: number): Rule {
  const whole = is.integer(min);
  return { expected: whole.expected, accepts: (value) => value === Infinity || whole.accepts(value) };
}

export const isDirection = is.oneOf(['out', 'in', 'either']);
export const isObject: Rule = { expected: 'an object', accepts: isPlainObject };
export const isAnything: Rule = { expected: 'any value', accepts: () => true };

export const isIds: Rule = {
  expected: 'an array of one or more vertex ids',
  accepts: (value) => Array.isArray(value) && value.length > 0 && value.every((id) => isId.accepts(id)),
};

export const isTwoNames: Rule = {
  expected: 'an array of two different names',
  accepts: (value) =>
    is.arrayOf(is.text).accepts(value) && (value as string[]).length === 2 && new Set(value as string[]).size === 2,
};

export interface ResultOptions {
  /** Another name for the new vertex column. */
  as?: string;
}

export interface WeightOptions {
  /** An edge column of numbers that are not negative. Without it every edge counts as 1. */
  weight?: string;
}

export interface PageRankOptions extends ResultOptions, WeightOptions {
  /** The chance that the walker jumps instead of following an edge. Default 0.15. */
  resetProbability?: number;
  /** The largest allowed sum of the errors of all the ranks. Default 1e-6. */
  tol?: number;
  /** Without `tol`, exactly this many rounds run. With it, this many at most. */
  maxIter?: number;
  /** Personalises the ranks: every jump lands on this vertex. */
  sourceId?: Id;
}

const DEFAULT_TOLERANCE = 1e-6;

export function pageRankSettings(options: PageRankOptions): PageRankSettings {
  const given = checkOptions('pageRank', options, {
    resetProbability: is.number(0, 1),
    tol: isPositive,
    maxIter: isLimit(0),
    sourceId: isId,
    weight: is.text,
    as: is.text,
  });
  const settings = { resetProbability: 0.15, maxIter: Infinity, as: 'pagerank', ...given };
  if (settings.maxIter < Infinity) return settings;
  // A tiny probability is lost in rounding, and so is as good as 0.
  if (1 - settings.resetProbability === 1) {
    throw new KindlingError(
      `With resetProbability ${settings.resetProbability}, pageRank may never converge. Raise it, or give maxIter.`,
    );
  }
  return { tol: DEFAULT_TOLERANCE, ...settings };
}

export interface ClusteringOptions extends ResultOptions {
  /** Counts each direction between two neighbours separately, as LDBC does. Default false. */
  directed?: boolean;
}

export interface ShortestPathsOptions extends ResultOptions {
  /** The ids of the vertices to find the distances to. */
  landmarks: Id[];
}

export interface LabelPropagationOptions extends ResultOptions {
  /** The maximum number of rounds. Default 1,000, or 100 if `synchronous`. */
  maxIter?: number;
  /** All vertices move at once and ties go to the least label, as in LDBC. It may not converge. Default false. */
  synchronous?: boolean;
}

export interface LouvainOptions extends ResultOptions, WeightOptions {
  /** Higher gives more and smaller communities. Default 1. */
  resolution?: number;
  /** Fixes the order in which vertices are visited. */
  seed?: number;
}

export interface BetweennessOptions extends ResultOptions {
  /** Estimates from the paths that start at this many random vertices, or at these ids. By default it is exact. */
  sources?: number | Id[];
  /** Fixes which vertices are drawn. */
  seed?: number;
}

export interface HitsOptions extends WeightOptions {
  /** The run ends when the scores change by at most this in total during a round. Default 1e-9. */
  tol?: number;
  /** The maximum number of rounds. Default 1,000. */
  maxIter?: number;
  /** Other names for the two new vertex columns. */
  as?: [hub: string, authority: string];
}

export interface EgoOptions {
  /** Default 1. */
  hops?: number;
  /** Which way the edges are followed. Default `either`. */
  direction?: Direction;
}
