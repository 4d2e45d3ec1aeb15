import type { Service } from '../../engine/core/cluster/service.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { systemClock } from '../../engine/core/host/clock.ts';
import { Gate, MAX_QUEUED_EVENTS } from '../../engine/streaming/sources/source.ts';
import { ReconnectingSocket, type FeedListener, type ListenToSocket } from './reconnection.ts';

export interface TakenMessages {
  messages: string[];
  oldestArrival: number;
  queued: number;
  /** What has happened to the connection since the last call. */
  notices: string[];
  /** Present once the socket has closed and every message has been taken. */
  ending?: { error?: string };
}

/** The socket calls that a kernel can make. */
export interface SocketRequests {
  openSocket(id: number, url: string, capacity: number): void;
  takeMessages(id: number, maxCount: number): TakenMessages;
  /** Closes the socket. Messages that have arrived can still be taken. */
  stopSocket(id: number): void;
  forgetSocket(id: number): void;
}

const MAX_QUEUED_CHARACTERS = 32 * 2 ** 20;

const decoder = new TextDecoder();

/** One socket's messages, waiting for a batch. */
class MessageQueue {
  private readonly messages: string[] = [];
  private readonly arrivals: number[] = [];
  private readonly notices: string[] = [];
  private characters = 0;
  private readonly room = new Gate();
  private ending: TakenMessages['ending'];
  private readonly controller = new AbortController();

  constructor(
    listen: ListenToSocket,
    private readonly url: URL,
    private readonly capacity: number,
  ) {
    const listener: FeedListener = {
      receive: (message) => this.receive(message),
      notify: (text) => this.notices.push(text),
      signal: this.controller.signal,
    };
    new ReconnectingSocket(listen, url, listener, systemClock).read().then(
      () => this.stop(),
      (error: Error) => this.stop(error.message),
    );
  }

  take(maxCount: number): TakenMessages {
    const messages = this.messages.splice(0, maxCount);
    const [oldestArrival = 0] = this.arrivals.splice(0, maxCount);
    for (const message of messages) this.characters -= message.length;
    if (!this.isFull) this.room.open();
    const queued = this.messages.length;
    return {
      messages,
      oldestArrival,
      queued,
      notices: this.notices.splice(0),
      ending: queued === 0 ? this.ending : undefined,
    };
  }

  stop(error?: string): void {
    this.ending ??= { error };
    this.controller.abort();
    this.room.open();
  }

  private get isFull(): boolean {
    return this.messages.length >= this.capacity || this.characters >= MAX_QUEUED_CHARACTERS;
  }

  private receive(message: string | Uint8Array): Promise<void> | undefined {
    if (this.ending) return undefined;
    const text = typeof message === 'string' ? message : decoder.decode(message);
    this.messages.push(text);
    this.arrivals.push(systemClock.now());
    this.characters += text.length;
    if (!this.isFull) return undefined;
    if (this.messages.length > 2 * MAX_QUEUED_EVENTS || this.characters > 8 * MAX_QUEUED_CHARACTERS) {
      this.stop(`${this.url.origin} sends faster than the stream can go, and cannot be held back here. Slow it down.`);
      return undefined;
    }
    return this.room.wait();
  }
}

export function parseSocketUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'ws:' || url?.protocol === 'wss:') return url;
  throw new KindlingError(
    'The address of a WebSocket starts with ws:// or wss://, as in "ws://localhost:8080/events".',
  );
}

/** Holds each kernel's WebSockets on the main thread, since a cell may not reach the network itself. */
export function socketService(listen: ListenToSocket): Service {
  function connectKernel(gone: Promise<unknown>): SocketRequests {
    const queues = new Map<number, MessageQueue>();
    function forgetSocket(id: number): void {
      queues.get(id)?.stop();
      queues.delete(id);
    }
    void gone.then(() => [...queues.keys()].forEach(forgetSocket));
    return {
      openSocket(id, url, capacity) {
        forgetSocket(id);
        queues.set(id, new MessageQueue(listen, parseSocketUrl(url), capacity));
      },
      takeMessages: (id, maxCount) => queues.get(id)!.take(maxCount),
      stopSocket: (id) => queues.get(id)?.stop(),
      forgetSocket,
    };
  }
  return { connectKernel };
}
