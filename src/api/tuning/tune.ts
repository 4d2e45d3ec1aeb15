/**
 * Successive halving: every candidate is tried on the smallest sample, and the best share of them on each larger one.
 * Method: Jamieson and Talwalkar, 2016, with the size of the sample as the budget.
 */
import { CancelledError, KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is } from '../../engine/core/common/options.ts';
import { planOf } from '../session/plan-handle.ts';
import type { Session } from '../session/session.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import { recordingJobs, type JobCost } from './metering.ts';
import { checkSampling, drawSample, IS_FRACTIONS, releaseSample, SAMPLING_RULES } from './samples.ts';
import type { Data, SamplingOptions } from './samples.ts';
import { candidatesOf, SPACE_RULES, type Params, type SearchSpace } from '../../algorithms/tuning/search-space.ts';
import { IS_FRACTION } from '../../engine/sampling/dial-setting.ts';
import { StudyView } from './study-view.ts';
import { describeParams, Study, type Trial } from './study.ts';

export interface TuneOptions<D extends Data, P extends Params> extends SamplingOptions<D>, SearchSpace<P> {
  /** Fits and evaluates one candidate on one sample, and gives its score. If it throws, the search goes on without it. */
  run: (sample: D, params: P) => number | Promise<number>;
  /** Whether the least score wins, as by default, or the greatest. */
  goal?: 'min' | 'max';
  /** The size of each round's sample. The default is `[0.05, 0.2, 1]`. */
  fractions?: readonly number[];
  /** The share of a round's candidates that go on, and at least two. By default as many as make the rounds cost the same, and at most half. */
  survivors?: number;
}

const RULES = {
  ...SAMPLING_RULES,
  ...SPACE_RULES,
  run: is.function,
  goal: is.oneOf(['min', 'max']),
  fractions: IS_FRACTIONS,
  survivors: IS_FRACTION,
};
const MIN_SURVIVORS = 2;
const IS_SCORE = { expected: 'a finite number', accepts: Number.isFinite };

type Settings<D extends Data, P extends Params> = TuneOptions<D, P> &
  Required<Pick<TuneOptions<D, P>, 'goal' | 'fractions' | 'seed'>>;

class Halving<D extends Data, P extends Params> {
  private readonly trials: Trial<P>[] = [];
  private readonly fractions: number[];
  private readonly view: StudyView;
  private readonly origin;

  constructor(
    private readonly session: Session,
    private readonly settings: Settings<D, P>,
    private readonly candidates: P[],
    /** The share of the full data that the sample dial leaves. */
    private readonly ceiling: number,
  ) {
    const { fractions, goal } = settings;
    this.origin = session.origin;
    this.fractions = [...new Set(fractions.map((fraction) => Math.min(fraction, this.ceiling)))];
    this.view = new StudyView(session, { trials: this.trials, candidates, fractions: this.fractions, goal });
  }

  async search(): Promise<Study<P>> {
    if (this.ceiling < this.settings.fractions.at(-1)!) {
      const sizes = this.fractions.map(percentOf).join(', then ');
      this.session.notify(
        `With the sample dial at ${percentOf(this.ceiling)}, spark.tune runs on ${sizes} of the full data.`,
      );
    }
    let [ranking, places] = [this.candidates, this.candidates.length];
    this.view.show('Tuning');
    try {
      for (const [round, fraction] of this.fractions.entries()) {
        const ranked = await this.round(fraction, ranking, places);
        // A sample on which everything fails may only be too small.
        if (ranked.length === 0 && fraction !== this.fractions.at(-1)) continue;
        if (ranked.length === 0) throw this.failure(fraction);
        const tried = new Set(this.trialsOn(fraction).map(({ params }) => params));
        ranking = [...ranked, ...ranking.filter((params) => !tried.has(params))];
        const { survivors = Math.min(1 / 2, fraction / (this.fractions[round + 1] ?? 1)) } = this.settings;
        places = Math.max(MIN_SURVIVORS, Math.round(ranked.length * survivors));
      }
    } catch (error) {
      this.view.show('Tuning ended early');
      throw error;
    }
    this.view.show('Tuned');
    return new Study(this.trials);
  }

  /** Tries the ranking from the top until `places` have succeeded, and gives those, best first. */
  private async round(fraction: number, ranking: P[], places: number): Promise<P[]> {
    const { session, settings } = this;
    const sample = fraction === this.ceiling ? undefined : drawSample(settings, fraction / this.ceiling);
    const jobs: JobCost[] = [];
    const scored: Trial<P>[] = [];
    try {
      for (const params of ranking) {
        if (scored.length === places) break;
        const trial = await recordingJobs(session, jobs, () => this.attempt(sample ?? settings.data, fraction, params));
        this.trials.push(trial);
        if (trial.score !== undefined) scored.push(trial);
        scored.sort((a, b) => (settings.goal === 'min' ? a.score! - b.score! : b.score! - a.score!));
        scored.forEach((other, i) => (other.place = i + 1));
        this.view.show('Tuning');
      }
    } finally {
      if (sample) releaseSample(sample, jobs);
    }
    return scored.map(({ params }) => params);
  }

  private async attempt(sample: D, fraction: number, params: P): Promise<Trial<P>> {
    const { session, settings } = this;
    session.checkStopped(this.origin);
    const start = performance.now();
    const ended = (outcome: Partial<Trial<P>>): Trial<P> => ({
      params,
      fraction,
      ...outcome,
      seconds: (performance.now() - start) / 1000,
    });
    try {
      const score = await session.runTrial(fraction, settings.seed, () => settings.run(sample, { ...params }));
      checkArgument('The score that run gives', score, IS_SCORE);
      return ended({ score });
    } catch (error) {
      if (error instanceof CancelledError) throw error;
      return ended({ error: toErrorData(error).message });
    }
  }

  private trialsOn(size: number): Trial<P>[] {
    return this.trials.filter(({ fraction }) => fraction === size);
  }

  private failure(fraction: number): KindlingError {
    const [{ params, error }] = this.trialsOn(fraction);
    return new KindlingError(
      `Every trial of spark.tune failed on ${percentOf(fraction)} of the data. With ${describeParams(params)}: ${error}`,
    );
  }
}

export async function tune<D extends Data, P extends Params>(
  session: Session,
  options: TuneOptions<D, P>,
): Promise<Study<P>> {
  const given = checkOptions('spark.tune', options, RULES);
  for (const name of ['data', 'run'] as const)
    checkArgument(`The option ${name} of spark.tune`, given[name], RULES[name]);
  checkSampling('spark.tune', given);
  const settings = {
    goal: 'min',
    fractions: [0.05, 0.2, 1],
    seed: session.nextSeed(),
    ...given,
  } as const;
  const candidates = candidatesOf(given, settings.seed);
  const search = async (): Promise<Study<P>> => {
    const { dial } = session;
    const ceiling = (await dial.reaches(planOf<unknown>(given.data))) ? dial.setting!.fraction : 1;
    return new Halving(session, settings, candidates, ceiling).search();
  };
  return session.settle(search, candidates.map(describeParams).join('; '));
}
