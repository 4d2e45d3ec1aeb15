import { toErrorData } from '../common/errors.ts';
import type { Emit } from '../events/events.ts';
import type { BatchReply, ExecutorLink, MemoryProvider } from '../executor/protocol.ts';
import type { Clock } from '../host/clock.ts';
import type { MemoryManager } from '../memory/memory-manager.ts';
import { ExecutorHandle } from './executor-handle.ts';
import { priority } from './priority.ts';
import { roundRobin } from './round-robin.ts';
import { SpeedTracker } from './speed-tracker.ts';
import { TaskSetManager, type RunningBatch } from './task-set-manager.ts';
import { totalWeight, type ExecutorOffer, type Policy, type SchedulerName } from './task-set.ts';
import type { PendingTask, TaskSet, TaskSetOutcome } from './task-set.ts';

const POLICIES: Record<SchedulerName, Policy> = { priority, 'round-robin': roundRobin };

/** Small tasks share a message up to about this much work, since on a busy machine a round trip takes up to 1 ms. */
const BATCH_MS = 16;

/** How long a cancelled task may take to notice, before its executor is terminated. */
const CANCEL_GRACE_MS = 500;

/** When to offer again the tasks that were held back for an executor that may be overdue. */
const REOFFER_MS = 20;

/** Policies see only this many tasks at a time, so that a stage of very many is not quadratic to schedule. */
const MAX_TASKS_OFFERED = 256;

const MAX_STAGE_KINDS_REMEMBERED = 1000;

export interface ExecutorLoss {
  cause: string;
  /** True if the executor was removed to shrink the cluster. */
  planned: boolean;
}

interface SchedulerEnvironment {
  clock: Clock;
  random: () => number;
  emit: Emit;
  terminateExecutor(id: number, cause: string): void;
}

/** Places ready tasks on executors, oldest job first, and commits what comes back. */
export class TaskScheduler {
  readonly speeds = new SpeedTracker();
  private readonly executors = new Map<number, ExecutorHandle>();
  private readonly running = new Map<number, RunningBatch>();
  private readonly sets: TaskSetManager[] = [];
  /** What one unit of weight took at speed 1, the last time that a stage of the kind ran. */
  private readonly millisecondsPerWeight = new Map<string, number>();
  private cancelReoffer: (() => void) | undefined;

  constructor(
    private readonly memory: MemoryManager,
    private policy: SchedulerName,
    private readonly environment: SchedulerEnvironment,
  ) {}

  usePolicy(policy: SchedulerName): void {
    this.policy = policy;
  }

  aliveExecutors(): number[] {
    return [...this.executors.values()].filter(({ alive }) => alive).map(({ id }) => id);
  }

  isWorking(id: number): boolean {
    return this.executors.get(id)?.working ?? false;
  }

  /** Resolves when none of the set's tasks is running, which may be before all have run. */
  run(taskSet: TaskSet): Promise<TaskSetOutcome> {
    return new Promise((resolve) => {
      const stopListening = taskSet.job.onStop(() => this.cancel(set));
      const set = new TaskSetManager(taskSet, this.environment.emit, (outcome) => {
        stopListening();
        this.sets.splice(this.sets.indexOf(set), 1);
        this.speeds.noteStage(set.workByExecutor);
        resolve(outcome);
      });
      const later = this.sets.findIndex(({ spec }) => spec.job.id > taskSet.job.id);
      this.sets.splice(later < 0 ? this.sets.length : later, 0, set);
      this.launchTasks();
    });
  }

  addExecutor(id: number, link: ExecutorLink, speed: number): MemoryProvider {
    const executor = new ExecutorHandle(id, link, this.memory);
    this.executors.set(id, executor);
    this.speeds.noteProbe(id, speed);
    // The caller must get the provider before a task can ask it for memory.
    queueMicrotask(() => this.launchTasks());
    return executor;
  }

  noteHeartbeat(id: number, speed: number): void {
    if (this.executors.get(id)?.alive) this.speeds.noteProbe(id, speed);
  }

  executorLost(id: number, loss: ExecutorLoss): void {
    this.executors.get(id)?.markLost();
    this.speeds.forget(id);
    const batch = this.running.get(id);
    batch?.set.noteLost(batch, loss, this.environment.clock.now());
    // Waiting tasks may refer to blocks that are lost now, so every stage gets to look at its inputs again.
    for (const set of this.sets.slice()) set.dropWaiting();
  }

  executorGone(id: number): void {
    const batch = this.running.get(id);
    this.executors.delete(id);
    this.memory.releaseReservation(id);
    if (batch) this.endBatch(batch);
  }

  private launchTasks(): void {
    this.cancelReoffer?.();
    this.cancelReoffer = undefined;
    const { clock, random } = this.environment;
    const hasFreeExecutor = (): boolean => this.aliveExecutors().some((id) => !this.running.has(id));
    for (const set of this.sets) {
      if (!hasFreeExecutor()) return;
      if (set.waiting.length === 0) continue;
      const pace = this.millisecondsPerWeight.get(set.kind);
      const tasks = set.waiting.slice(0, MAX_TASKS_OFFERED);
      // After an executor is lost, tasks are sent singly, so that one that crashes does not use up others' attempts.
      const batchWeight = pace === undefined || set.hasRetries ? 0 : BATCH_MS / pace;
      const batches = POLICIES[this.policy]({ tasks, executors: this.offers(set, pace), batchWeight, random });
      for (const [id, batch] of batches) if (batch.length > 0) this.launch(set, this.executors.get(id)!, batch);
    }
    if (hasFreeExecutor() && this.sets.some((set) => set.waiting.length > 0)) {
      this.cancelReoffer = clock.after(REOFFER_MS, () => this.launchTasks());
    }
  }

  private offers(set: TaskSetManager, pace: number | undefined): ExecutorOffer[] {
    const now = this.environment.clock.now();
    return [...this.speeds.relativeSpeeds()].map(([id, speed]) => {
      const batch = this.running.get(id);
      if (!batch) return { id, speed, busyFor: 0 };
      if (batch.set !== set) return { id, speed, busyFor: Infinity };
      const expected = totalWeight(batch.tasks) / speed;
      const elapsed = pace === undefined ? 0 : (now - batch.launchedAt) / pace;
      // An overdue executor is expected to need as much more time as it is already late.
      return { id, speed, busyFor: Math.max(Math.abs(expected - elapsed), Number.MIN_VALUE) };
    });
  }

  private launch(set: TaskSetManager, executor: ExecutorHandle, tasks: PendingTask[]): void {
    const batch: RunningBatch = { set, executor, tasks, launchedAt: this.environment.clock.now() };
    this.running.set(executor.id, batch);
    set.noteLaunched(batch);
    const { name, task, shared } = set.spec;
    void executor
      .send(name, { task, shared, tasks: tasks.map(({ partition, own }) => ({ partition, own })) })
      .catch((error): BatchReply => ({ results: [{ error: toErrorData(error), milliseconds: 0 }], returned: [] }))
      .then((reply) => this.receive(batch, reply));
  }

  private receive(batch: RunningBatch, { results, returned }: BatchReply): void {
    const { set, executor, tasks } = batch;
    if (!executor.alive) return;
    for (const range of returned) this.memory.unreserve(executor.id, range);
    const allocations = results.flatMap((result) => ('output' in result ? result.output.allocations : []));
    for (const range of allocations) this.memory.commit(executor.id, range);
    set.noteResults(batch, results);
    for (const { offset } of allocations) this.memory.release(offset);

    if (results.every((result) => 'output' in result)) {
      const milliseconds = results.reduce((total, result) => total + result.milliseconds, 0);
      this.notePace(set.kind, (milliseconds * this.speeds.relativeSpeeds().get(executor.id)!) / totalWeight(tasks));
    }
    this.endBatch(batch);
  }

  private notePace(kind: string, pace: number): void {
    if (this.millisecondsPerWeight.size >= MAX_STAGE_KINDS_REMEMBERED) this.millisecondsPerWeight.clear();
    const earlier = this.millisecondsPerWeight.get(kind) ?? pace;
    this.millisecondsPerWeight.set(kind, Math.max((earlier + pace) / 2, Number.EPSILON));
  }

  private endBatch(batch: RunningBatch): void {
    batch.cancelTermination?.();
    this.running.delete(batch.executor.id);
    batch.set.noteEnded(batch);
    this.launchTasks();
  }

  private cancel(set: TaskSetManager): void {
    for (const batch of set.running) {
      if (!batch.executor.alive) continue;
      batch.executor.cancelBatch();
      batch.cancelTermination = this.environment.clock.after(CANCEL_GRACE_MS, () =>
        this.environment.terminateExecutor(batch.executor.id, 'a stopped task did not end'),
      );
    }
    set.dropWaiting();
  }
}
