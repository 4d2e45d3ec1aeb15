import type { RealtimeSettings } from '../../algorithms/recommend/realtime/serving-model.ts';
import { is, type Rule } from '../../engine/core/common/options.ts';
import { isDataFrame, type DataFrame } from '../dataframe/dataframe.ts';
import { IS_TIME_COLUMN } from '../dataframe/time-order.ts';
import { COLUMN_RULES, type ColumnOptions } from './arguments.ts';
import { RecommenderModel } from './model.ts';

export interface RealtimeOptions extends ColumnOptions {
  /** Past ratings. They train the model, unless one is given, and are each user's first recent ratings. */
  history?: DataFrame;
  /** A trained model to fold users into. Without `history`, the ratings that it was trained on are the history. */
  model?: RecommenderModel;
  /** Columns `item`, `other` and `similarity`, for the recent-ratings method. A pair counts in both directions. */
  similarities?: DataFrame;
  /** The default is `fold-in`, or `recent-ratings` if there are similarities and no model. */
  method?: 'fold-in' | 'recent-ratings';
  /** How many of a user's latest ratings count. The default is 20. */
  recent?: number;
  /** The default is 20. */
  listLength?: number;
  /** For `recent-ratings`: how many unrated items, of those most like the one just rated, are scored. The default is 20. */
  candidates?: number;
  /** For `recent-ratings`: pairs below it are not kept. The default is 0.6. */
  minSimilarity?: number;
  /** For computing similarities: items with fewer ratings get none. The default is 20. */
  minRatings?: number;
  /** For computing similarities: each item keeps its best this many pairs. The default is 100. */
  maxNeighbors?: number;
  /** Ratings below its middle are dislikes. By default the history's range, or without one 1 to 5. */
  scale?: [min: number, max: number];
  /** The history's time. By default a column with a usual name; with none, or `null`, later rows are later ratings. */
  timestampCol?: string | null;
}

const IS_SIZE = is.integer(1, 10_000);

export const REALTIME_RULES: Record<keyof RealtimeOptions, Rule> = {
  ...COLUMN_RULES,
  history: isDataFrame,
  model: is.instanceOf(RecommenderModel, 'a trained model'),
  similarities: isDataFrame,
  method: is.oneOf(['fold-in', 'recent-ratings']),
  recent: IS_SIZE,
  listLength: IS_SIZE,
  candidates: IS_SIZE,
  minSimilarity: is.number(),
  minRatings: is.integer(0),
  maxNeighbors: IS_SIZE,
  scale: {
    expected: 'the least and the greatest rating, as in [1, 5]',
    accepts: (scale) =>
      Array.isArray(scale) && scale.length === 2 && scale.every(Number.isFinite) && scale[0] <= scale[1],
  },
  timestampCol: IS_TIME_COLUMN,
};

export function settingsOf(options: RealtimeOptions): RealtimeSettings {
  const {
    recent = 20,
    listLength = 20,
    candidates = 20,
    minSimilarity = 0.6,
    minRatings = 20,
    maxNeighbors = 100,
    scale,
  } = options;
  return { recent, listLength, candidates, minSimilarity, minRatings, maxNeighbors, scale: scale && [...scale] };
}
