import type { Search, Trial } from '../../algorithms/tuning/successive-halving.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { describeSample, percentOf, type Sample } from '../../engine/sampling/sample-names.ts';
import type { Params } from '../../algorithms/tuning/search-space.ts';
import { criterionFact, type Criterion } from './criterion.ts';

/** What the round on this fraction ran on. */
export function describeRound(fraction: number, { sampleBeside }: Search): string {
  const part = `${percentOf(fraction)} of the data`;
  if (sampleBeside) return `${fraction === 1 ? 'its data' : part}, together with ${describeSample(sampleBeside)}`;
  return fraction === 1 ? 'all the data' : part;
}

export function roundedScore(score: number): number {
  return Number(score.toPrecision(5));
}

/** What `spark.tune` found. */
export class Study<P extends Params = Params> {
  /** The winner on the largest sample. */
  readonly best: { params: P; score: number };
  /** Whether the winner also led on the sample before that. Undefined if there was only one. */
  readonly holds: boolean | undefined;
  /** In the order that they ran. */
  readonly trials: Trial<P>[];
  /** The sample that the winner was chosen on. Undefined if it was chosen on all the data. */
  readonly sample: Sample | undefined;
  readonly #lastRound: string;
  readonly #criterion: Criterion;

  constructor(search: Search<P>, criterion: Criterion, sample: Sample | undefined) {
    const { trials } = search;
    this.trials = trials;
    this.sample = sample;
    this.#lastRound = describeRound(trials.at(-1)!.fraction, search);
    this.#criterion = criterion;
    const leaders = trials.filter(({ place }) => place === 1);
    const { params, score } = leaders.at(-1)!;
    this.best = { params, score: score! };
    this.holds = leaders.length > 1 ? leaders.at(-2)!.params === params : undefined;
  }

  [toOutput](): Output {
    const { params, score } = this.best;
    const facts = Object.entries(params).map(([name, value]) => ({ name, value: describeValue(value) }));
    return {
      kind: 'summary',
      title: `Best on ${this.#lastRound}`,
      facts: [...facts, { name: 'Score', value: String(roundedScore(score)) }, criterionFact(this.#criterion)],
    };
  }
}
