import { als, biases, ease, popularity, recommender, svdPlusPlus } from '../../algorithms/recommend/model/trainers.ts';
import type { Algorithm } from '../../algorithms/recommend/persistence/format.ts';
import { ChosenModel, FactorModel, RecommenderModel } from './model.ts';

/** For each algorithm: the call that trains it, its plan node, and the class of its models, trained or loaded. */
export const MODEL_KINDS = {
  als: { algorithm: 'als', call: 'ALS.fit', trainer: als, ModelClass: FactorModel },
  svdPlusPlus: { algorithm: 'svdPlusPlus', call: 'SVDPlusPlus.fit', trainer: svdPlusPlus, ModelClass: FactorModel },
  ease: { algorithm: 'ease', call: 'Recommender.ease', trainer: ease, ModelClass: RecommenderModel },
  popularity: {
    algorithm: 'popularity',
    call: 'Recommender.popularity',
    trainer: popularity,
    ModelClass: RecommenderModel,
  },
  biases: { algorithm: 'biases', call: 'Recommender.biases', trainer: biases, ModelClass: RecommenderModel },
  recommender: { algorithm: 'recommender', call: 'Recommender.fit', trainer: recommender, ModelClass: ChosenModel },
} as const satisfies { [Name in Algorithm]: { algorithm: Name; [other: string]: unknown } };
