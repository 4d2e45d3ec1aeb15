import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Planner, Procedure } from '../../../engine/core/driver/job.ts';
import { measureErrors, measureRanking } from '../model/measures.ts';
import { baselineModel, type Model, type Trial } from '../model/model.ts';
import type { Weights } from '../model/weights.ts';
import { isNumericalError } from '../numerical-error.ts';
import type { IndexedRatings } from '../ratings/index-ratings.ts';
import { candidatesFor, type Candidate } from './candidates.ts';
import { validationSplit, type ValidationSplit } from './validation-split.ts';

const LIST_LENGTH = 10;

/** Tries the candidates on a validation split, and trains the best for ranking and for rating on all the ratings. */
export async function chooseModel(planner: Planner, data: IndexedRatings): Promise<Model> {
  const candidates = candidatesFor(data);
  const scores = await planner.summarize(planner.procedure('Try the models', scoreCandidates, data));
  const loss = (position: number): number => {
    const score = scores[position];
    return score === null ? Number.MAX_VALUE : candidates[position].purpose === 'rating' ? score : -score;
  };
  const bestFirst = [...candidates.keys()].sort((a, b) => loss(a) - loss(b)).map((position) => candidates[position]);
  const [ranking, rating] = ['ranking', 'rating'].map((purpose) =>
    bestFirst.find((candidate) => candidate.purpose === purpose),
  );
  const train = (candidate: Candidate): Block<Weights> => candidate.train(planner, data.ratings, candidate.model);
  const trials = candidates.map((candidate, position): Trial => {
    const { purpose, model } = candidate;
    return { purpose, model, score: scores[position], chosen: candidate === ranking || candidate === rating };
  });
  const baseline = baselineModel(planner, data);
  const ranker = train(ranking!);
  const rater = rating ? train(rating) : data.names.ratingCol === undefined ? ranker : baseline.biases;
  return { ...baseline, ranker, rater, trials };
}

async function scoreCandidates(procedure: Procedure, data: IndexedRatings): Promise<Trial['score'][]> {
  const split = await validationSplit(procedure, data.ratings);
  const scores: Trial['score'][] = [];
  for (const candidate of candidatesFor(data)) {
    scores.push(split.training.count < data.ratings.count ? await scoreCandidate(procedure, candidate, split) : null);
  }
  return scores;
}

async function scoreCandidate(
  procedure: Procedure,
  candidate: Candidate,
  split: ValidationSplit,
): Promise<Trial['score']> {
  const subject = { ...split, weights: candidate.train(procedure, split.training, `Trial: ${candidate.model}`) };
  try {
    if (candidate.purpose === 'rating') return (await measureErrors(procedure, subject)).rmse;
    return (await measureRanking(procedure, subject, LIST_LENGTH)).ndcg;
  } catch (error) {
    if (isNumericalError(error)) return null;
    throw error;
  }
}
