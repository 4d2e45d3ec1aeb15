import { checkArgument, checkOptions, is } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { jsonStep } from '../../engine/streaming/batch/steps.ts';
import { PushQueue } from '../../engine/streaming/sources/push-source.ts';
import { ReplaySource } from '../../engine/streaming/sources/replay-source.ts';
import { MAX_QUEUED_EVENTS } from '../../engine/streaming/sources/source.ts';
import { parseSocketUrl, type SocketRequests } from '../../io/sockets/socket-service.ts';
import { SocketSource } from '../../io/sockets/socket-source.ts';
import { checkData, type DataFrame } from '../dataframe/dataframe.ts';
import { IS_TIME_COLUMN, planInTimeOrder } from '../dataframe/time-order.ts';
import type { Session } from '../session/session.ts';
import { IS_TASK_COUNT, Stream } from './stream.ts';

export interface ReplayOptions {
  /** The tasks that read each batch. The default is 2. Results never depend on it. */
  receivers?: number;
  /** By default, as fast as the stream can go. */
  rowsPerSecond?: number;
  /** The column to replay in the order of. By default one with a usual name for a time; `null` keeps the rows' order. */
  timestampCol?: string | null;
}

export interface QueueOptions {
  /** The tasks that read each batch. The default is 2. Results never depend on it. */
  receivers?: number;
  /** How many events may wait before the sender is held back. The default is 20,000. */
  capacity?: number;
}

export interface WebSocketOptions extends QueueOptions {
  /** Each message is one event: parsed as `json`, the default, or left as `text`. */
  format?: 'json' | 'text';
}

const QUEUE_DEFAULTS = { receivers: 2, capacity: 20_000 };
const QUEUE_RULES = { receivers: IS_TASK_COUNT, capacity: is.integer(1, MAX_QUEUED_EVENTS) };

const REPLAY_RULES = {
  receivers: IS_TASK_COUNT,
  rowsPerSecond: { expected: 'a number above 0', accepts: (rate: unknown) => typeof rate === 'number' && rate > 0 },
  timestampCol: IS_TIME_COLUMN,
};

/** A stream that cells feed. */
export class PushStream<T> extends Stream<T> {
  readonly #queue: PushQueue;

  constructor(session: Session, queue: PushQueue) {
    super(session, () => queue.read());
    this.#queue = queue;
  }

  /** Queues a copy of each event. It resolves when the queue has room for more. */
  push(...events: T[]): Promise<void> {
    let room: Promise<void> | undefined;
    for (const event of events) room = this.#queue.add(event);
    return room ?? Promise.resolve();
  }

  /** Pushes each event of an array, or of any other iterable, waiting whenever the queue is full. */
  async pushAll(events: Iterable<T> | AsyncIterable<T>): Promise<void> {
    const isIterable = (value: unknown): boolean =>
      typeof value === 'object' && [Symbol.iterator, Symbol.asyncIterator].some((key) => key in Object(value));
    checkArgument('What is given to pushAll', events, {
      expected: 'an array or another iterable',
      accepts: isIterable,
    });
    for await (const event of events) await this.#queue.add(event);
  }

  /** Says that no more will come, so that the query ends after the last event. */
  end(): void {
    this.#queue.isEnded = true;
  }
}

/** The sources of streams: `spark.readStream`. */
export class StreamReader {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** A DataFrame's rows as events, in the order of their time if they have one. It ends after the last. */
  replay<T = Record<string, unknown>>(data: DataFrame, options: ReplayOptions = {}): Stream<T> {
    checkData('replay', data);
    const settings = { receivers: QUEUE_DEFAULTS.receivers, ...checkOptions('replay', options, REPLAY_RULES) };
    const planTable = (): Promise<Plan> => planInTimeOrder(data, settings.timestampCol);
    return new Stream(this.#session, () => new ReplaySource(this.#session, planTable, settings));
  }

  /** A stream to `push` events into, from any cell. */
  push<T = unknown>(options: QueueOptions = {}): PushStream<T> {
    const { capacity, receivers } = { ...QUEUE_DEFAULTS, ...checkOptions('readStream.push', options, QUEUE_RULES) };
    return new PushStream(this.#session, new PushQueue(capacity, receivers));
  }

  /** A WebSocket's messages, until its server closes it normally. After any other close it reconnects. The app asks before it connects. */
  webSocket<T = unknown>(url: string, options: WebSocketOptions = {}): Stream<T> {
    checkArgument('The address given to webSocket', url, is.text);
    const address = parseSocketUrl(url);
    const rules = { ...QUEUE_RULES, format: is.oneOf(['json', 'text']) };
    const { format = 'json', ...settings } = { ...QUEUE_DEFAULTS, ...checkOptions('webSocket', options, rules) };
    const operations = format === 'json' ? [{ step: () => jsonStep([], null) }] : [];
    return new Stream(
      this.#session,
      () =>
        new SocketSource(this.#session.engine.service<SocketRequests>(), address, settings, (text, origin) =>
          this.#session.notify(text, origin),
        ),
      operations,
    );
  }
}
