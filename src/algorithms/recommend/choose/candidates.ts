import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';
import { alsForRanking, alsForRating } from '../als/presets.ts';
import { trainAls, type AlsSettings } from '../als/train.ts';
import { trainBiases, trainPopularity } from '../baselines.ts';
import { trainEase } from '../ease/train.ts';
import type { Trial } from '../model/model.ts';
import type { Weights } from '../model/weights.ts';
import type { IndexedRatings } from '../ratings/index-ratings.ts';
import type { Ratings } from '../ratings/ratings.ts';
import { SVD_DEFAULTS, trainSvdPlusPlus } from '../svd/train.ts';

/** Inverting this many takes a fraction of a second, and rarer items seldom reach a top ten. */
const EASE_ITEMS = 2048;

export interface Candidate extends Pick<Trial, 'purpose' | 'model'> {
  /** `name` is for the monitor. */
  train(planner: Planner, ratings: Ratings, name: string): Block<Weights>;
}

/** The models worth trying. Of each purpose the first is the safest, and wins a tie. */
export function candidatesFor({ users, ratings: { scale } }: IndexedRatings): Candidate[] {
  const als =
    (settings: AlsSettings): Candidate['train'] =>
    (planner, ratings, name) =>
      trainAls(planner, ratings, settings, name);
  const ranking: Candidate[] = [
    ...[200, 50, 800].map((regParam): Candidate => ({
      purpose: 'ranking',
      model: `EASE, regParam ${regParam}`,
      train: (planner, ratings) => trainEase(planner, ratings, { regParam, maxItems: EASE_ITEMS }),
    })),
    { purpose: 'ranking', model: 'Implicit ALS, rank 32', train: als(alsForRanking(users)) },
    { purpose: 'ranking', model: 'Popularity', train: trainPopularity },
  ];
  const rating: Candidate[] = [
    { purpose: 'rating', model: 'Biases', train: trainBiases },
    // A penalty in proportion to the ratings' spread gives the same model on any scale.
    ...Object.entries({ light: 5, medium: 12, strong: 30 }).map(([strength, ridge]): Candidate => ({
      purpose: 'rating',
      model: `ALS with biases, rank 20, ${strength} penalty`,
      train: als(alsForRating(users, ridge * scale.deviation)),
    })),
    {
      purpose: 'rating',
      model: `SVD++, rank ${SVD_DEFAULTS.rank}`,
      train: (planner, ratings, name) => trainSvdPlusPlus(planner, ratings, SVD_DEFAULTS, name),
    },
  ];
  return [...ranking, ...(scale.min < scale.max ? rating : [])];
}
