import { KindlingError } from '../../engine/core/common/errors.ts';
import { countOf } from '../../engine/core/common/format.ts';
import type { Clock } from '../../engine/core/host/clock.ts';

export interface SocketListener {
  onOpen: () => void;
  /** Where the host supports back-pressure, reading pauses until the promise resolves. */
  receive: (message: string | Uint8Array) => Promise<void> | undefined;
  /** Aborting it closes the socket. */
  signal: AbortSignal;
}

/** Makes one connection to a WebSocket, and resolves with its close code. */
export type ListenToSocket = (url: URL, listener: SocketListener) => Promise<number>;

export interface FeedListener extends Omit<SocketListener, 'onOpen'> {
  notify: (text: string) => void;
}

/** Normal, and no code given. */
const NORMAL_CLOSE_CODES = [1000, 1005];
const RETRY_DELAYS_MS = [250, 500, 1000, 2000, 4000, 8000, 15_000, 30_000];
const RECONNECT_TIMEOUT_MS = 10_000;
/** Only a connection that lasts this long resets the delays. Messages do not, since a server may greet and close. */
const STABLE_CONNECTION_MS = 5000;

interface Outcome {
  /** Undefined if the connection never opened. */
  openedAt?: number;
  /** Undefined after a normal end. */
  failure?: string;
}

/** Reads a WebSocket to its normal end, over as many connections as that takes. */
export class ReconnectingSocket {
  private received = 0;
  private hasOpened = false;

  constructor(
    private readonly listen: ListenToSocket,
    private readonly url: URL,
    private readonly listener: FeedListener,
    private readonly clock: Clock,
  ) {}

  /** Resolves at a normal end, or once the signal is aborted. A first connection that fails is not retried. */
  async read(): Promise<void> {
    const { signal } = this.listener;
    // Only the origin is shown, since the rest of the address may hold a token.
    const socket = `The WebSocket at ${this.url.origin}`;
    for (let retries = 0; !signal.aborted; retries++) {
      const { openedAt, failure } = await this.connect();
      if (failure === undefined || signal.aborted) return;
      if (!this.hasOpened)
        throw new KindlingError(`${socket} could not be opened (${failure}). Check the address and the server.`);
      if (openedAt !== undefined && this.clock.now() - openedAt >= STABLE_CONNECTION_MS) retries = 0;
      const after = `after ${countOf(this.received, 'message')}`;
      if (retries === RETRY_DELAYS_MS.length) {
        throw new KindlingError(
          `${socket} was lost ${after}, and ${retries} attempts gave no lasting connection (the last: ${failure}). ` +
            'Later events are missing. Check the server, and start the stream again.',
        );
      }
      if (openedAt !== undefined)
        this.listener.notify(`${socket} was lost ${after} (${failure}). Reconnecting. Events may be missing.`);
      await this.sleep(RETRY_DELAYS_MS[retries]);
    }
  }

  private async connect(): Promise<Outcome> {
    const attempt = new AbortController();
    const outcome: Outcome = {};
    let cancelTimeout: (() => void) | undefined;
    const timeout = new Promise<never>((_, reject) => {
      // The first connection has no deadline, since it may be waiting for the user's consent.
      if (this.hasOpened) cancelTimeout = this.clock.after(RECONNECT_TIMEOUT_MS, () => reject(new Error('no answer')));
    });
    const closed = this.listen(this.url, {
      signal: AbortSignal.any([this.listener.signal, attempt.signal]),
      onOpen: () => {
        cancelTimeout?.();
        if (this.hasOpened)
          this.listener.notify(`Reconnected to ${this.url.origin} after ${countOf(this.received, 'message')}.`);
        this.hasOpened = true;
        outcome.openedAt = this.clock.now();
      },
      receive: (message) => {
        this.received++;
        return this.listener.receive(message);
      },
    });
    try {
      const code = await Promise.race([closed, timeout]);
      if (!NORMAL_CLOSE_CODES.includes(code)) outcome.failure = `close code ${code}`;
    } catch (error) {
      if (error instanceof KindlingError) throw error;
      const { message, code } = error as Error & { code?: unknown };
      outcome.failure = message || String(code);
    } finally {
      cancelTimeout?.();
      attempt.abort();
    }
    return outcome;
  }

  private sleep(milliseconds: number): Promise<void> {
    const { signal } = this.listener;
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        signal.removeEventListener('abort', wake);
        resolve();
      };
      const cancel = this.clock.after(milliseconds, wake);
      signal.addEventListener('abort', wake);
    });
  }
}
