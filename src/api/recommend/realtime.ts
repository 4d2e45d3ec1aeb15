import type { ScoredItem } from '../../algorithms/recommend/model/queries.ts';
import { servingModel, type Ingredients } from '../../algorithms/recommend/realtime/prepare-model.ts';
import { scoreReplay, type ReplayScore } from '../../algorithms/recommend/realtime/score-replay.ts';
import { listFor, recommendStep } from '../../algorithms/recommend/realtime/serve.ts';
import type { Method, RealtimeSettings } from '../../algorithms/recommend/realtime/serving-model.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkOptions, is } from '../../engine/core/common/options.ts';
import { currentSite } from '../../engine/core/common/site.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Id } from '../../engine/data/ids/id-index.ts';
import type { StepPlan } from '../../engine/streaming/batch/steps.ts';
import { checkData, type DataFrame } from '../dataframe/dataframe.ts';
import { inTimeOrder } from '../dataframe/time-order.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';
import type { Session } from '../session/session.ts';
import { Resident, restoringLosses } from '../streaming/resident.ts';
import { checkCount, checkedRatings } from './arguments.ts';
import { trainingOf } from './model.ts';
import { REALTIME_RULES, settingsOf, type RealtimeOptions } from './realtime-options.ts';

/** How a stream gets its step from a recommender. */
export const servingStep = Symbol('servingStep');

/** Recommends from each user's latest ratings, as they arrive. Give it to a stream's `recommend`. */
export class RealtimeRecommender {
  /** How it makes a list. */
  readonly method: 'fold-in' | 'recent-ratings';
  readonly #session: Session;
  readonly #options: RealtimeOptions;
  readonly #site = currentSite();
  readonly #settings: RealtimeSettings;
  #resident: Resident | undefined;

  private constructor(options: RealtimeOptions) {
    const { history, model, similarities } = options;
    this.#session = sessionOf((history ?? model ?? similarities)!);
    this.#options = options;
    this.#settings = settingsOf(options);
    this.method = options.method ?? (similarities && !model ? 'recent-ratings' : 'fold-in');
  }

  /** It returns at once. What it needs is trained when it is first used, and kept while memory allows. */
  static from(this: void, options: RealtimeOptions): RealtimeRecommender {
    const checked = checkOptions('RealtimeRecommender.from', options, REALTIME_RULES);
    const { history, model, similarities, method } = checked;
    if (!history && !model && (!similarities || method === 'fold-in')) {
      const more = similarities ? 'for the method "fold-in"' : 'or a table of similarities';
      throw new KindlingError(`RealtimeRecommender.from needs a history or a model, ${more}.`);
    }
    if (checked.timestampCol !== undefined && !history && model && !trainingOf(model)) {
      throw new KindlingError('A loaded model has no column of times. Give a history too, or leave out timestampCol.');
    }
    return new RealtimeRecommender(checked);
  }

  /** The list of a new user who gave these ratings, oldest first. Without a rating, an item gets the scale's highest. */
  async recommend(ratings: readonly { item: Id; rating?: number }[], count = 10): Promise<ScoredItem[]> {
    checkCount('recommend', count);
    const checked = checkedRatings('recommend', ratings, 0).map(({ item }, i) => ({ item, rating: ratings[i].rating }));
    this.#resident ??= new Resident('A real-time recommender', await this.#plan(this.method));
    return restoringLosses((isRetry) =>
      this.#session.run(listFor([this.#resident!.plan(isRetry)], { ratings: checked, count })),
    );
  }

  /**
   * Replays `test` in the order of time through each method and through popularity. It measures how often a user's
   * next item was among the first `k` of the list that their previous event left.
   */
  async evaluate(test: DataFrame, options: { k?: number } = {}): Promise<ReplayScore[]> {
    checkData('evaluate', test);
    const { history, model, timestampCol } = this.#options;
    const { listLength } = this.#settings;
    const { k = Math.min(10, listLength) } = checkOptions('evaluate', options, { k: is.integer(1, listLength) });
    const methods: Method[] = history || model ? ['fold-in', 'recent-ratings', 'popularity'] : ['recent-ratings'];
    const plans = await Promise.all(methods.map(async (method) => [method, await this.#plan(method)] as const));
    return scoreReplay(test, timestampCol, plans, k);
  }

  async [servingStep](broadcast: boolean): Promise<StepPlan> {
    return recommendStep([await this.#plan(this.method)], broadcast);
  }

  [toOutput](): Output {
    const { recent, listLength } = this.#settings;
    const facts = Object.entries({ method: this.method, recent, listLength });
    return {
      kind: 'summary',
      title: 'Real-time recommender',
      facts: facts.map(([name, value]) => ({ name, value: String(value) })),
    };
  }

  async #plan(method: Method): Promise<ReturnType<typeof servingModel>> {
    const { history, model, userCol, itemCol, ratingCol } = this.#options;
    const given = Object.entries(await this.#ingredients()).filter(([, plan]) => plan) as [keyof Ingredients, Plan][];
    const columns = (!history && model && trainingOf(model)?.columns) || { userCol, itemCol, ratingCol };
    const options = { given: given.map(([name]) => name), method, columns, settings: this.#settings };
    return {
      ...servingModel(
        given.map(([, plan]) => plan),
        options,
      ),
      site: this.#site,
    };
  }

  /** With a model alone, the history is what it was trained on. */
  async #ingredients(): Promise<Ingredients> {
    const { model, similarities, timestampCol } = this.#options;
    const history = this.#options.history ?? (model && trainingOf(model)?.data);
    return {
      history: history && planOf(await inTimeOrder(history, timestampCol)),
      model: model && planOf(model),
      similarities: similarities && planOf(similarities),
    };
  }
}
