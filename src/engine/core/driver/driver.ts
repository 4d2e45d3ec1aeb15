import { KindlingError } from '../common/errors.ts';
import type { EventBody } from '../events/events.ts';
import type { ExecutorLink, MemoryProvider } from '../executor/protocol.ts';
import type { FileRef } from '../host/host.ts';
import type { Heap } from '../memory/heap.ts';
import type { ExecutorLoss } from '../scheduler/executor-handle.ts';
import type { SchedulerEnvironment } from '../scheduler/roster.ts';
import { TaskScheduler } from '../scheduler/task-scheduler.ts';
import type { SchedulerName } from '../scheduler/task-set.ts';
import { BlockStore, type KeptDataset } from './block-store.ts';
import { JobRunner, type JobOutcome, type JobRequest } from './job-runner.ts';
import type { DriverState } from './job-state.ts';
import { RecentPlans } from './recent-plans.ts';

export interface DriverSettings {
  scheduler: SchedulerName;
  /** The budget for shared memory, in bytes. */
  memory: number;
}

export interface DriverEnvironment extends SchedulerEnvironment {
  heap: Heap;
  firstJobId: number;
  openFile(name: string): Promise<FileRef>;
  callService(name: string, request: unknown): Promise<unknown>;
}

export interface MemoryReport {
  budget: number;
  usedBytes: number;
  datasets: KeptDataset[];
}

/** Turns plans into stages and runs them. It knows addresses and sizes, and touches no bulk data. */
export class Driver {
  readonly scheduler: TaskScheduler;
  private readonly state: DriverState;
  private readonly jobs: JobRunner;
  private readonly recentPlans = new RecentPlans();
  private readonly lastMetrics = new Map<string, string>();

  constructor(settings: DriverSettings, environment: DriverEnvironment) {
    const { heap, emit, clock, firstJobId } = environment;
    const store = new BlockStore(heap, settings.memory);
    this.scheduler = new TaskScheduler(store.memory, settings.scheduler, environment);
    this.state = {
      store,
      emit,
      clock,
      scheduler: this.scheduler,
      inProgress: new Map(),
      accumulatorUpdates: [],
      openFile: (name) => environment.openFile(name),
      callService: (name, request) => environment.callService(name, request),
    };
    this.jobs = new JobRunner(this.state, firstJobId, () => this.emitMetrics());
  }

  /** Runs an action. If the outcome `holdsMemory`, its slices stay readable until `releaseResult`. */
  run(request: JobRequest): Promise<JobOutcome> {
    return this.jobs.run(this.recentPlans.unflatten(request.plan)!, request);
  }

  /** As `run`, for a plan with abridged nodes. Runs nothing if one of them is not known here. */
  async runAbridged(request: JobRequest): Promise<JobOutcome | 'unknown'> {
    const plan = this.recentPlans.unflatten(request.plan);
    return plan ? this.jobs.run(plan, request) : 'unknown';
  }

  /** Says whether the result was still held. */
  releaseResult(job: number): boolean {
    return this.jobs.releaseResult(job);
  }

  /** Stops the jobs of one run of a cell, or all of them. */
  cancel(run?: number): void {
    this.jobs.stop(run);
  }

  failJobs(message: string): void {
    this.jobs.stop(undefined, new KindlingError(message, { isRetryable: true }));
  }

  /** Releases the results and pins of a kernel that has ended. Its blocks stay until they are evicted. */
  forgetKernel(): void {
    this.cancel();
    this.jobs.releaseAllResults();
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

  private emitIfChanged(metric: EventBody): void {
    const text = JSON.stringify(metric);
    if (this.lastMetrics.get(metric.type) !== text) this.state.emit(metric);
    this.lastMetrics.set(metric.type, text);
  }
}
