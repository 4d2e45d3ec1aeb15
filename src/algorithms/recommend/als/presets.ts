import type { Ids } from '../../../engine/data/ids/id-index.ts';
import type { Objective } from './objective.ts';
import { SPARK_BLOCKS, SPARK_SEED } from './start.ts';
import type { AlsSettings } from './train.ts';

// The ALS models that are trained when the user has named no settings.

function preset(users: Ids, rank: number, objective: Pick<Objective, 'feedback' | 'alpha' | 'ridge'>): AlsSettings {
  return {
    rank,
    maxIter: 10,
    objective: { ...objective, regParam: 0, nonnegative: false },
    solver: 'cg',
    biases: objective.feedback === 'explicit',
    start: { seed: SPARK_SEED, numBlocks: SPARK_BLOCKS, users: users.index },
  };
}

/** It takes every row as a like. */
export function alsForRanking(users: Ids): AlsSettings {
  return preset(users, 32, { feedback: 'binary', alpha: 2, ridge: 20 });
}

export function alsForRating(users: Ids, ridge: number): AlsSettings {
  return preset(users, 20, { feedback: 'explicit', alpha: 0, ridge });
}
