import type { ExecutorLink, MemoryProvider } from '../executor/protocol.ts';
import type { MemoryManager } from '../memory/memory-manager.ts';
import { BatchDispatcher } from './batch-dispatcher.ts';
import { ExecutorHandle, type ExecutorLoss } from './executor-handle.ts';
import { LoopManager, type LoopLosses, type OpenLoop, type RunningShift } from './loop-manager.ts';
import { Roster, type SchedulerEnvironment } from './roster.ts';
import { ShiftDispatcher } from './shift-dispatcher.ts';
import type { SpeedTracker } from './speed-tracker.ts';
import { TaskSetManager, type RunningBatch } from './task-set-manager.ts';
import type { SchedulerName, TaskSet, TaskSetOutcome } from './task-set.ts';

/** How long a cancelled task may take to notice, before its executor is terminated. */
const CANCEL_GRACE_MS = 500;

/** When to offer again the tasks that were held back for an executor that may be overdue. */
const REOFFER_MS = 20;

/** How often a running loop's journal is read into the log. */
const CATCH_UP_MS = 16;

type Work = TaskSetManager | LoopManager;

/** Gives executors the stages and loops that are ready, oldest job first. */
export class TaskScheduler {
  readonly speeds: SpeedTracker;
  private readonly roster: Roster;
  private readonly batches: BatchDispatcher;
  private readonly shifts: ShiftDispatcher;
  private readonly queue: Work[] = [];
  /** By executor, for those whose work was stopped and has not yet ended. */
  private readonly cancelTermination = new Map<number, () => void>();
  private cancelReoffer: (() => void) | undefined;

  constructor(
    private readonly memory: MemoryManager,
    policy: SchedulerName,
    private readonly environment: SchedulerEnvironment,
  ) {
    this.roster = new Roster(policy, environment.maxInterpreters);
    this.speeds = this.roster.speeds;
    this.batches = new BatchDispatcher(this.roster, environment, (batch) => this.endRun(batch));
    this.shifts = new ShiftDispatcher(this.roster, environment, (shift) => this.endRun(shift));
  }

  usePolicy(policy: SchedulerName): void {
    this.roster.policy = policy;
  }

  aliveExecutors(): number[] {
    return this.roster.alive().map(({ id }) => id);
  }

  isWorking(id: number): boolean {
    return this.roster.executors.get(id)?.working ?? false;
  }

  /** Resolves when none of the set's tasks is running, which may be before all have run. */
  run(taskSet: TaskSet): Promise<TaskSetOutcome> {
    return new Promise((resolve) => {
      const set: TaskSetManager = new TaskSetManager(taskSet, this.environment.emit, (outcome) => {
        dequeue();
        this.speeds.noteStage(set.workByExecutor);
        resolve(outcome);
      });
      const dequeue = this.enqueue(set);
      this.launch();
    });
  }

  /**
   * Sends executors to a loop's open board. Resolves when the board is halted and all have left it. Tiny stages can end
   * faster than the main thread logs them, so a loop is also halted, and held here, until that has caught up.
   */
  async runLoop(spec: OpenLoop): Promise<LoopLosses> {
    const { environment } = this;
    const outcome = await new Promise<LoopLosses>((resolve) => {
      const loop = new LoopManager(spec, (losses) => {
        dequeue();
        stopWatching();
        this.shifts.catchUp(loop);
        resolve(losses);
      });
      const watch = (): void => {
        this.shifts.catchUp(loop);
        this.steerShifts();
        stopWatching = environment.clock.after(CATCH_UP_MS, watch);
        if (environment.logBacklog()) loop.dropWaiting();
      };
      let stopWatching = environment.clock.after(CATCH_UP_MS, watch);
      const dequeue = this.enqueue(loop);
      this.launch();
    });
    await environment.logBacklog();
    return outcome;
  }

  addExecutor(id: number, link: ExecutorLink, speed: number): MemoryProvider {
    const executor = new ExecutorHandle(id, link, this.memory);
    this.roster.executors.set(id, executor);
    this.speeds.noteProbe(id, speed);
    // The caller must get the provider before a task can ask it for memory.
    queueMicrotask(() => this.launch());
    return executor;
  }

  noteHeartbeat(id: number, speed: number): void {
    if (this.roster.executors.get(id)?.alive) this.speeds.noteProbe(id, speed);
  }

  executorLost(id: number, loss: ExecutorLoss): void {
    this.roster.executors.get(id)?.markLost();
    this.speeds.forget(id);
    for (const work of this.queue) work.noteLost(id, loss, this.environment.clock.now());
    // Waiting tasks may refer to blocks that are lost now, so every stage gets to look at its inputs again.
    for (const work of this.queue.slice()) work.dropWaiting();
  }

  executorGone(id: number): void {
    const run = this.roster.running.get(id);
    this.roster.executors.delete(id);
    this.roster.interpreters.ids.delete(id);
    this.memory.releaseReservation(id);
    if (run) this.endRun(run);
  }

  /** Gives the function that takes it out again. */
  private enqueue(work: Work): () => void {
    const { job } = work.spec;
    const stopListening = job.onStop(() => this.cancel(work));
    const later = this.queue.findIndex(({ spec }) => spec.job.id > job.id);
    this.queue.splice(later < 0 ? this.queue.length : later, 0, work);
    return () => {
      stopListening();
      this.queue.splice(this.queue.indexOf(work), 1);
    };
  }

  private launch(order: readonly Work[] = this.queue): void {
    const hasFreeExecutor = (): boolean => this.roster.free().length > 0;
    this.cancelReoffer?.();
    this.cancelReoffer = undefined;
    for (const work of order) {
      if (!hasFreeExecutor()) break;
      if (!work.wantsExecutors) continue;
      if (work instanceof LoopManager) this.shifts.launch(work);
      else this.batches.launch(work);
    }
    const oldest = this.queue.find(({ wantsExecutors }) => wantsExecutors);
    if (oldest instanceof TaskSetManager) this.batches.sendAhead(oldest);
    this.steerShifts();
    if (oldest && hasFreeExecutor()) this.cancelReoffer = this.environment.clock.after(REOFFER_MS, () => this.launch());
  }

  /** Executors are recalled from loops for a stage with waiting tasks, and for a loop that has none. */
  private steerShifts(): void {
    const isStarved = (work: Work): boolean =>
      work.wantsExecutors && (work instanceof TaskSetManager || work.running.size === 0);
    const loops = this.queue.filter((work) => work instanceof LoopManager);
    for (const loop of loops) this.shifts.steer(loop, this.queue.some(isStarved));
  }

  private endRun(run: RunningBatch | RunningShift): void {
    const { id } = run.executor;
    // It may have gone straight on to a batch that was sent ahead.
    if (this.roster.running.get(id) === run) {
      this.roster.running.delete(id);
      this.cancelTermination.get(id)?.();
      this.cancelTermination.delete(id);
    }
    if ('tasks' in run) {
      run.work.noteEnded(run);
      return this.launch();
    }
    run.work.noteEnded(run);
    // A loop always has more to do, so younger jobs would never get a turn if it came first again.
    const turn = (work: Work): number => (work === run.work ? 2 : work instanceof LoopManager ? 1 : 0);
    this.launch(this.queue.toSorted((a, b) => turn(a) - turn(b)));
  }

  private cancel(work: Work): void {
    const { environment } = this;
    for (const { executor } of work.running) {
      if (!executor.alive) continue;
      executor.cancelBatch();
      const terminate = (): void => environment.terminateExecutor(executor.id, 'a stopped task did not end');
      this.cancelTermination.set(executor.id, environment.clock.after(CANCEL_GRACE_MS, terminate));
    }
    work.dropWaiting();
  }
}
