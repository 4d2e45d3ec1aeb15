import type { Trial } from '../../algorithms/tuning/successive-halving.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import type { Params } from '../../algorithms/tuning/search-space.ts';
import { criterionFact, type Criterion } from './criterion.ts';

export function describeSample(fraction: number): string {
  return fraction === 1 ? 'all the data' : `${percentOf(fraction)} of the data`;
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
  readonly #criterion: Criterion;

  constructor(
    /** In the order that they ran. */
    readonly trials: Trial<P>[],
    criterion: Criterion,
  ) {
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
      title: `Best on ${describeSample(this.trials.at(-1)!.fraction)}`,
      facts: [...facts, { name: 'Score', value: String(roundedScore(score)) }, criterionFact(this.#criterion)],
    };
  }
}
