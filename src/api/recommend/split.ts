import { splitByTime as byTime } from '../../algorithms/recommend/ratings/split.ts';
import { splitByUser as byUser } from '../../algorithms/recommend/ratings/split.ts';
import type { SplitSettings } from '../../algorithms/recommend/ratings/split.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkOptions, is, refuseUnused } from '../../engine/core/common/options.ts';
import { checkData, DataFrame } from '../dataframe/dataframe.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';

export interface TimeSplitOptions {
  /** The share of the rows to test on. The default is 0.2. */
  testFraction?: number;
  /** By default a column with a usual name, such as `timestamp`. */
  timestampCol?: string;
}

export interface UserSplitOptions extends TimeSplitOptions {
  /** Tests on each user's latest rows, not on random ones. */
  latest?: boolean;
  seed?: number;
  userCol?: string;
}

const TIME_RULES = { testFraction: is.number(0, 1), timestampCol: is.text };
const USER_RULES = { ...TIME_RULES, latest: is.boolean, seed: is.integer(), userCol: is.text };

type Parts = [train: DataFrame, test: DataFrame];

function partsOf(data: DataFrame, split: typeof byTime, settings: Omit<Partial<SplitSettings>, 'part'>): Parts {
  const frameOf = (part: SplitSettings['part']): DataFrame =>
    new DataFrame(sessionOf(data), split([planOf(data)], { testFraction: 0.2, ...settings, part }));
  return [frameOf('train'), frameOf('test')];
}

/** Gives `[train, test]`, where `test` has the same share of every user's rows. Each user keeps one to train on. */
export function splitByUser(data: DataFrame, options: UserSplitOptions = {}): Parts {
  checkData('Recommender.splitByUser', data);
  const { latest, seed, ...settings } = checkOptions('Recommender.splitByUser', options, USER_RULES);
  if (settings.timestampCol !== undefined && latest === undefined) {
    throw new KindlingError(
      'Recommender.splitByUser draws rows at random, and would not use timestampCol. Add { latest: true }, or leave it out.',
    );
  }
  if (latest) refuseUnused('Recommender.splitByUser', options, ['seed'], 'with latest');
  return partsOf(data, byUser, latest ? settings : { ...settings, seed: seed ?? sessionOf(data).nextSeed() });
}

/** Gives `[train, test]`, where every row of `test` is later than every row of `train`. */
export function splitByTime(data: DataFrame, options: TimeSplitOptions = {}): Parts {
  checkData('Recommender.splitByTime', data);
  return partsOf(data, byTime, checkOptions('Recommender.splitByTime', options, TIME_RULES));
}
