import type { ClusterManager } from '../../engine/core/cluster/cluster-manager.ts';
import type { Host, Thread } from '../../engine/core/host/host.ts';
import { connect, serve, transfer, whileAlive, type Remote } from '../../engine/core/host/rpc.ts';
import type { Cell } from '../cell.ts';
import type {
  ForgetReason,
  PlanningRequest,
  Program,
  Outline,
  QuestionRequest,
  Kernel,
  KernelListener,
  RunRequest,
  RunResult,
  StopScope,
} from '../kernel/protocol.ts';
import { checkedOutline, checkedOutput, checkedRunResult } from './validation.ts';

export interface KernelLinkOptions extends KernelListener {
  capsOutputs: boolean;
  program: Program | undefined;
  /** The cluster could not start. */
  onStartFailure(error: unknown): void;
}

/** One kernel thread, as the main thread sees it. Once it has ended, every call gives undefined at once. */
export class KernelLink {
  /** Resolves with the cause as soon as the kernel is abandoned, which may be seconds before its thread is `gone`. */
  readonly ended: Promise<string>;
  readonly gone: Promise<string>;
  private readonly remote: Remote<Kernel>;
  private readonly stopFlag: Int32Array | undefined;
  private resolveEnded!: (cause: string) => void;

  constructor(
    private readonly thread: Thread,
    host: Host,
    manager: ClusterManager,
    options: KernelLinkOptions,
  ) {
    this.gone = thread.gone;
    this.ended = Promise.race([thread.gone, new Promise<string>((resolve) => (this.resolveEnded = resolve))]);
    this.remote = whileAlive<Kernel>(connect(thread.port), this.ended);
    this.stopFlag = host.sharesMemory ? new Int32Array(new SharedArrayBuffer(4)) : undefined;
    serve<KernelListener>(thread.port, {
      show: (run, output) => options.show(run, checkedOutput(output)),
      noteBackgroundWork: (isActive: unknown) => options.noteBackgroundWork(isActive === true),
      clear: (run) => options.clear(run),
      notePythonLost: (cause: unknown) => options.notePythonLost(String(cause)),
      notePythonStarting: (isStarting: unknown) => options.notePythonStarting(isStarting === true),
    });
    void this.ended.then(() => thread.port.close());
    const enginePort = manager.connectKernel(thread.gone, (error) => options.onStartFailure(error));
    void this.remote.start(
      { stopFlag: this.stopFlag, capsOutputs: options.capsOutputs, program: options.program },
      transfer(enginePort, [enginePort]),
    );
  }

  async outline(cells: Cell[]): Promise<Outline[] | undefined> {
    const sent: unknown = await this.remote.outline(cells).catch(() => null);
    return sent === undefined ? undefined : cells.map((_, i) => checkedOutline(Array.isArray(sent) && sent[i]));
  }

  /** The caller must validate the reply. */
  readForDial(cells: Cell[]): Promise<unknown> {
    return this.remote.readForDial(cells).catch(() => null);
  }

  /** The caller must validate the reply. */
  plan(request: PlanningRequest): Promise<unknown> {
    return this.remote.plan(request);
  }

  /** The caller must validate the reply. */
  assist(request: unknown): Promise<unknown> {
    return this.remote.assist(request).catch(() => undefined);
  }

  async run(request: RunRequest): Promise<RunResult | undefined> {
    const sent: unknown = await this.remote.run(request).catch(() => null);
    return sent === undefined ? undefined : checkedRunResult(sent);
  }

  /** Resolves when the kernel has stopped, which is never if it is stuck in code that does not poll the flag. */
  async stop(scope: StopScope): Promise<void> {
    if (this.stopFlag) Atomics.add(this.stopFlag, 0, 1);
    await this.remote.stop(scope).catch(() => {});
  }

  /** The caller must validate the reply. */
  answer(asking: QuestionRequest): Promise<unknown> {
    return this.remote.answer(asking).catch(() => null);
  }

  forget(cells: string[], why: ForgetReason): void {
    this.remote.forget(cells, why).catch(() => {});
  }

  async settle(): Promise<void> {
    await this.remote.settle().catch(() => {});
  }

  end(cause: string): void {
    this.resolveEnded(cause);
    // In a browser a busy worker outlives `terminate()` by seconds, so the stop flag is raised first to make it idle.
    if (this.stopFlag) Atomics.store(this.stopFlag, 0, 1);
    this.thread.terminate();
  }
}
