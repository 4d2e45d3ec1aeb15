import { toErrorData } from '../common/errors.ts';
import type { Emit } from '../events/events.ts';
import type { BatchReply, ExecutorLink, MemoryProvider } from '../executor/protocol.ts';
import type { Clock } from '../host/clock.ts';
import type { MemoryManager } from '../memory/memory-manager.ts';
import { ExecutorHandle, type ExecutorLoss } from './executor-handle.ts';
import { LoopManager, type LoopLosses, type OpenLoop, type RunningShift } from './loop-manager.ts';
import { priority, tasksLeftToOthers } from './priority.ts';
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

/** How often a running loop's journal is read into the log. */
const CATCH_UP_MS = 16;

const MAX_STAGE_KINDS_REMEMBERED = 1000;

interface SchedulerEnvironment {
  clock: Clock;
  random: () => number;
  emit: Emit;
  terminateExecutor(id: number, cause: string): void;
}

type Waiting = TaskSetManager | LoopManager;

/** Places ready tasks and loops on executors, oldest job first, and commits what comes back. */
export class TaskScheduler {
  readonly speeds = new SpeedTracker();
  private readonly executors = new Map<number, ExecutorHandle>();
  private readonly running = new Map<number, RunningBatch | RunningShift>();
  private readonly queue: Waiting[] = [];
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
      const set: TaskSetManager = new TaskSetManager(taskSet, this.environment.emit, (outcome) => {
        dequeue();
        this.speeds.noteStage(set.workByExecutor);
        resolve(outcome);
      });
      const dequeue = this.enqueue(set);
      this.launchTasks();
    });
  }

  /** Sends executors to a loop's open board. Resolves when the board is halted and all have left it. */
  runLoop(spec: OpenLoop): Promise<LoopLosses> {
    return new Promise((resolve) => {
      const loop = new LoopManager(spec, (losses) => {
        dequeue();
        stopWatching();
        this.catchUp(loop);
        resolve(losses);
      });
      const watch = (): void => {
        this.catchUp(loop);
        this.steerShifts();
        stopWatching = this.environment.clock.after(CATCH_UP_MS, watch);
      };
      let stopWatching = this.environment.clock.after(CATCH_UP_MS, watch);
      const dequeue = this.enqueue(loop);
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
    const now = this.environment.clock.now();
    if (batch && 'tasks' in batch) batch.work.noteLost(batch, loss, now);
    for (const work of this.queue) if (work instanceof LoopManager) work.noteLost(id, loss, now);
    // Waiting tasks may refer to blocks that are lost now, so every stage gets to look at its inputs again.
    for (const work of this.queue.slice()) work.dropWaiting();
  }

  executorGone(id: number): void {
    const batch = this.running.get(id);
    this.executors.delete(id);
    this.memory.releaseReservation(id);
    if (batch) this.endRun(batch);
  }

  /** Gives the function that takes it out again. */
  private enqueue(work: Waiting): () => void {
    const { job } = work.spec;
    const stopListening = job.onStop(() => this.cancel(work));
    const later = this.queue.findIndex(({ spec }) => spec.job.id > job.id);
    this.queue.splice(later < 0 ? this.queue.length : later, 0, work);
    return () => {
      stopListening();
      this.queue.splice(this.queue.indexOf(work), 1);
    };
  }

  private freeExecutors(): number[] {
    return this.aliveExecutors().filter((id) => !this.running.has(id));
  }

  private hasWaitingTasks(): boolean {
    return this.queue.some((work) => work instanceof TaskSetManager && work.waiting.length > 0);
  }

  private launchTasks(order: readonly Waiting[] = this.queue): void {
    this.cancelReoffer?.();
    this.cancelReoffer = undefined;
    for (const work of order) {
      if (this.freeExecutors().length === 0) break;
      if (work instanceof LoopManager) this.launchShifts(work);
      else if (work.waiting.length > 0) this.launchBatches(work);
    }
    this.steerShifts();
    if (this.freeExecutors().length > 0 && this.hasWaitingTasks()) {
      this.cancelReoffer = this.environment.clock.after(REOFFER_MS, () => this.launchTasks());
    }
  }

  private launchBatches(set: TaskSetManager): void {
    const pace = this.millisecondsPerWeight.get(set.kind);
    const tasks = set.waiting.slice(0, MAX_TASKS_OFFERED);
    // After an executor is lost, tasks are sent singly, so that one that crashes does not use up others' attempts.
    const batchWeight = pace === undefined || set.hasRetries ? 0 : BATCH_MS / pace;
    const { random } = this.environment;
    const batches = POLICIES[this.policy]({ tasks, executors: this.offers(set, pace), batchWeight, random });
    for (const [id, batch] of batches) if (batch.length > 0) this.launch(set, this.executors.get(id)!, batch);
  }

  private launchShifts(loop: LoopManager): void {
    const { clock, random } = this.environment;
    const speeds = this.speeds.relativeSpeeds();
    const crew = this.freeExecutors()
      .map((id) => ({ id, rank: this.policy === 'priority' ? speeds.get(id)! : random() }))
      .sort((a, b) => b.rank - a.rank)
      .slice(0, loop.vacancies)
      .map(({ id }): RunningShift => ({ work: loop, executor: this.executors.get(id)! }));
    for (const shift of crew) {
      this.running.set(shift.executor.id, shift);
      loop.running.add(shift);
    }
    this.steerShifts();
    for (const shift of crew) {
      const { executor } = shift;
      void executor.sendToLoop(loop.spec, { board: loop.spec.board.layout, sentAt: clock.now() }).then(
        ({ handedIn, returned }) => {
          if (!executor.alive) return;
          for (const range of returned) this.memory.unreserve(executor.id, range);
          this.catchUp(loop);
          const allocations = handedIn.flatMap((task) => task.allocations);
          for (const range of allocations) this.memory.commit(executor.id, range);
          loop.noteHandedIn(executor, handedIn);
          for (const { offset } of allocations) this.memory.release(offset);
          this.endRun(shift);
        },
        (error: Error) => this.environment.terminateExecutor(executor.id, error.message),
      );
    }
  }

  /** Recalls executors from loops while other work waits, and keeps slow ones from the last tasks of a stage. */
  private steerShifts(): void {
    const loops = this.queue.filter((work) => work instanceof LoopManager);
    if (loops.length === 0) return;
    const isRecalled = this.hasWaitingTasks() || loops.some((loop) => loop.running.size === 0 && loop.vacancies > 0);
    const speeds = this.speeds.relativeSpeeds();
    for (const loop of loops) {
      const crew = [...loop.running].map(({ executor }) => executor).filter(({ alive }) => alive);
      const crewSpeeds = crew.map(({ id }) => speeds.get(id)!);
      const changes = crew.map((executor, i) =>
        executor.steerShift(isRecalled, this.policy === 'priority' ? tasksLeftToOthers(crewSpeeds[i], crewSpeeds) : 0),
      );
      if (changes.includes(true)) loop.spec.board.wake();
    }
  }

  private catchUp(loop: LoopManager): void {
    for (const workByExecutor of loop.spec.catchUp()) this.speeds.noteStage(workByExecutor);
  }

  private offers(set: TaskSetManager, pace: number | undefined): ExecutorOffer[] {
    const now = this.environment.clock.now();
    return [...this.speeds.relativeSpeeds()].map(([id, speed]) => {
      const batch = this.running.get(id);
      if (!batch) return { id, speed, busyFor: 0 };
      if (!('tasks' in batch) || batch.work !== set) return { id, speed, busyFor: Infinity };
      const expected = totalWeight(batch.tasks) / speed;
      const elapsed = pace === undefined ? 0 : (now - batch.launchedAt) / pace;
      // An overdue executor is expected to need as much more time as it is already late.
      return { id, speed, busyFor: Math.max(Math.abs(expected - elapsed), Number.MIN_VALUE) };
    });
  }

  private launch(set: TaskSetManager, executor: ExecutorHandle, tasks: PendingTask[]): void {
    const batch: RunningBatch = { work: set, executor, tasks, launchedAt: this.environment.clock.now() };
    this.running.set(executor.id, batch);
    set.noteLaunched(batch);
    const { name, task, shared } = set.spec;
    void executor
      .send(name, { task, shared, tasks: tasks.map(({ partition, own }) => ({ partition, own })) })
      .catch((error): BatchReply => ({ results: [{ error: toErrorData(error), milliseconds: 0 }], returned: [] }))
      .then((reply) => this.receive(batch, reply));
  }

  private receive(batch: RunningBatch, { results, returned }: BatchReply): void {
    const { work: set, executor, tasks } = batch;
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
    this.endRun(batch);
  }

  private notePace(kind: string, pace: number): void {
    if (this.millisecondsPerWeight.size >= MAX_STAGE_KINDS_REMEMBERED) this.millisecondsPerWeight.clear();
    const earlier = this.millisecondsPerWeight.get(kind) ?? pace;
    this.millisecondsPerWeight.set(kind, Math.max((earlier + pace) / 2, Number.EPSILON));
  }

  private endRun(run: RunningBatch | RunningShift): void {
    run.cancelTermination?.();
    this.running.delete(run.executor.id);
    if ('tasks' in run) {
      run.work.noteEnded(run);
      return this.launchTasks();
    }
    run.work.noteEnded(run);
    // A loop always has more to do, so younger jobs would never get a turn if it came first again.
    const turn = (work: Waiting): number => (work === run.work ? 2 : work instanceof LoopManager ? 1 : 0);
    this.launchTasks(this.queue.toSorted((a, b) => turn(a) - turn(b)));
  }

  private cancel(work: Waiting): void {
    for (const run of work.running) {
      if (!run.executor.alive) continue;
      run.executor.cancelBatch();
      run.cancelTermination = this.environment.clock.after(CANCEL_GRACE_MS, () =>
        this.environment.terminateExecutor(run.executor.id, 'a stopped task did not end'),
      );
    }
    work.dropWaiting();
  }
}
