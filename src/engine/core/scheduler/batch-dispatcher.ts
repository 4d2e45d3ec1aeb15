import { toErrorData } from '../common/errors.ts';
import type { BatchReply } from '../executor/protocol.ts';
import type { ExecutorHandle } from './executor-handle.ts';
import { priority, tasksToSendAhead } from './priority.ts';
import type { Roster, SchedulerEnvironment } from './roster.ts';
import { roundRobin } from './round-robin.ts';
import type { RunningBatch, SentBatch, TaskSetManager } from './task-set-manager.ts';
import { totalWeight, type ExecutorOffer, type PendingTask, type Policy, type SchedulerName } from './task-set.ts';

const POLICIES: Record<SchedulerName, Policy> = { priority, 'round-robin': roundRobin };

/** Small tasks share a message up to about this much work, since on a busy machine a round trip takes up to 1 ms. */
const BATCH_MS = 16;

/** Policies see only this many tasks at a time, so that a stage of very many is not quadratic to schedule. */
const MAX_TASKS_OFFERED = 256;

const MAX_STAGE_KINDS_REMEMBERED = 1000;

/** Sends the tasks of a stage to executors in batches, and commits what comes back. */
export class BatchDispatcher {
  /** What one unit of weight took at speed 1, the last time that a stage of the kind ran. */
  private readonly millisecondsPerWeight = new Map<string, number>();

  constructor(
    private readonly roster: Roster,
    private readonly environment: SchedulerEnvironment,
    private readonly onEnded: (batch: RunningBatch) => void,
  ) {}

  /** Offers the set's waiting tasks to the free executors. */
  launch(set: TaskSetManager): void {
    const { roster } = this;
    const tasks = set.waiting.slice(0, MAX_TASKS_OFFERED);
    const { random } = this.environment;
    const all = this.offers(set);
    const executors = set.spec.needsInterpreter ? roster.interpreters.admit(all, tasks.length) : all;
    const offer = { tasks, executors, batchWeight: this.batchWeight(set), random };
    for (const [id, chosen] of POLICIES[roster.policy](offer)) {
      const executor = roster.executors.get(id)!;
      if (chosen.length > 0) this.begin(set, executor, this.send(set, executor, chosen));
    }
  }

  /** Gives busy executors their next batch, so that they need not wait for the driver, whose thread also draws the page. */
  sendAhead(set: TaskSetManager): void {
    if (this.roster.policy !== 'priority' || set.hasRetries || set.hasFailed) return;
    const speeds = this.roster.speeds.relativeSpeeds();
    for (const batch of set.running) {
      const { executor } = batch;
      if (batch.next || !executor.alive) continue;
      const tasks = tasksToSendAhead(set.waiting.slice(0, MAX_TASKS_OFFERED), {
        speed: speeds.get(executor.id)!,
        runningWeight: totalWeight(batch.tasks),
        others: speeds.size - 1,
        batchWeight: this.batchWeight(set),
      });
      if (tasks.length > 0) batch.next = this.send(set, executor, tasks);
    }
  }

  /** After an executor is lost, tasks are sent singly, so that one that crashes does not use up others' attempts. */
  private batchWeight(set: TaskSetManager): number {
    const pace = this.millisecondsPerWeight.get(set.kind);
    return pace === undefined || set.hasRetries ? 0 : BATCH_MS / pace;
  }

  private offers(set: TaskSetManager): ExecutorOffer[] {
    const now = this.environment.clock.now();
    const pace = this.millisecondsPerWeight.get(set.kind);
    return [...this.roster.speeds.relativeSpeeds()].map(([id, speed]) => {
      const batch = this.roster.running.get(id);
      if (!batch) return { id, speed, busyFor: 0 };
      if (!('tasks' in batch) || batch.work !== set) return { id, speed, busyFor: Infinity };
      const expected = totalWeight(batch.tasks) / speed;
      const elapsed = pace === undefined ? 0 : (now - batch.launchedAt) / pace;
      // An overdue executor is expected to need as much more time as it is already late.
      const left = Math.max(Math.abs(expected - elapsed), Number.MIN_VALUE);
      return { id, speed, busyFor: left + totalWeight(batch.next?.tasks ?? []) / speed };
    });
  }

  private send(set: TaskSetManager, executor: ExecutorHandle, tasks: PendingTask[]): SentBatch {
    set.noteSent(tasks);
    if (set.spec.needsInterpreter) this.roster.interpreters.ids.add(executor.id);
    const sentAt = this.environment.clock.now();
    const reply = executor.sendBatch(set.spec, tasks, sentAt).catch((error): BatchReply => ({
      start: sentAt,
      results: [{ error: toErrorData(error), milliseconds: 0 }],
      returned: [],
      peakBytes: 0,
    }));
    return { tasks, reply };
  }

  private begin(set: TaskSetManager, executor: ExecutorHandle, { tasks, reply }: SentBatch): void {
    const batch: RunningBatch = { work: set, executor, tasks, launchedAt: this.environment.clock.now() };
    this.roster.running.set(executor.id, batch);
    set.noteLaunched(batch);
    void reply.then((received) => this.receive(batch, received));
  }

  private receive(batch: RunningBatch, reply: BatchReply): void {
    const { work: set, executor, tasks, next } = batch;
    const { results } = reply;
    if (!executor.alive) return;
    const kept = results.flatMap((result) => ('output' in result ? result.output.allocations : []));
    executor.settleMemory(reply.returned, kept, () => set.noteResults(batch, reply));

    if (results.every((result) => 'output' in result)) {
      const milliseconds = results.reduce((total, result) => total + result.milliseconds, 0);
      const speed = this.roster.speeds.relativeSpeeds().get(executor.id)!;
      this.notePace(set.kind, (milliseconds * speed) / totalWeight(tasks));
    }
    if (next) this.begin(set, executor, next);
    this.onEnded(batch);
  }

  private notePace(kind: string, pace: number): void {
    if (this.millisecondsPerWeight.size >= MAX_STAGE_KINDS_REMEMBERED) this.millisecondsPerWeight.clear();
    const earlier = this.millisecondsPerWeight.get(kind) ?? pace;
    this.millisecondsPerWeight.set(kind, Math.max((earlier + pace) / 2, Number.EPSILON));
  }
}
