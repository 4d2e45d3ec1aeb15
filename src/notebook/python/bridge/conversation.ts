import { fromErrorData } from '../../../engine/core/common/errors.ts';
import type { Site } from '../../../engine/core/common/site.ts';
import { systemClock } from '../../../engine/core/host/clock.ts';
import type { Thread } from '../../../engine/core/host/host.ts';
import type { FileRequest } from '../files/requests.ts';
import { Kind, Mailbox } from './mailbox.ts';
import { Printout, type StandardStream } from './printout.ts';
import { Signal, type FromPython, type PythonStart } from './protocol.ts';

/** Prints are gathered for about a frame. */
const PRINT_DELAY_MS = 16;

export interface PythonListener {
  print(stream: StandardStream, text: string): void;
  /** It never rejects. Without it, Python has none of the host's files. */
  answerFile?(request: FileRequest): Promise<Uint8Array>;
  /** Python did not start, or has crashed. Gives the error with which every invocation then fails. */
  ended(cause: string, site?: Site): Error;
}

interface Invocation {
  bytes: Uint8Array;
  resolve(result: Uint8Array): void;
  reject(error: Error): void;
}

/** A call in which Python is blocked. */
interface Call {
  reply?: Uint8Array;
}

/**
 * Takes turns with Python's thread. While Python waits for a reply it can run further invocations, such as a function
 * that it passed in that very call. So calls and invocations nest, and a reply is held until its call is the innermost.
 */
export class Conversation {
  private readonly mailbox = new Mailbox();
  private readonly printout = new Printout();
  private readonly signal = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly stack: (Invocation | Call)[] = [];
  private readonly queue: Invocation[] = [];
  private endError: Error | undefined;

  /** `answer` never rejects. */
  constructor(
    private readonly thread: Thread,
    private readonly answer: (call: Uint8Array) => Promise<Uint8Array>,
    private readonly listener: PythonListener,
  ) {
    thread.port.onmessage = ({ data }: MessageEvent<FromPython>) => this.receive(data);
    const { mailbox, printout, signal } = this;
    thread.port.postMessage({
      mailbox: mailbox.buffer,
      printout: printout.buffer,
      signal,
      hasFiles: !!listener.answerFile,
    } satisfies PythonStart);
    void thread.gone.then((cause) => this.end(cause));
  }

  get isIdle(): boolean {
    return this.stack.length === 0;
  }

  invoke(bytes: Uint8Array): Promise<Uint8Array> {
    if (this.endError) return Promise.reject(this.endError);
    return new Promise((resolve, reject) => {
      this.queue.push({ bytes, resolve, reject });
      this.takeTurn();
    });
  }

  /** Interrupts the code that Python runs, or else gives `reply` to the calls that it waits in. */
  interrupt(reply: Uint8Array, isInsistent: boolean): void {
    const innermost = this.stack.at(-1);
    if (innermost && (isInsistent || 'resolve' in innermost)) {
      Atomics.store(this.signal, 0, isInsistent ? Signal.insist : Signal.interrupt);
      Atomics.notify(this.signal, 0);
    }
    for (const entry of this.stack) if (!('resolve' in entry)) entry.reply ??= reply;
    this.takeTurn();
  }

  private receive(message: FromPython): void {
    if (this.endError) return;
    if (message.type === 'more') return this.mailbox.sendNextPart();
    if (message.type === 'printed' && !message.isWaiting)
      return void systemClock.after(PRINT_DELAY_MS, () => this.readPrintout());
    if (message.type === 'ended') return this.end(message.cause, message.site);
    this.readPrintout();
    if (message.type === 'printed') return;
    if (message.type === 'file')
      return void this.listener.answerFile!(message.request).then((bytes) =>
        this.mailbox.send({ kind: Kind.reply, bytes }),
      );
    if (message.type === 'call') {
      const call: Call = {};
      this.stack.push(call);
      void this.answer(message.bytes).then((reply) => {
        call.reply ??= reply;
        this.takeTurn();
      });
    } else {
      const invocation = this.stack.pop() as Invocation;
      // An interrupt that came too late must not hit the next invocation.
      if (this.isIdle) Atomics.store(this.signal, 0, 0);
      if (message.type === 'result') invocation.resolve(message.bytes);
      else invocation.reject(fromErrorData(message.error));
    }
    this.takeTurn();
  }

  private readPrintout(): void {
    const printed = this.printout.read();
    if (printed?.text) this.listener.print(printed.stream, printed.text);
  }

  private takeTurn(): void {
    const innermost = this.stack.at(-1);
    if (innermost && 'resolve' in innermost) return;
    const invocation = this.queue.shift();
    if (invocation) {
      this.stack.push(invocation);
      if (innermost) this.mailbox.send({ kind: Kind.invocation, bytes: invocation.bytes });
      else this.thread.port.postMessage(invocation.bytes, [invocation.bytes.buffer]);
    } else if (innermost?.reply) {
      this.stack.pop();
      this.mailbox.send({ kind: Kind.reply, bytes: innermost.reply });
    }
  }

  private end(cause: string, site?: Site): void {
    if (this.endError) return;
    this.readPrintout();
    this.thread.terminate();
    this.endError = this.listener.ended(cause, site);
    for (const entry of [...this.stack.splice(0), ...this.queue.splice(0)])
      if ('reject' in entry) entry.reject(this.endError);
  }
}
