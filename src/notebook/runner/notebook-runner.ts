import type { ControlValue } from '../../api/outputs/controls.ts';
import type { Askable, Output } from '../../api/outputs/output.ts';
import type { AnswerTo, Question, RequestOf } from '../../api/outputs/questions.ts';
import type { ChoicesByKey } from '../../api/session/choices.ts';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { newRunOutsideCells } from '../../engine/core/events/events.ts';
import { createCluster, type ServiceHost, type ClusterWithServices } from '../../io/services.ts';
import { isRunnable, sameContent, type Cell } from '../cell.ts';
import { resources, type PlanningRequest, type RunResult } from '../kernel/protocol.ts';
import { type DialPosition, DialController } from '../sampling/dial-controller.ts';
import { type CellState, CellStates } from './cell-states.ts';
import { Dependencies } from './dependencies.ts';
import type { KernelLink } from './kernel-link.ts';
import { KernelSupervisor, describeLoss } from './kernel-supervisor.ts';
import { isPython, Outliner } from './outliner.ts';
import { Publisher } from './publisher.ts';
import { RunOrder } from './run-order.ts';
import { RunQueue, type BatchOptions, type RunOptions } from './run-queue.ts';
import { RunSources } from './run-sources.ts';
import type { RunnerOptions } from './runner-options.ts';
import { StorageWatcher } from './storage-watcher.ts';
import { checkedAnswer } from './validation.ts';

/** Runs a notebook's cells in a kernel, one at a time, for the page and the command line alike. */
export class NotebookRunner {
  readonly manager: ClusterWithServices;
  readonly dial: DialController;
  /** What the user has set each cell's controls to. */
  readonly choices: Map<string, ChoicesByKey>;
  /** Why the kernel was last restarted, and what was lost, until it is dismissed. */
  message: string | undefined;
  /** Whether a timer is pending, or code runs that no cell waits for. `stop` ends both. */
  hasBackgroundWork = false;
  isStartingPython = false;
  readonly sources = new RunSources();
  private cells: readonly Cell[] = [];
  private readonly dependencies = new Dependencies();
  private readonly states = new CellStates();
  private readonly queue = new RunQueue();
  private readonly kernels: KernelSupervisor;
  private readonly outliner: Outliner;
  private readonly order = new RunOrder(this.queue, this.dependencies);
  private readonly publisher = new Publisher(() => this.refreshStates());
  /** Returns the function that unsubscribes. */
  readonly subscribe = this.publisher.subscribe;
  private readonly storage = new StorageWatcher(
    this.dependencies,
    () => this.running?.id,
    () => this.publish(),
  );
  private running: { id: string; run: number; isStopped: boolean; isSuperseded: boolean; isLost: boolean } | undefined;
  /** The last run of this kernel that was marked as sampled. */
  private markedRun: number | undefined;
  private isPlanning = false;
  private isDraining = false;
  private ending: Promise<void> | undefined;

  constructor(
    host: ServiceHost,
    private readonly options: RunnerOptions = {},
  ) {
    this.choices = new Map(options.choices);
    this.manager = createCluster({ ...host, files: this.storage.watch(host.files) }, options.cluster);
    this.kernels = new KernelSupervisor(host, this.manager, {
      stopTimeoutMs: options.stopTimeoutMs,
      capsOutputs: !options.onOutput,
      program: options.program,
      show: (run, output) => this.show(run, output),
      noteBackgroundWork: (isActive) => {
        this.hasBackgroundWork = isActive;
        this.publish();
      },
      clear: (run) => {
        if (this.states.clearOutputs(run) !== undefined) this.publisher.publishSoon();
      },
      notePythonLost: (cause) => this.pythonLost(cause),
      notePythonStarting: (isStarting) => {
        this.isStartingPython = isStarting;
        this.publish();
      },
      onStartFailure: (error) => this.failedToStart(error),
      onLost: (cause) => this.kernelLost(cause),
    });
    this.outliner = new Outliner(this.kernels, this.dependencies, () => this.publish(), options.startsAfter);
    this.dial = new DialController(options.sample ?? { fraction: 1 }, {
      files: host.files,
      tables: () => this.manager.services.storage.tables(),
      choices: this.choices,
      readForDial: async (cells) => (await this.kernels.kernel()).readForDial(cells),
    });
    this.manager.services.storage.subscribe((event) => this.storage.noteTableUse(event));
    this.outlineInBackground();
  }

  /** Whether any cell is running or queued. */
  get busy(): boolean {
    return this.running !== undefined || this.queue.first !== undefined;
  }

  stateOf(id: string): CellState {
    return this.states.get(id);
  }

  /** Gives the runner the notebook's cells, after every edit. It runs nothing. */
  setCells(cells: readonly Cell[]): void {
    this.cells = cells.filter(isRunnable);
    const removed = this.dependencies.setCells(this.cells);
    for (const id of removed) {
      this.states.remove(id);
      this.choices.delete(id);
    }
    this.queue.remove(removed);
    if (this.running && removed.includes(this.running.id)) void this.interrupt();
    if (removed.length > 0) this.kernels.current?.forget(removed, 'deleted');
    this.publish();
    this.outlineInBackground();
  }

  /** Whether a cell above this one has an edit that the kernel has yet to look at, which may make this one stale. */
  isBelowUnreadEdit(id: string): boolean {
    const above = this.dependencies.above(id);
    return this.dependencies.cellsWithoutOutline.some((cell) => above.includes(cell));
  }

  /** The cells that are not stale, and that use nothing which a stopped cell left unfinished. */
  cellsAsFromTheTop(): ReadonlySet<string> {
    const stopped = this.cells.map(({ id }) => id).filter((id) => this.states.wasStopped(id));
    return this.dependencies.currentCellsWithout(new Set(stopped));
  }

  /** Runs cells from the top, after the cells that they need and that are stale or have not run. */
  run(...ids: string[]): Promise<void> {
    return this.enqueue(({ id }) => ids.includes(id), { only: ids.length === 1 ? ids[0] : undefined });
  }

  runAll(options: RunOptions = {}): Promise<void> {
    return this.enqueue(() => true, options);
  }

  runStale(options: RunOptions = {}): Promise<void> {
    return this.enqueue(({ id }) => this.stateOf(id).stale, { ...options, isForStale: true });
  }

  /** Asks about the value behind an output. No cell becomes busy. If the value is gone, it throws `OutputGoneError`. */
  readonly ask = async <Q extends Question>(
    { handle = '' }: Askable,
    question: Q,
    request: RequestOf<Q>,
    signal?: AbortSignal,
  ): Promise<AnswerTo<Q>> => {
    signal?.throwIfAborted();
    const run = newRunOutsideCells();
    const cancel = (): void => void this.manager.cancel(run).catch(() => {});
    signal?.addEventListener('abort', cancel);
    const reply = await this.kernels.current?.answer({ handle, question, request, run });
    signal?.removeEventListener('abort', cancel);
    signal?.throwIfAborted();
    return checkedAnswer(question, reply);
  };

  /** Passes the editor's request to Python, and gives undefined while a Python cell runs. The caller must validate the reply. */
  async assist(request: unknown): Promise<unknown> {
    return this.kernels.current?.assist(request);
  }

  choiceOf(id: string, key: string): ControlValue | undefined {
    return this.choices.get(id)?.get(key);
  }

  /** Sets a control, and reruns its cell and those dependents that have run. A run with the older value is cancelled. */
  choose(id: string, key: string, value: ControlValue): Promise<void> {
    if (this.ending || this.stateOf(id).run === undefined) return Promise.resolve();
    this.choices.set(id, new Map(this.choices.get(id)).set(key, value));
    this.dependencies.noteOutdated(id);
    const dependents = this.dependencies.dependentsOf(id).filter((other) => this.stateOf(other).run !== undefined);
    const { running } = this;
    const affected = [id, ...dependents];
    for (const other of affected) this.order.queuedByControl.add(other);
    if (running && !running.isSuperseded && affected.includes(running.id)) {
      running.isSuperseded = true;
      this.kernels.cancel(running.run);
    }
    // A dependent that waits already keeps its place, so that Run all keeps its order.
    const { waiting } = this.queue;
    return this.work(this.queue.addFirst([id, ...dependents.filter((other) => !waiting.has(other))]));
  }

  /** Stops whatever runs, and makes every cell stale: nothing computed on one sample may be used on another. */
  turnDial(position: DialPosition): void {
    const isChanged = this.dial.turnTo(position);
    // A timer, a promise or `globalThis` may hold sampled values too. So the kernel is restarted, except during an
    // export, whose state it holds.
    if (isChanged && this.markedRun !== undefined && !this.isPlanning) void this.restart();
    else if (isChanged && this.busy) void this.stop();
    this.discard(isChanged ? this.cells : []);
  }

  /** Takes a step of an export to Spark, after which the kernel stores nothing. The caller must validate the reply. */
  async plan(request: PlanningRequest): Promise<unknown> {
    this.isPlanning = true;
    return (await this.kernels.kernel()).plan(request);
  }

  /** Ends the running cell and every job, and empties the queue. Variables are kept unless the kernel is stuck. */
  stop(): Promise<void> {
    this.queue.clear();
    this.publish();
    return this.interrupt();
  }

  /** Replaces the kernel: all variables and temporary views are gone. */
  async restart(): Promise<void> {
    this.queue.clear();
    if (this.running) this.running.isStopped = true;
    this.kernels.restart();
    this.dismissMessage();
    await this.kernels.kernel().catch(() => {});
  }

  /** Resolves when no job is running, such as one whose `await` was forgotten, and its outcome has been shown. */
  async settle(): Promise<void> {
    let awaited: unknown;
    while (awaited !== this.storage.writes) {
      await (awaited = this.storage.writes);
      await this.kernels.current?.settle();
    }
  }

  /** Resolves when every thread is gone. */
  shutDown(outcome: 'succeeded' | 'failed' = 'succeeded'): Promise<void> {
    this.queue.clear();
    if (this.running) this.running.isStopped = true;
    this.publish();
    return (this.ending ??= Promise.all([this.kernels.shutDown(), this.manager.shutDown(outcome)]).then(() => {}));
  }

  /** Marks the cells that read this file as stale, after it was added, replaced or removed. */
  fileChanged(name: string): void {
    this.storage.noteFileChange(name);
  }

  /** The same for a collection that something other than a cell has written. */
  collectionChanged(name: string): void {
    this.dependencies.noteStoredChange(resources.collection(name));
    this.publish();
  }

  dismissMessage(): void {
    this.message = undefined;
    this.publish();
  }

  private discard(cells: readonly Cell[]): void {
    for (const { id } of cells) this.dependencies.noteDiscarded(id);
    this.kernels.current?.forget(
      cells.map(({ id }) => id),
      'invalid',
    );
    this.publish();
  }

  /** Gives the kernel, once it and the dial have read the notebook as it stands. */
  private async prepare(): Promise<KernelLink> {
    if (await this.dial.resolve(this.cells)) this.discard(this.cells.filter(({ id }) => this.states.isFromSample(id)));
    return this.outliner.outline();
  }

  private interrupt(): Promise<void> {
    if (this.running) this.running.isStopped = true;
    return this.kernels.stop();
  }

  private enqueue(isWanted: (cell: Cell) => boolean, options: BatchOptions): Promise<void> {
    if (this.ending) return Promise.resolve();
    const ids = this.cells.filter(isWanted).map(({ id }) => id);
    return this.work(this.queue.add(ids, options));
  }

  private work(ended: Promise<void>): Promise<void> {
    this.publish();
    if (!this.isDraining) void this.drain();
    return ended;
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    this.dial.invalidate();
    while (this.queue.first) {
      const kernel = await this.prepare().catch(toErrorData);
      const cell = this.cells.find(({ id }) => id === this.queue.first);
      if (!cell) continue;
      if ('message' in kernel) this.failToStart(cell, { kind: 'error', error: kernel });
      else if (kernel !== this.kernels.current || !this.dial.isResolved) continue;
      else if (this.outliner.awaitsPython(cell)) {
        await this.publisher.nextChange();
        continue;
      } else if (this.order.isReady(cell, this.cells)) await this.execute(cell, kernel);
      this.publish();
    }
    this.order.queuedByControl.clear();
    this.isDraining = false;
  }

  private failToStart(cell: Cell, output: Output): void {
    const run = this.states.begin(cell.id);
    this.show(run, output);
    this.states.end(run, 'failed');
    this.queue.clear();
  }

  private async execute(cell: Cell, kernel: KernelLink): Promise<void> {
    const { id } = cell;
    const isFromTheTop = this.order.isFromTheTop(cell);
    const finish = this.queue.take();
    const run = this.states.begin(id, { keepsOutputs: this.order.queuedByControl.delete(id) });
    this.sources.add(cell, run);
    const running = (this.running = { id, run, isStopped: false, isSuperseded: false, isLost: false });
    const record = this.dependencies.startRun(cell, run);
    const above = this.dependencies.above(id);
    this.publish();
    const result = await kernel.run({
      cell,
      run,
      above: above.map((other) => other.id),
      definedBelow: this.dependencies.writtenBelow(id),
      isFromTheTop,
      seedSalt: fingerprint([cell.source, above.filter((other) => sameContent(other, cell)).length]),
      choices: this.choices.get(id),
      dial: this.dial.settingFor(this.cells),
    });
    const status: RunResult['status'] = result?.status ?? (running.isStopped ? 'stopped' : 'failed');
    if (result) record(result, this.stateOf(id).run === run && !running.isLost);
    if (result) this.dial.learn(cell, result.dial, { isComplete: status === 'done' });
    if (result?.dial.redraw) return this.redraw(result.dial.redraw.reason, finish);
    const isSuperseded = running.isSuperseded && !running.isStopped;
    this.states.end(run, status, { isSuperseded });
    this.running = undefined;
    finish(status === 'done' || isSuperseded);
    this.publish();
  }

  /** Ends the running cell and repeats its request in a new kernel, which holds no value of the sample given up. */
  private redraw(reason: string, finish: (succeeded: boolean) => void): void {
    const { id, run, isStopped } = this.running!;
    this.states.end(run, 'stopped');
    this.running = undefined;
    const order = this.cells.map((cell) => cell.id);
    if (isStopped) finish(false);
    else {
      // A cell that the new pass does not reach must not keep its results from the old one.
      for (const repeated of this.queue.repeatActive(id, order)) this.states.remove(repeated);
      this.options.onRedraw?.(reason);
    }
    this.kernels.restart();
    this.message = reason;
  }

  private outlineInBackground(): void {
    this.outliner.outline().catch((error: unknown) => this.failedToStart(error));
  }

  /** Said at once, although the next run tries again. */
  private failedToStart(error: unknown): void {
    this.message = toErrorData(error).message;
    this.publish();
  }

  private kernelLost(cause: string): void {
    this.markedRun = undefined;
    this.hasBackgroundWork = this.isStartingPython = false;
    this.message = describeLoss(cause, this.dependencies.writtenBy(this.cells));
    if (this.running && !this.running.isStopped) {
      this.show(this.running.run, { kind: 'error', error: { name: 'Error', message: this.message, details: {} } });
    }
    for (const { id } of this.cells) this.dependencies.forgetRun(id);
    this.queue.forgetSuccesses();
    this.publish();
    this.outlineInBackground();
  }

  private pythonLost(cause: string): void {
    const cells = this.cells.filter(isPython);
    this.message = describeLoss(cause, this.dependencies.writtenBy(cells), 'Python');
    for (const { id } of cells) this.dependencies.forgetRun(id);
    if (this.running) this.running.isLost = cells.some(({ id }) => id === this.running!.id);
    this.queue.forgetSuccesses();
    this.publish();
  }

  private show(run: number, output: Output): void {
    if (output.kind === 'sample' && this.markedRun === run) return;
    if (output.kind === 'sample') this.markedRun = run;
    const id = this.states.addOutput(run, output);
    if (id === undefined) return;
    this.states.refresh(id);
    this.options.onOutput?.(id, output);
    this.publisher.publishSoon();
  }

  private publish(): void {
    this.publisher.publish();
  }

  private refreshStates(): void {
    const current = this.dependencies.currentCells();
    const { waiting } = this.queue;
    for (const { id } of this.cells) this.states.refresh(id, { isQueued: waiting.has(id), isCurrent: current.has(id) });
  }
}
