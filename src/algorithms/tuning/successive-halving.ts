import { CancelledError, KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { percentOf, type Sample } from '../../engine/sampling/sample-names.ts';
import { describeParams, type Params } from './search-space.ts';

export interface Trial<P extends Params = Params> {
  params: P;
  /** Of the full data. */
  fraction: number;
  /** Absent if the trial failed. */
  score?: number;
  /** Why it failed. */
  error?: string;
  /** Among the trials that succeeded on the same sample, from 1. */
  place?: number;
  seconds: number;
}

/** Whether the lowest score wins, or the highest. */
export type Goal = 'min' | 'max';

/** A fault in how the search was set up. It ends the search, where any other error fails only its trial. */
export class SearchError extends KindlingError {}

export interface Search<P extends Params = Params> {
  candidates: P[];
  /** Each round's sample, as a fraction of the full data, in ascending order. */
  fractions: number[];
  goal: Goal;
  /** The share of a round's candidates that advance. By default it makes the rounds cost the same, up to a half. */
  survivors?: number;
  /** A sample that the trials read besides their data, where that is not one itself. */
  sampleBeside?: Sample;
  /** The search appends each trial as it ends. */
  trials: Trial<P>[];
}

/** Returns a candidate's score on one sample, or throws if the trial fails. */
export type Objective<P> = (params: P) => Promise<number>;

interface TrialRunner<P> {
  /** Draws a sample, runs a round on it, and releases it. */
  withSample<T>(fraction: number, round: (objective: Objective<P>) => Promise<T>): Promise<T>;
  /** Called before each trial. It throws to end the search. */
  checkStopped(): void;
  onTrialEnd(): void;
}

const MIN_SURVIVORS = 2;

/**
 * Tries every candidate on the smallest sample, and the best share of them on each larger one. When a trial fails, the
 * next candidate in the ranking takes its place. Throws if every trial fails on the largest sample.
 * Method: Jamieson and Talwalkar, 2016, with the size of the sample as the budget.
 */
export async function successiveHalving<P extends Params>(search: Search<P>, runner: TrialRunner<P>): Promise<void> {
  const { candidates, fractions, goal, trials } = search;
  let [ranking, quota] = [candidates, candidates.length];

  /** Tries the ranking from the top until `quota` trials have succeeded, and returns their candidates, best first. */
  async function runRound(fraction: number, objective: Objective<P>): Promise<P[]> {
    const scored: Trial<P>[] = [];
    for (const params of ranking) {
      if (scored.length === quota) break;
      runner.checkStopped();
      const trial = await runTrial(objective, params, fraction);
      trials.push(trial);
      if (trial.score !== undefined) scored.push(trial);
      scored.sort((a, b) => (goal === 'min' ? a.score! - b.score! : b.score! - a.score!));
      scored.forEach((other, i) => (other.place = i + 1));
      runner.onTrialEnd();
    }
    return scored.map(({ params }) => params);
  }

  for (const [round, fraction] of fractions.entries()) {
    const ranked = await runner.withSample(fraction, (objective) => runRound(fraction, objective));
    const roundTrials = trials.filter((trial) => trial.fraction === fraction);
    if (ranked.length === 0) {
      // A sample on which everything fails may only be too small.
      if (round < fractions.length - 1) continue;
      const [{ params, error }] = roundTrials;
      throw new KindlingError(
        `Every trial of spark.tune failed on ${percentOf(fraction)} of the data. With ${describeParams(params)}: ${error}`,
      );
    }
    const tried = new Set(roundTrials.map(({ params }) => params));
    ranking = [...ranked, ...ranking.filter((params) => !tried.has(params))];
    const { survivors = Math.min(1 / 2, fraction / (fractions[round + 1] ?? 1)) } = search;
    quota = Math.max(MIN_SURVIVORS, Math.round(ranked.length * survivors));
  }
}

async function runTrial<P extends Params>(objective: Objective<P>, params: P, fraction: number): Promise<Trial<P>> {
  const start = performance.now();
  const outcome = await objective(params).then(
    (score) => ({ score }),
    (error: unknown) => {
      if (error instanceof CancelledError || error instanceof SearchError) throw error;
      return { error: toErrorData(error).message };
    },
  );
  return { params, fraction, ...outcome, seconds: (performance.now() - start) / 1000 };
}
