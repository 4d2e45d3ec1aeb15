import type { UserList } from '../../algorithms/recommend/realtime/serve.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is, refuseUnused, type Rule } from '../../engine/core/common/options.ts';
import { reduceStep, updateStateStep } from '../../engine/streaming/batch/keyed-steps.ts';
import { functionStep, type StepPlan } from '../../engine/streaming/batch/steps.ts';
import type { BatchInfo, Operation } from '../../engine/streaming/query/pipeline.ts';
import { StreamExecution, type StartOptions } from '../../engine/streaming/query/stream-execution.ts';
import type { WindowOptions } from '../../engine/streaming/query/windows.ts';
import type { Source } from '../../engine/streaming/sources/source.ts';
import { IS_COLLECTION_NAME } from '../db/arguments.ts';
import { refuseSurplus } from '../guard/calls.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import type { KeyOf, ValueOf } from '../rdd/actions.ts';
import { capture } from '../rdd/arguments.ts';
import type { RDD } from '../rdd/rdd.ts';
import { RealtimeRecommender, servingStep } from '../recommend/realtime.ts';
import type { Session } from '../session/session.ts';
import { StreamingQuery } from './query.ts';
import { foreachBatchSink, documentSink, uncheckedDocumentSink } from './sinks.ts';

export interface RecommendOptions {
  /** The collection of `spark.db` that gets each changed list. */
  into?: string;
  /** False makes every task copy the model before it starts, to show what sharing one copy saves. */
  broadcast?: boolean;
}

export const IS_TASK_COUNT = is.integer(1, 256);

const START_DEFAULTS = { interval: 50, maxBatchRows: 10_000, partitions: 4 };
const START_RULES = {
  interval: is.number(1, 3_600_000),
  maxBatchRows: is.integer(1, 1_000_000),
  partitions: IS_TASK_COUNT,
};

const IS_LENGTH: Rule = {
  expected: 'a number of at least 1',
  accepts: (value) => Number.isFinite(value) && (value as number) >= 1,
};
const WINDOW_RULES = { duration: IS_LENGTH, slide: IS_LENGTH, time: is.function, lateness: is.number(0) };

/**
 * Events that go on arriving, handled in micro-batches. Nothing runs until `start()`. An event that makes the function
 * of `map`, `filter` or `flatMap` throw is counted as malformed and shown, and the stream goes on.
 */
export class Stream<T> {
  readonly #session: Session;
  readonly #openSource: () => Source;
  readonly #operations: readonly Operation[];

  constructor(session: Session, openSource: () => Source, operations: readonly Operation[] = []) {
    this.#session = session;
    this.#openSource = openSource;
    this.#operations = operations;
  }

  // The `| []` makes TypeScript infer a returned `[word, 1]` as a pair.
  /** What the function gives for each event. */
  map<U extends {} | null | undefined | []>(change: (event: T) => U): Stream<U> {
    return this.#applying('map', change);
  }

  /** The events that pass the test. */
  filter(keep: (event: T) => unknown): Stream<T> {
    return this.#applying('filter', keep);
  }

  /** All that the function gives for each event. */
  flatMap<U>(expand: (event: T) => Iterable<U>): Stream<U> {
    return this.#applying('flatMap', expand);
  }

  /**
   * Combines each key's values, in order: those of one batch or window, as in Spark, or with `running` all since the
   * start. Each batch gives a pair for each key that it had.
   */
  reduceByKey(combine: (a: ValueOf<T>, b: ValueOf<T>) => ValueOf<T>, options: { running?: boolean } = {}): Stream<T> {
    const method = 'reduceByKey';
    const { running = false } = checkOptions(method, options, { running: is.boolean });
    return this.#withStep(reduceStep([], { method, running, closure: capture(this.#session, method, combine) }));
  }

  /**
   * Keeps a state for each key. The function gets a batch's values for a key, in order, and returns the new state, or
   * `undefined` to forget the key. Each batch gives `[key, state]` for the keys that it had.
   */
  updateStateByKey<State>(
    update: (values: ValueOf<T>[], state: State | undefined, key: KeyOf<T>) => State | undefined,
  ): Stream<[KeyOf<T>, State]> {
    const method = 'updateStateByKey';
    return this.#withStep(updateStateStep([], { method, closure: capture(this.#session, method, update) }));
  }

  /** Makes each window of time one batch for the steps that follow. Lengths are in milliseconds. */
  window(duration: number, slide?: number): Stream<T>;
  window(options: WindowOptions<T>): Stream<T>;
  window(first: number | WindowOptions<T>, slide?: number): Stream<T> {
    const window = checkOptions('window', typeof first === 'object' ? first : { duration: first, slide }, WINDOW_RULES);
    if (typeof first === 'object') refuseSurplus('window', [first, slide], 1);
    if (!window.time) refuseUnused('window', window, ['lateness'], 'without time');
    checkArgument('The duration of a window', window.duration, IS_LENGTH);
    if (window.duration % (window.slide ?? window.duration) !== 0) {
      throw new KindlingError(
        `A window's duration (${window.duration}) must be a multiple of its slide (${window.slide}).`,
      );
    }
    return this.#with({ window: window as WindowOptions<unknown> });
  }

  /** Takes events with a user, an item and a rating. Each batch gives the new list of each user that it had. */
  recommend(recommender: RealtimeRecommender, options: RecommendOptions = {}): Stream<UserList> {
    const rule = {
      expected: 'what RealtimeRecommender.from gives',
      accepts: (value: unknown) => value instanceof RealtimeRecommender,
    };
    checkArgument('The recommender given to recommend', recommender, rule);
    const { into, broadcast = true } = checkOptions('recommend', options, {
      into: IS_COLLECTION_NAME,
      broadcast: is.boolean,
    });
    const lists = this.#with<UserList>({ step: () => recommender[servingStep](broadcast) });
    return into === undefined ? lists : lists.#with({ sink: uncheckedDocumentSink(this.#session, into) });
  }

  /** Calls the function, in the notebook, once for each batch that has events. The stream waits for what it returns. */
  foreachBatch(visit: (batch: RDD<T>, info: BatchInfo) => unknown): Stream<T> {
    checkArgument('What is given to foreachBatch', visit, is.function);
    return this.#with({ sink: foreachBatchSink(this.#session, visit) });
  }

  /** Stores each event in `spark.db`, in place of the document with its `_id`. A pair becomes `{ _id: key, value }`. */
  saveTo(collection: string): Stream<T> {
    checkArgument('The collection given to saveTo', collection, IS_COLLECTION_NAME);
    return this.#with({ sink: documentSink(this.#session, collection) });
  }

  /** Returns at once, and the stream runs on beside the cells. Each start begins with no state. */
  start(options: StartOptions = {}): StreamingQuery {
    const settings = { ...START_DEFAULTS, ...checkOptions('start', options, START_RULES) };
    if (!this.#operations.some((operation) => 'sink' in operation)) {
      throw new KindlingError(
        'This stream has no output. Before start(), add foreachBatch, saveTo, or `into` in recommend.',
      );
    }
    return new StreamingQuery(
      new StreamExecution(this.#session, this.#session.streams, this.#openSource(), this.#operations, settings),
    );
  }

  [toOutput](): Output {
    return { kind: 'value', text: 'A stream. Give it an output, such as foreachBatch, and call start().' };
  }

  #applying<U>(method: 'map' | 'filter' | 'flatMap', fn: unknown): Stream<U> {
    return this.#withStep(functionStep([], { method, closure: capture(this.#session, method, fn) }));
  }

  #withStep<U>(plan: StepPlan): Stream<U> {
    return this.#with({ step: () => plan });
  }

  #with<U>(operation: Operation): Stream<U> {
    return new Stream<U>(this.#session, this.#openSource, [...this.#operations, operation]);
  }
}
