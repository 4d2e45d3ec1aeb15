import { KindlingError } from '../../engine/core/common/errors.ts';
import type { JobOrigin } from '../../engine/core/events/events.ts';
import type { Remote } from '../../engine/core/host/rpc.ts';
import { uniqueNumber } from '../../engine/data/closures/shared-variables.ts';
import { encodeLocalRecords } from '../../engine/rdd/sources.ts';
import type { SourceBatch, Source } from '../../engine/streaming/sources/source.ts';
import type { SocketRequests, TakenMessages } from './socket-service.ts';

/** Takes a WebSocket's messages from the main thread, which holds the socket and its queue. */
export class SocketSource implements Source {
  readonly name: string;
  readonly isFinite = false;
  private readonly id = uniqueNumber();
  private origin: JobOrigin = {};
  private ending: TakenMessages['ending'];

  constructor(
    private readonly sockets: Remote<SocketRequests>,
    private readonly url: URL,
    private readonly options: { capacity: number; receivers: number },
    private readonly notify: (text: string, origin: JobOrigin) => void,
  ) {
    // Only the origin is shown, since the rest of the address may hold a token.
    this.name = url.origin;
  }

  get isExhausted(): boolean {
    return this.ending !== undefined && this.ending.error === undefined;
  }

  open(origin: JobOrigin): Promise<void> {
    this.origin = origin;
    return this.sockets.openSocket(this.id, this.url.href, this.options.capacity);
  }

  async take(maxRows: number): Promise<SourceBatch | undefined> {
    // A failure is thrown one call late, so that the messages before it are processed first.
    if (this.ending?.error) throw new KindlingError(this.ending.error);
    const { messages, oldestArrival, queued, notices, ending } = await this.sockets.takeMessages(this.id, maxRows);
    for (const text of notices) this.notify(text, this.origin);
    this.ending = ending;
    if (messages.length === 0) return undefined;
    const { capacity, receivers } = this.options;
    const isBacklogged = queued > 0 || messages.length >= capacity;
    return {
      input: { records: encodeLocalRecords(messages, receivers) },
      rows: messages.length,
      oldestArrival,
      queued,
      isBacklogged,
    };
  }

  stop(): void {
    void this.sockets.stopSocket(this.id);
  }

  close(): void {
    void this.sockets.forgetSocket(this.id);
  }
}
