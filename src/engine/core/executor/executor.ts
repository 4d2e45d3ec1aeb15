import { CancelledError, taskErrorData } from '../common/errors.ts';
import { nextTurn } from '../host/clock.ts';
import type { ReadFile } from '../host/host.ts';
import { connect, serve } from '../host/rpc.ts';
import { Heap, type SharedMemory } from '../memory/heap.ts';
import type { ByteRange } from '../memory/range-set.ts';
import { LoopBoard } from './loop-board.ts';
import { Shift } from './loop-shift.ts';
import { Printout } from './printout.ts';
import { Control } from './protocol.ts';
import type { BatchReply, ExecutorLink, MemoryProvider, TaskBatch, TaskOutput, TaskResult } from './protocol.ts';
import type { Order, ShiftOrder, ShiftReply } from './protocol.ts';
import { connectServices, type ServiceRelay } from './service-calls.ts';
import { TaskMemory } from './task-memory.ts';
import { countBytesRead, findTask, type TaskContext } from './task.ts';

const PROBE_STEPS = 100_000;
const PROBE_TRIES = 3;

/** How soon an executor that is waiting for memory notices that the driver has declared it lost. */
const LOSS_CHECK_MS = 20;

/** How an executor keeps time in loops, so that a simulation can replace it. */
export interface ShiftTiming {
  now: () => number;
  sleep: (words: Int32Array, index: number, value: number, milliseconds: number) => void;
  /** After this long it returns to its event loop, for messages such as a new slowdown. */
  maxMilliseconds: number;
}

export const THREAD_TIMING: ShiftTiming = {
  now: () => performance.now(),
  sleep: (words, index, value, milliseconds) => void Atomics.wait(words, index, value, milliseconds),
  maxMilliseconds: 250,
};

/** Runs the batches and shifts that the driver sends, one at a time. */
export class Executor implements ExecutorLink {
  /** For teaching: everything takes this many times as long. The scheduler is not told, and has to measure it. */
  slowdown = 1;
  private readonly memory: TaskMemory;
  private control: Int32Array;
  private input: Order['input'] | undefined;
  private lastBatch: Promise<void> | undefined;
  private clockOffset = Infinity;

  constructor(
    private readonly heap: Heap,
    private readonly provider: MemoryProvider,
    private readonly readFile: ReadFile,
    private readonly timing = THREAD_TIMING,
  ) {
    // Until the first batch names the real control words, the executor waits on the heap's unused first bytes.
    this.control = new Int32Array(heap.memory.buffer, 0, Control.length);
    this.memory = new TaskMemory(heap, (...request) => this.reserve(...request));
  }

  /** A batch may arrive while the one before it waits for a file. It starts once that one's reply has been posted. */
  runBatch(batch: TaskBatch): Promise<BatchReply> {
    const reply = this.lastBatch?.then(nextTurn).then(() => this.runTasks(batch)) ?? this.runTasks(batch);
    const forget = (): void => {
      if (this.lastBatch === ended) this.lastBatch = undefined;
    };
    const ended = (this.lastBatch = reply.then(forget, forget));
    return reply;
  }

  async runShift(order: ShiftOrder): Promise<ShiftReply> {
    const { memory, timing } = this;
    this.begin(order);
    const board = new LoopBoard(this.heap, order.board);
    const handedIn = new Shift(board, this.input!.value, {
      ...timing,
      executor: order.executor,
      control: this.control,
      now: (past) => this.driverTime(past),
      createContext: (partition) => this.createContext(partition),
      runTask: (name, context, run) => {
        const start = this.slowdown > 1 ? performance.now() : 0;
        memory.startTask(name);
        try {
          run();
          for (const finish of context.finishers) finish();
        } catch (error) {
          memory.finishTask(undefined);
          throw error;
        }
        if (this.slowdown > 1) this.throttle(performance.now() - start);
        return memory.finishTask(context.kept);
      },
    }).work();
    Atomics.store(this.control, Control.working, 0);
    return { handedIn, ...memory.finishOrder() };
  }

  /** Steps of a fixed loop in a millisecond. The best of a few tries, since being descheduled only ever slows one. */
  probeSpeed(): number {
    let shortest = Infinity;
    for (let attempt = 0; attempt < PROBE_TRIES; attempt++) {
      const start = performance.now();
      spin(PROBE_STEPS);
      this.throttle(performance.now() - start);
      shortest = Math.min(shortest, performance.now() - start);
    }
    return PROBE_STEPS / Math.max(shortest, 0.001);
  }

  private async runTasks(batch: TaskBatch): Promise<BatchReply> {
    const batchStart = this.begin(batch);
    const results: TaskResult[] = [];
    for (const { partition, own } of batch.tasks) {
      const start = performance.now();
      const context = this.createContext(partition);
      try {
        const output = await this.runTask(batch, context, own);
        this.throttle(performance.now() - start);
        results.push({ output, milliseconds: performance.now() - start, printed: context.printout });
      } catch (error) {
        this.memory.finishTask(undefined);
        results.push({
          error: taskErrorData(error),
          milliseconds: performance.now() - start,
          printed: context.printout,
        });
        break;
      }
    }
    Atomics.store(this.control, Control.working, 0);
    return { start: batchStart, results, ...this.memory.finishOrder() };
  }

  /** Gives the time. */
  private begin({ input, control, advance, sentAt }: Order): number {
    this.memory.startOrder(advance);
    if ('value' in input) this.input = input;
    if (input.id !== this.input?.id) throw new Error('The input that these tasks share did not reach their executor.');
    this.control = this.heap.view(control);
    Atomics.store(this.control, Control.working, 1);
    return this.driverTime(sentAt);
  }

  /** Threads' clocks need not agree, so it moves its own on whenever that is behind a time that has already come. */
  private driverTime(past = -Infinity): number {
    const own = this.timing.now();
    this.clockOffset = Math.min(this.clockOffset, own - past);
    return Math.max(past, own - this.clockOffset);
  }

  private async runTask({ task }: TaskBatch, context: TaskContext, own: unknown): Promise<TaskOutput> {
    context.checkCancelled();
    this.memory.startTask(task);
    const value = await findTask(task)(context, this.input!.value, own);
    for (const finish of context.finishers) finish();
    const { rows, bytesRead, accumulatorUpdates } = context;
    return { value, allocations: this.memory.finishTask(value), rows, bytesRead, accumulatorUpdates };
  }

  private createContext(partition: number): TaskContext {
    const { heap, memory, control, readFile } = this;
    const context: TaskContext = {
      heap,
      partition,
      async readFile(file, start, end) {
        const bytes = await readFile(file, start, end);
        countBytesRead(context, bytes.length);
        return bytes;
      },
      rows: 0,
      bytesRead: undefined,
      accumulatorUpdates: [],
      printout: new Printout(),
      finishers: [],
      allocate: (type, length) => memory.allocate(type, length),
      free: (value) => memory.free(value),
      zeros(type, length) {
        const slice = memory.allocate(type, length);
        heap.clear(slice);
        return slice;
      },
      checkCancelled() {
        if (Atomics.load(control, Control.cancelled)) throw new CancelledError();
      },
    };
    return context;
  }

  /** Blocks until the driver answers, so that allocating is an ordinary call in the middle of a loop. */
  private reserve(needed: number, wanted: number, returned: ByteRange[]): ByteRange | undefined {
    const { control } = this;
    Atomics.store(control, Control.answered, 0);
    this.provider.requestMemory(needed, wanted, returned);
    while (!Atomics.load(control, Control.answered)) {
      if (!Atomics.load(control, Control.working)) throw new CancelledError();
      Atomics.wait(control, Control.answered, 0, LOSS_CHECK_MS);
    }
    const bytes = control[Control.reservedBytes] >>> 0;
    return bytes > 0 ? { offset: control[Control.reservedOffset] >>> 0, bytes } : undefined;
  }

  private throttle(workedMilliseconds: number): void {
    if (this.slowdown > 1) Atomics.wait(this.control, Control.cancelled, 0, workedMilliseconds * (this.slowdown - 1));
  }
}

/** The result is stored so that the optimiser cannot remove the loop. */
const spinState = new Int32Array([1]);

function spin(steps: number): void {
  let state = spinState[0];
  for (let step = 0; step < steps; step++) state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 1) | 0;
  spinState[0] = state;
}

/** What the thread that started an executor can ask of it. Tasks arrive on the driver's port instead. */
export interface ExecutorThread {
  start(memory: SharedMemory, driverPort: MessagePort): void;
  setSlowdown(factor: number): void;
  /** Returns the executor's current speed. */
  heartbeat(): number;
}

export function runExecutorThread(port: MessagePort, readFile: ReadFile): void {
  let executor: Executor;
  serve<ExecutorThread>(port, {
    start(memory, driverPort) {
      const driver = connect<MemoryProvider & ServiceRelay>(driverPort);
      connectServices({ relayCall: (...call) => void driver.relayCall(...call) });
      const provider: MemoryProvider = { requestMemory: (...request) => void driver.requestMemory(...request) };
      executor = new Executor(new Heap(memory), provider, readFile);
      serve<ExecutorLink>(driverPort, {
        runBatch: (batch) => executor.runBatch(batch),
        runShift: (order) => executor.runShift(order),
      });
    },
    setSlowdown: (factor) => void (executor.slowdown = factor),
    heartbeat: () => executor.probeSpeed(),
  });
}
