import type { DataType, Table } from '../../../engine/columns/types.ts';
import type { Block, Lazy } from '../../../engine/driver/dataset.ts';
import type { Job } from '../../../engine/driver/job.ts';
import { KindlingError } from '../../../engine/errors.ts';
import { indexIds, type IdIndex, type Ids } from '../../../engine/ids/id-index.ts';
import { defineOperator, type Plan } from '../../../engine/plan/plan.ts';
import { SPARK_BLOCKS, SPARK_SEED } from '../als/start.ts';
import { trainAls } from '../als/train.ts';
import { trainPopularity } from '../baselines.ts';
import type { Model } from '../model/model.ts';
import type { FactorWeights, Weights } from '../model/weights.ts';
import { findIdColumns, type ColumnNames } from '../ratings/columns.ts';
import { indexRatings, type IndexedRatings } from '../ratings/index-ratings.ts';
import type { RatingBlock } from '../ratings/ratings.ts';
import { findPairColumns, neighborsFromFactors, neighborsFromTable, type Neighbors } from './neighbors.ts';

export type Method = 'fold-in' | 'recent-ratings' | 'popularity';

export interface RealtimeSettings {
  recent: number;
  candidates: number;
  listLength: number;
  minSimilarity: number;
  minRatings: number;
  maxNeighbors: number;
  scale?: [min: number, max: number];
}

export type MethodTables =
  | { method: 'recent-ratings'; neighbors: Neighbors }
  /** With `takesSigns`, the weights see a rating only as a like or a dislike. */
  | { method: 'fold-in'; weights: Weights; takesSigns: boolean; popularity: FactorWeights }
  | { method: 'popularity'; popularity: FactorWeights };

/** All that the executors need to follow users, shared by every task. */
export interface ServingModel {
  settings: RealtimeSettings;
  items: IdIndex;
  itemType: DataType;
  /** What users had rated before the stream, oldest first. An item that the model lacks is -1. */
  past?: { users: IdIndex; byUser: RatingBlock[] };
  /** The fields to look for in an event, before the usual names. */
  names: ColumnNames;
  needsRatings: boolean;
  /** Of the scale. */
  middle: number;
  highest: number;
  /** False for counts such as plays, of which most are far below the middle and none is a dislike. */
  hasDislikes: boolean;
  tables: MethodTables;
}

export interface Ingredients {
  history?: Plan<Table>;
  model?: Plan<Model>;
  similarities?: Plan<Table>;
}

interface ServingOptions {
  /** What each input is. */
  given: (keyof Ingredients)[];
  method: Method;
  columns: ColumnNames;
  settings: RealtimeSettings;
}

const RANKS_BADLY =
  'This model was trained to predict ratings, and such models make poor lists. Give only `history`, or a model from ' +
  'Recommender.fit, and compare them with `evaluate`.';

const FIVE_STARS = { min: 1, max: 5, mean: 3 };

function trainImplicit(job: Job, { ratings, users }: IndexedRatings): Block<FactorWeights> {
  const objective = { feedback: 'binary', alpha: 2, ridge: 20, regParam: 0, nonnegative: false } as const;
  const start = { seed: SPARK_SEED, numBlocks: SPARK_BLOCKS, users: users.index };
  return trainAls(
    job,
    ratings,
    { rank: 32, maxIter: 10, objective, solver: 'cg', biases: false, start },
    'Implicit ALS',
  );
}

async function lowerUnlessEmpty(job: Job, plan: Plan<Table> | undefined): Promise<Table | undefined> {
  const table = plan && (await job.lower(plan));
  return table && (await job.summarize(table.partitions)).some(({ rows }) => rows > 0) ? table : undefined;
}

/** A table of similarities may name items that nobody has rated yet. */
function indexItems(job: Job, pairs: Table, history: Table | undefined, columns: ColumnNames): Ids {
  const { item, other } = findPairColumns(pairs);
  const sources = [item, other].map((column) => ({ table: pairs, column }));
  if (history) sources.push({ table: history, column: findIdColumns(history, columns).item });
  return indexIds(job, 'Index the item ids', sources);
}

async function factorsFor(job: Job, model: Model | undefined, training: IndexedRatings): Promise<Block<FactorWeights>> {
  const ranker = model && (await job.summarize(model.ranker));
  // Only a model that was trained to rank has vectors whose cosines mean likeness.
  const isSuitable = ranker?.kind === 'factors' && ranker.rank > 0 && ranker.predicts === 'preference';
  return isSuitable ? (model!.ranker as Block<FactorWeights>) : trainImplicit(job, training);
}

export const servingModel = defineOperator(
  'realtimeRecommender',
  async (job, inputs: Plan[], { given, method, columns, settings }: ServingOptions): Promise<Lazy<ServingModel>> => {
    const plans = Object.fromEntries(given.map((name, i) => [name, inputs[i]])) as Ingredients;
    const model = plans.model && (await job.lower(plans.model));
    const pairs = plans.similarities && (await job.lower(plans.similarities));
    const history = await lowerUnlessEmpty(job, plans.history);
    const knownItems = model?.items ?? (pairs && indexItems(job, pairs, history, columns));
    const past = history ? await indexRatings(job, history, columns, undefined, knownItems) : model;
    const items = knownItems ?? past?.items;
    const training = model ?? past;

    let tables: Lazy<MethodTables>;
    if (method === 'recent-ratings' && pairs) {
      tables = { method, neighbors: neighborsFromTable(job, pairs, items!.index, settings) };
    } else if (!training) {
      throw new KindlingError('The history has no rows, so there is nothing to learn from.');
    } else if (method === 'recent-ratings') {
      const factors = await factorsFor(job, model, training);
      tables = { method, neighbors: neighborsFromFactors(job, factors, training, settings) };
    } else {
      const popularity = trainPopularity(job, training.ratings);
      if (method === 'fold-in' && model && (await job.summarize(model.ranker)).predicts === 'rating')
        job.notify(RANKS_BADLY);
      const weights = model?.ranker ?? trainImplicit(job, training);
      tables = method === 'fold-in' ? { method, weights, takesSigns: !model, popularity } : { method, popularity };
    }

    const scale = past?.ratings.scale ?? FIVE_STARS;
    const [min, max] = settings.scale ?? [scale.min, scale.max];
    const middle = (min + max) / 2;
    return {
      settings,
      items: items!.index,
      itemType: items!.type,
      past: past && { users: past.users.index, byUser: (!history && model?.history) || past.ratings.byUser },
      names: past?.names ?? columns,
      needsRatings: !past || past.names.ratingCol !== undefined,
      middle,
      highest: max,
      hasDislikes: settings.scale !== undefined || scale.mean >= middle,
      tables,
    };
  },
);
