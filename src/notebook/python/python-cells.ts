import { CancelledError, KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { systemClock } from '../../engine/core/host/clock.ts';
import type { ThreadHost } from '../../engine/core/host/host.ts';
import { Bridge } from './bridge/bridge.ts';
import type { StandardStream } from './bridge/printout.ts';
import type { CallContext } from './calls/context.ts';
import { pythonCalls } from './calls/index.ts';

/** How long a cell's `except` and `finally` blocks get after Stop, and well within the time that the kernel gets. */
const INSIST_AFTER_MS = 400;

export interface PythonOptions {
  program: object | undefined;
  /** What Python reaches as `cell`. */
  calls: object;
  print(stream: StandardStream, text: string): void;
  noteStarting(isStarting: boolean): void;
  /** Python has crashed, and its variables are gone. */
  ended(message: string): void;
}

/** Python's thread, which starts when it is first needed, and again if it has crashed. */
export class PythonCells {
  private starting: Promise<Bridge> | undefined;
  private started: Bridge | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private running: { isStopped: boolean; ended?: Promise<unknown> } | undefined;

  constructor(
    private readonly threads: ThreadHost<'python'>,
    private readonly context: CallContext,
    private readonly options: PythonOptions,
  ) {}

  /** Calls a Python function once the earlier calls have ended, so that a stop meant for a cell hits no other. */
  invoke<T>(target: string, ...args: unknown[]): Promise<T> {
    return this.inTurn((bridge) => bridge.invoke<T>(target, ...args));
  }

  async run(...args: unknown[]): Promise<void> {
    const running: PythonCells['running'] = (this.running = { isStopped: false });
    await this.inTurn((bridge) => {
      if (running.isStopped) throw new CancelledError();
      return (running.ended = bridge.invoke('_kindling.cells:run', ...args));
    }).finally(() => {
      if (this.running === running) this.running = undefined;
    });
  }

  async assist(request: unknown): Promise<unknown> {
    return this.running ? undefined : this.invoke('_kindling.cells:assist', request);
  }

  /** Resolves when the cell's code has ended, which is never if it is inside one long built-in call. */
  async stop(): Promise<void> {
    const { running, started } = this;
    if (!running) return;
    running.isStopped = true;
    if (!running.ended || !started) return;
    const insist = (): void => {
      started.interrupt({ isInsistent: true });
      cancel = systemClock.after(INSIST_AFTER_MS, insist);
    };
    let cancel = systemClock.after(INSIST_AFTER_MS, insist);
    started.interrupt();
    await running.ended.catch(() => {});
    cancel();
  }

  private inTurn<T>(work: (bridge: Bridge) => Promise<T>): Promise<T> {
    const result = this.turn.then(() => (this.starting ??= this.start())).then(work);
    this.turn = result.catch(() => {});
    return result;
  }

  private async start(): Promise<Bridge> {
    const { options } = this;
    options.noteStarting(true);
    try {
      const root = { ...pythonCalls(this.context), cell: options.calls };
      const bridge = new Bridge(await this.threads.spawn('python'), root, {
        print: (stream, text) => options.print(stream, text),
        ended: (cause) => this.end(cause),
      });
      await bridge.invoke('_kindling.cells:start', options.program);
      return (this.started = bridge);
    } catch (error) {
      this.starting = undefined;
      const cause = toErrorData(error).message.replace(/\.?\s*$/, '.');
      throw new KindlingError(`Python could not start: ${cause} Run the cell to try again.`);
    } finally {
      options.noteStarting(false);
    }
  }

  private end(cause: string): Error {
    if (!this.started) return new Error(cause);
    this.started = this.starting = undefined;
    const message = `Python has ended, because ${describeCrash(cause)}.`;
    this.options.ended(message);
    return new KindlingError(`${message} Its variables are lost, and cells run again when they are needed.`);
  }
}

function describeCrash(cause: string): string {
  if (/stack|recursion/i.test(cause)) return 'its calls or its data were nested too deeply (use a loop)';
  if (/out of memory|allocation failed/i.test(cause))
    return 'it ran out of memory (keep large data in DataFrames or RDDs, and collect only summaries)';
  return `of a fatal error (${cause})`;
}
