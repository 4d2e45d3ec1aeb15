import type { StoreRequest } from '../../../io/tables/service.ts';
import { KindlingError, toErrorData, type ErrorData } from '../common/errors.ts';
import { statusOfError, type Emit, type EventBody, type JobOrigin } from '../events/events.ts';
import type { Printed } from '../executor/printout.ts';
import type { ExecutorLink, MemoryLender } from '../executor/protocol.ts';
import type { AccumulatorUpdate } from '../executor/task.ts';
import type { Clock } from '../host/clock.ts';
import type { FileRef } from '../host/host.ts';
import type { Heap } from '../memory/heap.ts';
import type { MemoryUse } from '../memory/memory-manager.ts';
import type { Plan } from '../plan/plan.ts';
import { unflattenPlan, type FlatPlan } from '../plan/traversal.ts';
import type { SchedulerName } from '../scheduler/policy.ts';
import { TaskScheduler, type ExecutorLoss } from '../scheduler/task-scheduler.ts';
import { BlockStore, type KeptDataset } from './block-store.ts';
import { blocksIn } from './dataset.ts';
import { JobState, type DriverState } from './job-state.ts';
import { lowerOnce } from './lowering.ts';
import type { Reading } from './reading.ts';
import { Scope } from './scope.ts';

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
  askStore(request: StoreRequest): Promise<unknown>;
  /** Asks for the end of an executor that does not heed a cancellation. */
  terminateExecutor(id: number, cause: string): void;
}

export interface JobRequest {
  plan: FlatPlan;
  origin: JobOrigin;
  /** The page's own jobs must not carry off accumulator updates, which only a kernel can count. */
  isForPage?: boolean;
}

type JobEnding = { value: unknown; holdsMemory: boolean } | { error: ErrorData };

export type JobOutcome = JobEnding & {
  job: number;
  notices: string[];
  stages: number;
  /** The memory in use when it began, and the most since it, or the jobs that it overlaps, began. */
  memory: { before: MemoryUse; peak: MemoryUse };
  printed: Printed;
  accumulatorUpdates: AccumulatorUpdate[];
};

export interface MemoryReport {
  budget: number;
  usedBytes: number;
  datasets: KeptDataset[];
}

/** Turns plans into stages and sees them through. It knows addresses and sizes, and touches no bulk data. */
export class Driver {
  readonly scheduler: TaskScheduler;
  private readonly state: DriverState;
  private readonly running = new Map<JobState, JobOrigin>();
  private readonly results = new Map<number, Reading>();
  private nextJobId: number;
  private readonly lastReadings = new Map<string, string>();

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
      askStore: (request) => environment.askStore(request),
    };
  }

  /** Runs an action. If the outcome `holdsMemory`, its slices stay readable until `releaseResult`. */
  async run(request: JobRequest): Promise<JobOutcome> {
    const { emit, accumulatorUpdates } = this.state;
    const plan = unflattenPlan(request.plan);
    const job = new JobState(this.nextJobId++, this.state, request.origin.isQuestion);
    const scope = new Scope(job);
    const { memory } = this.state.store;
    const before = memory.use;
    if (this.running.size === 0) memory.peak = memory.use;
    this.running.set(job, request.origin);
    emit({ type: 'job-started', job: job.id, name: plan.operator, site: plan.site, origin: request.origin });
    let ending: JobEnding;
    try {
      // A stopped job answers at once, while its tasks wind down behind it.
      ending = await Promise.race([job.whenStopped(), scope.track(() => this.execute(scope, plan))]);
      emit({ type: 'job-ended', job: job.id, status: 'succeeded' });
    } catch (thrown) {
      ending = { error: toErrorData(thrown) };
      emit({ type: 'job-ended', job: job.id, status: statusOfError(thrown), error: ending.error.message });
    }
    this.running.delete(job);
    void this.cleanUp(scope, 'error' in ending);
    return {
      ...ending,
      job: job.id,
      notices: [...job.notices],
      stages: job.stageCount,
      memory: { before, peak: { ...memory.peak } },
      printed: job.printout.printed,
      accumulatorUpdates: request.isForPage || request.origin.isQuestion ? [] : accumulatorUpdates.splice(0),
    };
  }

  /** Says whether the result was still held. */
  releaseResult(job: number): boolean {
    this.results.get(job)?.end();
    return this.results.delete(job);
  }

  /** Stops the jobs of one run of a cell, or all of them. */
  cancel(run?: number): void {
    for (const [job, origin] of this.running) if (run === undefined || origin.run === run) job.stop();
  }

  failJobs(message: string): void {
    for (const job of this.running.keys()) job.stop(new KindlingError(message, { isTransient: true }));
  }

  /** Lets go of all that a kernel held, when that kernel is gone. What was computed stays, as kept results. */
  forgetKernel(): void {
    this.cancel();
    for (const job of this.results.keys()) this.releaseResult(job);
    this.state.store.unpinAll();
    this.state.accumulatorUpdates.length = 0;
  }

  /** With `names`, drops only the plan's datasets of those names. */
  unpersist(planId: number, names?: readonly string[]): void {
    if (names) this.state.store.dropNamed(planId, names);
    else this.state.store.unpersist(planId);
  }

  dropDataset(key: string): void {
    this.state.store.dropDataset(key);
  }

  /** Drops every result that is kept unasked, and with `cached` also those pinned by `cache()`. */
  dropKeptResults({ cached }: { cached: boolean }): void {
    if (cached) this.state.store.unpinAll();
    this.state.store.dropUnpinned();
  }

  memoryReport(): MemoryReport {
    const { store } = this.state;
    return { budget: store.memory.budget, usedBytes: store.memory.usedBytes, datasets: store.keptDatasets() };
  }

  /** Tells the log of the memory, the blocks and the executors' speeds, where they have changed since the last call. */
  emitReadings(): void {
    const { store, emit } = this.state;
    const changes = store.ledger.takeChanges();
    if (changes) emit({ type: 'blocks-changed', ...changes });
    this.emitIfChanged({ type: 'memory-changed', budget: store.memory.budget, usedBytes: store.memory.usedBytes });
    const speeds = [...this.scheduler.speeds.relativeSpeeds()].map(([executor, speed]) => ({ executor, speed }));
    this.emitIfChanged({ type: 'speeds-measured', speeds });
  }

  configure({ scheduler, memory }: DriverSettings): void {
    this.scheduler.usePolicy(scheduler);
    this.state.store.setBudget(memory);
  }

  /** Gives the executor's way of asking for memory. */
  addExecutor(id: number, link: ExecutorLink, speed: number): MemoryLender {
    this.state.emit({ type: 'executor-added', executor: id });
    return this.scheduler.addExecutor(id, link, speed);
  }

  /** Its blocks are lost now; its memory and its tasks wait for `executorGone`. */
  executorLost(id: number, loss: ExecutorLoss): void {
    const blocksLost = this.state.store.dropOwnedBy(id);
    this.state.emit({ type: 'executor-lost', executor: id, cause: loss.cause, blocksLost });
    this.scheduler.executorLost(id, loss);
  }

  executorGone(id: number): void {
    this.scheduler.executorGone(id);
  }

  private async execute(scope: Scope, plan: Plan): Promise<JobEnding> {
    const lowered = await lowerOnce(scope, plan);
    const blocks = blocksIn(lowered);
    const reading = await scope.read(blocks);
    const value = reading.resolve(lowered);
    const holdsMemory = blocks.some((block) => reading.get(block).allocations.length > 0);
    if (holdsMemory) this.results.set(scope.job.id, reading);
    else reading.end();
    return { value, holdsMemory };
  }

  private async cleanUp(scope: Scope, failed: boolean): Promise<void> {
    // A branch that is still running has nobody left to work for.
    scope.job.stop();
    await scope.close();
    if (failed) this.releaseResult(scope.job.id);
    this.emitReadings();
  }

  private emitIfChanged(reading: EventBody): void {
    const text = JSON.stringify(reading);
    if (this.lastReadings.get(reading.type) !== text) this.state.emit(reading);
    this.lastReadings.set(reading.type, text);
  }
}
