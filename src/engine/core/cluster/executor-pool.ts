import type { ExecutorThread } from '../executor/executor.ts';
import type { Thread, ThreadHost } from '../host/host.ts';
import { connect, transfer, type Reachable, type Remote } from '../host/rpc.ts';
import type { SharedMemory } from '../memory/heap.ts';
import type { ExecutorLoss } from '../scheduler/executor-handle.ts';
import type { DriverServer } from './driver-server.ts';

/** The first probes run before the loop is compiled. */
const WARM_UP_PROBES = 3;

export interface RunningExecutor {
  id: number;
  thread: Thread;
  remote: Remote<ExecutorThread>;
  slowdown: number;
}

/** Keeps the wanted number of executor threads alive and connected to the driver. */
export class ExecutorPool {
  /** A replacement takes the slot, and so the slowdown, of the executor that it replaces. */
  private readonly slots: (RunningExecutor | undefined)[] = [];
  private readonly dying = new Set<Promise<void>>();
  private slowdowns: number[] = [];
  private wanted = 0;
  private changes: Promise<void> = Promise.resolve();

  constructor(
    private readonly threads: ThreadHost,
    private readonly memory: SharedMemory,
    private readonly driver: Reachable<DriverServer>,
    private nextId: number,
  ) {}

  get executors(): RunningExecutor[] {
    return this.slots.filter((executor) => executor !== undefined);
  }

  /** Its position in the list of slowdowns, or -1. */
  slotOf(id: number): number {
    return this.slots.findIndex((executor) => executor?.id === id);
  }

  resize(count: number, slowdowns: number[]): Promise<void> {
    this.wanted = count;
    this.slowdowns = slowdowns;
    for (const executor of this.slots.slice(count)) {
      if (executor) this.retire(executor, { cause: 'the cluster was made smaller', planned: true });
    }
    return this.refill();
  }

  /** Resolves once its replacement is running. */
  async kill(id: number, cause: string): Promise<void> {
    const executor = this.executors.find((candidate) => candidate.id === id);
    if (!executor) return;
    this.retire(executor, { cause, planned: false });
    try {
      await this.refill();
    } catch (error) {
      if (this.executors.length === 0) await this.driver.failJobs((error as Error).message);
    }
  }

  /** Starts executors for the empty slots. */
  refill(): Promise<void> {
    const fill = async (): Promise<void> => {
      const slots = Array.from({ length: this.wanted }, (_, slot) => slot);
      const empty = slots.filter((slot) => !this.slots[slot]);
      const starts = await Promise.allSettled(empty.map((slot) => this.start(slot, this.nextId++)));
      await Promise.all(slots.map((slot) => this.applySlowdown(slot)));
      for (const start of starts) if (start.status === 'rejected') throw start.reason;
    };
    return (this.changes = this.changes.then(fill, fill));
  }

  /** Resolves when no executor can touch the memory any more. */
  async shutDown(cause: string): Promise<void> {
    this.wanted = 0;
    await this.refill();
    for (const executor of this.executors) this.retire(executor, { cause, planned: true });
    await Promise.all(this.dying);
  }

  private async start(slot: number, id: number): Promise<void> {
    const thread = await this.threads.spawn('executor');
    const remote = connect<ExecutorThread>(thread.port);
    const { port1, port2 } = new MessageChannel();
    const warmUp = async (): Promise<number> => {
      await remote.start(this.memory, transfer(port2, [port2]));
      return Math.max(...(await Promise.all(Array.from({ length: WARM_UP_PROBES }, () => remote.heartbeat()))));
    };
    try {
      const speed = await Promise.race([warmUp(), thread.gone]);
      if (typeof speed === 'string') throw new Error(`An executor could not start: ${speed}.`);
      if (slot >= this.wanted) return thread.terminate();
      await this.driver.connectExecutor(id, transfer(port1, [port1]), speed);
    } catch (error) {
      thread.terminate();
      throw error;
    }
    const executor = { id, thread, remote, slowdown: 1 };
    this.slots[slot] = executor;
    void thread.gone.then((cause) => this.kill(id, cause));
    if (slot >= this.wanted) this.retire(executor, { cause: 'the cluster was made smaller', planned: true });
  }

  private async applySlowdown(slot: number): Promise<void> {
    const executor = this.slots[slot];
    const slowdown = this.slowdowns[slot] ?? 1;
    if (!executor || executor.slowdown === slowdown) return;
    executor.slowdown = slowdown;
    // Not awaited: the executor may be in a long task, and gets the message before its next one.
    void executor.remote.setSlowdown(slowdown);
    await this.driver.noteSlowdown(executor.id, slowdown);
  }

  private retire(executor: RunningExecutor, loss: ExecutorLoss): void {
    const { id, thread } = executor;
    this.slots[this.slots.indexOf(executor)] = undefined;
    void this.driver.executorLost(id, loss);
    thread.terminate();
    const ended = thread.gone.then(() => {
      thread.port.close();
      void this.driver.executorGone(id);
      this.dying.delete(ended);
    });
    this.dying.add(ended);
  }
}
