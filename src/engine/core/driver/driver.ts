import { KindlingError, toErrorData, type ErrorData } from '../common/errors.ts';
import { statusOfError, type Emit, type EventBody, type JobOrigin } from '../events/events.ts';
import type { Printed } from '../executor/printout.ts';
import type { ExecutorLink, MemoryProvider } from '../executor/protocol.ts';
import type { AccumulatorUpdate } from '../executor/task.ts';
import type { Clock } from '../host/clock.ts';
import type { FileRef } from '../host/host.ts';
import type { Heap } from '../memory/heap.ts';
import type { MemoryUse } from '../memory/memory-manager.ts';
import type { Plan } from '../plan/plan.ts';
import type { FlatPlan } from '../plan/traversal.ts';
import { TaskScheduler, type ExecutorLoss } from '../scheduler/task-scheduler.ts';
import type { SchedulerName } from '../scheduler/task-set.ts';
import { BlockStore, type KeptDataset } from './block-store.ts';
import { blocksIn } from './dataset.ts';
import { JobState, type DriverState } from './job-state.ts';
import { JobTurns } from './job-turns.ts';
import { lowerOnce } from './lowering.ts';
import type { ReadLocks } from './read-locks.ts';
import { RecentPlans } from './recent-plans.ts';
import { isOutOfMemory, withAdvice } from './refusal.ts';
import { Scope } from './scope.ts';
import { MAX_ATTEMPTS } from './stage.ts';

export interface DriverSettings {
  scheduler: SchedulerName;
  /** The budget for shared memory, in bytes. */
  memory: number;
}

export interface DriverEnvironment {
  heap: Heap;
  clock: Clock;
  random: () => number;
  emit: Emit;
  firstJobId: number;
  openFile(name: string): Promise<FileRef>;
  callService(name: string, request: unknown): Promise<unknown>;
  /** Terminates an executor that ignores a cancellation. */
  terminateExecutor(id: number, cause: string): void;
}

export interface JobRequest {
  plan: FlatPlan;
  origin: JobOrigin;
  /** A job that the page started. It leaves pending accumulator updates alone, since only a kernel can count them. */
  isForPage?: boolean;
}

type JobEnding = { value: unknown; holdsMemory: boolean } | { error: ErrorData };

export type JobOutcome = JobEnding & {
  job: number;
  notices: string[];
  /** Notices for the first cell that runs a node, with the node's id. */
  firstNotices: JobState['firstNotices'];
  stages: number;
  /** The memory in use when the job began, and the peak since the driver was last idle. */
  memory: { before: MemoryUse; peak: MemoryUse };
  printed: Printed;
  accumulatorUpdates: AccumulatorUpdate[];
};

export interface MemoryReport {
  budget: number;
  usedBytes: number;
  datasets: KeptDataset[];
}

/** Turns plans into stages and runs them. It knows addresses and sizes, and touches no bulk data. */
export class Driver {
  readonly scheduler: TaskScheduler;
  private readonly state: DriverState;
  private readonly running = new Map<JobState, JobOrigin>();
  private readonly results = new Map<number, ReadLocks>();
  private readonly recentPlans = new RecentPlans();
  private readonly turns = new JobTurns();
  private nextJobId: number;
  private readonly lastMetrics = new Map<string, string>();

  constructor(settings: DriverSettings, environment: DriverEnvironment) {
    const { heap, emit, firstJobId } = environment;
    const store = new BlockStore(heap, settings.memory);
    this.scheduler = new TaskScheduler(store.memory, settings.scheduler, environment);
    this.nextJobId = firstJobId;
    this.state = {
      store,
      emit,
      scheduler: this.scheduler,
      inProgress: new Map(),
      accumulatorUpdates: [],
      openFile: (name) => environment.openFile(name),
      callService: (name, request) => environment.callService(name, request),
    };
  }

  /** Runs an action. If the outcome `holdsMemory`, its slices stay readable until `releaseResult`. */
  run(request: JobRequest): Promise<JobOutcome> {
    return this.runPlan(this.recentPlans.unflatten(request.plan)!, request);
  }

  /** As `run`, for a plan with abridged nodes. Runs nothing if one of them is not known here. */
  async runAbridged(request: JobRequest): Promise<JobOutcome | 'unknown'> {
    const plan = this.recentPlans.unflatten(request.plan);
    return plan ? this.runPlan(plan, request) : 'unknown';
  }

  private async runPlan(plan: Plan, request: JobRequest): Promise<JobOutcome> {
    const { emit, accumulatorUpdates } = this.state;
    let job = new JobState(this.nextJobId++, this.state, request.origin.isQuestion);
    const { memory } = this.state.store;
    const before = memory.use;
    if (this.running.size === 0) memory.peak = memory.use;
    emit({ type: 'job-started', job: job.id, name: plan.operator, site: plan.site, origin: request.origin });
    this.turns.enter(job.id);
    let ending: JobEnding | 'plan again';
    while ((ending = await this.attempt(job, plan, request.origin)) === 'plan again') job = job.nextAttempt();
    if ('error' in ending)
      emit({ type: 'job-ended', job: job.id, status: statusOfError(ending.error), error: ending.error.message });
    else emit({ type: 'job-ended', job: job.id, status: 'succeeded' });
    return {
      ...ending,
      job: job.id,
      notices: [...job.notices],
      firstNotices: job.firstNotices,
      stages: job.stageCount,
      memory: { before, peak: { ...memory.peak } },
      printed: job.printout.printed,
      accumulatorUpdates: request.isForPage || request.origin.isQuestion ? [] : accumulatorUpdates.splice(0),
    };
  }

  /** Says whether the result was still held. */
  releaseResult(job: number): boolean {
    this.results.get(job)?.release();
    return this.results.delete(job);
  }

  /** Stops the jobs of one run of a cell, or all of them. */
  cancel(run?: number): void {
    for (const [job, origin] of this.running) if (run === undefined || origin.run === run) job.stop();
  }

  failJobs(message: string): void {
    for (const job of this.running.keys()) job.stop(new KindlingError(message, { isRetryable: true }));
  }

  /** Releases the results and pins of a kernel that has ended. Its blocks stay until they are evicted. */
  forgetKernel(): void {
    this.cancel();
    for (const job of this.results.keys()) this.releaseResult(job);
    this.unpinAll();
    this.state.accumulatorUpdates.length = 0;
  }

  /** With `names`, drops only the plan's datasets of those names. */
  unpersist(planId: number, names?: readonly string[]): void {
    if (names) return this.state.store.dropNamed(planId, names);
    this.state.store.unpersist(planId);
    this.recentPlans.unpersist(planId);
  }

  dropDataset(key: string): void {
    this.state.store.dropDataset(key);
  }

  /** Drops every block that is not pinned by `cache()`, and with `cached` the pinned ones too. */
  dropKeptResults({ cached }: { cached: boolean }): void {
    if (cached) this.unpinAll();
    this.state.store.dropUnpinned();
  }

  memoryReport(): MemoryReport {
    const { store } = this.state;
    return { budget: store.memory.budget, usedBytes: store.memory.usedBytes, datasets: store.keptDatasets() };
  }

  /** Tells the log of the memory, the blocks and the executors' speeds, where they have changed since the last call. */
  emitMetrics(): void {
    const { store, emit } = this.state;
    const changes = store.status.takeChanges();
    if (changes) emit({ type: 'blocks-changed', ...changes });
    this.emitIfChanged({ type: 'memory-changed', budget: store.memory.budget, usedBytes: store.memory.usedBytes });
    const speeds = [...this.scheduler.speeds.relativeSpeeds()].map(([executor, speed]) => ({ executor, speed }));
    this.emitIfChanged({ type: 'speeds-measured', speeds });
  }

  configure({ scheduler, memory }: DriverSettings): void {
    this.scheduler.usePolicy(scheduler);
    this.state.store.setBudget(memory);
  }

  /** Gives the object that answers the executor's requests for memory. */
  addExecutor(id: number, link: ExecutorLink, speed: number): MemoryProvider {
    this.state.emit({ type: 'executor-added', executor: id });
    return this.scheduler.addExecutor(id, link, speed);
  }

  /** The executor's blocks are lost now. Its memory is freed, and its tasks retried, at `executorGone`. */
  executorLost(id: number, loss: ExecutorLoss): void {
    const blocksLost = this.state.store.dropOwnedBy(id);
    this.state.emit({ type: 'executor-lost', executor: id, cause: loss.cause, blocksLost });
    this.scheduler.executorLost(id, loss);
  }

  executorGone(id: number): void {
    this.scheduler.executorGone(id);
  }

  private unpinAll(): void {
    this.state.store.unpinAll();
    this.recentPlans.clear();
  }

  private async attempt(job: JobState, plan: Plan, origin: JobOrigin): Promise<JobEnding | 'plan again'> {
    const { store } = this.state;
    if (job.needsEmptyHeap) store.evictAll();
    const { gapRefusals } = store.memory;
    const scope = new Scope(job);
    this.running.set(job, origin);
    const execute = (): Promise<JobEnding | 'plan again' | 'run alone'> =>
      this.execute(scope, plan).catch(async (thrown: unknown) => {
        job.throwIfStopped();
        if (await job.shouldPlanAgain(toErrorData(thrown))) return 'plan again' as const;
        if (!isOutOfMemory(thrown)) throw thrown;
        if (this.turns.hadCompany(job.id) && ++job.timesCrowdedOut < MAX_ATTEMPTS) return 'run alone' as const;
        if (job.needsEmptyHeap || store.memory.gapRefusals === gapRefusals)
          throw withAdvice(thrown, job.adviceOnRefusal);
        job.needsEmptyHeap = true;
        return 'plan again' as const;
      });
    // A stopped job answers at once, while its tasks wind down behind it.
    const ending = await Promise.race([job.whenStopped(), scope.track(execute)]).catch((thrown: unknown) => ({
      error: toErrorData(thrown),
    }));
    this.running.delete(job);
    if (typeof ending === 'string') return this.windDown(scope, origin, ending === 'run alone');
    if ('error' in ending) job.abandon();
    else job.succeed();
    void this.cleanUp(scope, 'error' in ending).then(() => this.turns.leave(job.id));
    return ending;
  }

  /** Waits until nothing of an attempt is running, and perhaps no other job. The job can be stopped meanwhile. */
  private async windDown(scope: Scope, origin: JobOrigin, waitsForOthers: boolean): Promise<JobEnding | 'plan again'> {
    const waiting = scope.job.nextAttempt();
    const stopped = waiting.whenStopped();
    const cleanedUp = this.cleanUp(scope, true);
    this.running.set(waiting, origin);
    try {
      await Promise.race([stopped, cleanedUp]);
      if (waitsForOthers) await Promise.race([stopped, this.turns.waitUntilAlone(waiting.id)]);
      return 'plan again';
    } catch (thrown) {
      void cleanedUp.then(() => this.turns.leave(waiting.id));
      return { error: toErrorData(thrown) };
    } finally {
      this.running.delete(waiting);
    }
  }

  private async execute(scope: Scope, plan: Plan): Promise<JobEnding> {
    const lowered = await lowerOnce(scope, plan);
    const blocks = blocksIn(lowered);
    const locks = await scope.lockForReading(blocks);
    const value = locks.resolve(lowered);
    const holdsMemory = blocks.some((block) => locks.get(block).allocations.length > 0);
    if (holdsMemory) this.results.set(scope.job.id, locks);
    else locks.release();
    return { value, holdsMemory };
  }

  private async cleanUp(scope: Scope, failed: boolean): Promise<void> {
    // Other branches of a failed job may still be running, and nothing needs their results.
    scope.job.stop();
    await scope.close();
    // A reused lowering's recipes may still refer to this job.
    scope.job.lowered.clear();
    scope.job.sources.clear();
    scope.job.reusedInputs.clear();
    if (failed) {
      scope.job.abandon();
      this.releaseResult(scope.job.id);
    }
    this.emitMetrics();
  }

  private emitIfChanged(metric: EventBody): void {
    const text = JSON.stringify(metric);
    if (this.lastMetrics.get(metric.type) !== text) this.state.emit(metric);
    this.lastMetrics.set(metric.type, text);
  }
}
