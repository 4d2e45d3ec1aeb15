import { CancelledError, KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { systemClock } from '../../engine/core/host/clock.ts';
import type { Thread, ThreadHost } from '../../engine/core/host/host.ts';
import { Bridge } from './bridge/bridge.ts';
import type { StandardStream } from './bridge/printout.ts';
import type { CallContext } from './calls/context.ts';
import { pythonCalls } from './calls/index.ts';
import { fileServer } from './files/file-server.ts';

/** How long a cell's `except` and `finally` blocks get after Stop, and well within the time that the kernel gets. */
const INSIST_AFTER_MS = 400;

const NO_SHARED_MEMORY =
  'Python needs shared memory, and this page has none. Open Kindling in a tab of its own, over https or from localhost, ' +
  'and in a window that is not private. TypeScript and SQL cells run without it.';

export interface PythonOptions {
  program: object | undefined;
  sharesMemory: boolean;
  /** What Python reaches as `cell`. */
  calls: object;
  print(stream: StandardStream, text: string): void;
  noteStarting(isStarting: boolean): void;
  /** Python has crashed, and its variables are gone. The cause completes "Python has ended, because". */
  ended(cause: string): void;
}

/** Python's thread, which starts when it is first needed, and again if it has crashed. */
export class PythonCells {
  private hasFailedToStart = false;
  private started: Bridge | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private running: { isStopped: boolean; ended?: Promise<unknown> } | undefined;

  constructor(
    private readonly threads: ThreadHost<'python'>,
    private readonly context: CallContext,
    private readonly options: PythonOptions,
  ) {}

  get isStarted(): boolean {
    return this.started !== undefined;
  }

  /** Calls a Python function once the earlier calls have ended, so that a stop meant for a cell hits no other. */
  invoke<T>(target: string, ...args: unknown[]): Promise<T> {
    return this.inTurn((bridge) => bridge.invoke<T>(target, ...args));
  }

  /** The same, but after a start that failed it fails at once. Only running a cell tries again. */
  invokeIfItStarts<T>(target: string, ...args: unknown[]): Promise<T> {
    return this.inTurn((bridge) => bridge.invoke<T>(target, ...args), { retries: false });
  }

  /** `onBegin` is called when Python gets the cell, which it does not if that is stopped first. */
  async run(request: object, onBegin: () => void): Promise<void> {
    const running: PythonCells['running'] = (this.running = { isStopped: false });
    await this.inTurn((bridge) => {
      if (running.isStopped) throw new CancelledError();
      onBegin();
      return (running.ended = bridge.invoke('_kindling.cells:run', request));
    }).finally(() => {
      if (this.running === running) this.running = undefined;
    });
  }

  async assist(request: unknown): Promise<unknown> {
    return this.running ? undefined : this.invokeIfItStarts('_kindling.cells:assist', request);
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

  private inTurn<T>(work: (bridge: Bridge) => Promise<T>, { retries = true } = {}): Promise<T> {
    const result = this.turn.then(async () => {
      if (this.hasFailedToStart && !retries) throw new KindlingError('Python could not start.');
      return work(this.started ?? (await this.start()));
    });
    this.turn = result.catch(() => {});
    return result;
  }

  private async start(): Promise<Bridge> {
    const { options } = this;
    if (!options.sharesMemory) throw new KindlingError(NO_SHARED_MEMORY);
    options.noteStarting(true);
    let thread: Thread | undefined;
    try {
      thread = await this.threads.spawn('python');
      const root = { ...pythonCalls(this.context), cell: options.calls };
      const bridge = new Bridge(thread, root, {
        print: (stream, text) => options.print(stream, text),
        answerFile: fileServer(this.context.session),
        ended: (cause, site) => this.end(cause, site),
      });
      await bridge.invoke('_kindling.cells:start', options.program);
      this.hasFailedToStart = false;
      return (this.started = bridge);
    } catch (error) {
      this.hasFailedToStart = true;
      thread?.terminate();
      const cause = toErrorData(error).message.replace(/\.?\s*$/, '.');
      throw new KindlingError(`Python could not start: ${cause} Run the cell to try again.`);
    } finally {
      options.noteStarting(false);
    }
  }

  private end(cause: string, site?: Site): Error {
    if (!this.started) return new Error(cause);
    this.started = undefined;
    this.options.ended(describeCrash(cause));
    return new KindlingError(
      `Python has ended, because ${describeCrash(cause)}. Its variables are lost, and cells run again when they are needed.`,
      { site },
    );
  }
}

function describeCrash(cause: string): string {
  if (/stack|recursion/i.test(cause)) return 'its calls or its data were nested too deeply (use a loop)';
  if (/out of memory|allocation failed/i.test(cause))
    return 'it ran out of memory (keep large data in DataFrames or RDDs, and collect only summaries)';
  return `of a fatal error (${cause})`;
}
