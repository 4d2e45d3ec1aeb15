import { Driver, type DriverSettings } from '../driver/driver.ts';
import type { Emit, EngineEvent } from '../events/events.ts';
import { Executor, THREAD_TIMING } from '../executor/executor.ts';
import { MIN_SHIFT_MS } from '../executor/loop-shift.ts';
import type { ExecutorLink, MemoryProvider } from '../executor/protocol.ts';
import { deliverReply, type ServiceRelay } from '../executor/service-calls.ts';
import { nextTurn, systemClock, type Clock } from '../host/clock.ts';
import type { FileRef, ReadFile } from '../host/host.ts';
import { connect, serve, type Reachable } from '../host/rpc.ts';
import { Heap, type SharedMemory } from '../memory/heap.ts';

/** Often enough to look live, and seldom enough that drawing does not hold up the driver. */
const FLUSH_MS = 50;

/** The main thread checks and logs this many events in about a tenth of a second. */
const MAX_EVENTS_IN_TRANSIT = 5000;

/** Timestamps events and delivers them in batches, since a job can make tens of thousands in a second. */
class EventBuffer {
  private events: EngineEvent[] = [];
  private eventsInTransit = 0;
  private lastDelivery: Promise<unknown> | undefined;
  private cancelFlush: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly deliver: (events: EngineEvent[]) => void | Promise<void>,
    /** Emits the metrics that change too often to have an event each time, such as the memory in use. */
    private readonly emitMetrics: () => void,
  ) {}

  readonly emit: Emit = (event, time = this.clock.now()) => {
    this.events.push({ ...event, time });
    this.flushSoon();
  };

  flushSoon(): void {
    this.cancelFlush ??= this.clock.after(FLUSH_MS, () => void this.flush());
  }

  async flush(): Promise<void> {
    this.emitMetrics();
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    const events = this.events.splice(0);
    if (events.length === 0) return;
    this.eventsInTransit += events.length;
    const delivery = Promise.resolve(this.deliver(events)).finally(() => (this.eventsInTransit -= events.length));
    this.lastDelivery = Promise.allSettled([delivery]);
    await delivery;
  }

  backlog(): Promise<unknown> | undefined {
    return this.eventsInTransit > MAX_EVENTS_IN_TRANSIT ? this.lastDelivery : undefined;
  }
}

/** What a driver needs from the main thread. */
export interface DriverCallbacks {
  openFile(name: string): FileRef;
  callService(name: string, request: unknown): unknown;
  record(events: EngineEvent[]): void;
  terminateExecutor(id: number, cause: string): void;
}

/** What a notebook asks of the driver. */
export interface JobRunner extends Pick<
  Driver,
  | 'run'
  | 'runAbridged'
  | 'releaseResult'
  | 'cancel'
  | 'forgetKernel'
  | 'unpersist'
  | 'dropDataset'
  | 'dropKeptResults'
  | 'memoryReport'
> {
  /** Resolves when the log has everything that has happened. */
  flushEvents(): Promise<void>;
}

/** Adds the calls that only the cluster manager makes. */
export interface DriverServer
  extends JobRunner, Pick<Driver, 'configure' | 'failJobs' | 'executorLost' | 'executorGone'> {
  connectExecutor(id: number, port: MessagePort, speed: number): void;
  noteHeartbeat(id: number, speed: number): void;
  noteSlowdown(id: number, slowdown: number): void;
  isWorking(id: number): boolean;
}

export interface DriverStart {
  memory: SharedMemory;
  settings: DriverSettings;
  firstJobId: number;
  maxInterpreters: number;
}

/** A driver on this thread, behind plain methods that can also be served to another. */
export function createDriverServer(
  { memory, settings, firstJobId, maxInterpreters }: DriverStart,
  callbacks: Reachable<DriverCallbacks>,
): DriverServer & { addInlineExecutor(id: number, readFile: ReadFile): void } {
  const heap = new Heap(memory);
  const events = new EventBuffer(
    systemClock,
    (bundle) => callbacks.record(bundle),
    () => driver.emitMetrics(),
  );
  const callService = async (name: string, request: unknown): Promise<unknown> => callbacks.callService(name, request);
  const driver: Driver = new Driver(settings, {
    heap,
    firstJobId,
    clock: systemClock,
    random: Math.random,
    emit: events.emit,
    logBacklog: () => events.backlog(),
    openFile: async (name) => callbacks.openFile(name),
    callService,
    maxInterpreters,
    terminateExecutor: (id, cause) => void callbacks.terminateExecutor(id, cause),
  });
  const ports = new Map<number, MessagePort>();
  /** For a call that changes the metrics, and emits no event of its own. */
  function flushingSoon<T>(result: T): T {
    events.flushSoon();
    return result;
  }

  return {
    run: (request) => driver.run(request),
    runAbridged: (request) => driver.runAbridged(request),
    releaseResult: (job) => flushingSoon(driver.releaseResult(job)),
    cancel: (run) => driver.cancel(run),
    forgetKernel: () => flushingSoon(driver.forgetKernel()),
    unpersist: (planId, names) => flushingSoon(driver.unpersist(planId, names)),
    dropDataset: (key) => flushingSoon(driver.dropDataset(key)),
    dropKeptResults: (options) => flushingSoon(driver.dropKeptResults(options)),
    memoryReport: () => driver.memoryReport(),
    flushEvents: () => events.flush(),
    configure: (changed) => flushingSoon(driver.configure(changed)),
    failJobs: (message) => driver.failJobs(message),
    noteHeartbeat: (id, speed) => flushingSoon(driver.scheduler.noteHeartbeat(id, speed)),
    noteSlowdown: (executor, slowdown) => events.emit({ type: 'executor-slowed', executor, slowdown }),
    isWorking: (id) => driver.scheduler.isWorking(id),
    executorLost: (id, loss) => driver.executorLost(id, loss),
    executorGone(id) {
      driver.executorGone(id);
      ports.get(id)?.close();
      ports.delete(id);
    },
    connectExecutor(id, port, speed) {
      const provider = driver.addExecutor(id, connect<ExecutorLink>(port), speed);
      serve<MemoryProvider & ServiceRelay>(port, {
        requestMemory: (...request) => provider.requestMemory(...request),
        relayCall: (name, request, buffer) => void deliverReply(callService(name, request), buffer),
      });
      ports.set(id, port);
    },
    addInlineExecutor(id, readFile) {
      // Turns that are asked for together may come in any order, and a batch that is sent ahead must come second.
      let lastTurn = Promise.resolve();
      const takeTurn = (): Promise<void> => (lastTurn = lastTurn.then(nextTurn));
      const link: ExecutorLink = {
        runBatch: (batch) => takeTurn().then(() => executor.runBatch(batch)),
        runShift: (order) => takeTurn().then(() => executor.runShift(order)),
      };
      // The driver shares this thread, and can do nothing during a shift.
      const timing = { ...THREAD_TIMING, maxMilliseconds: MIN_SHIFT_MS };
      const executor: Executor = new Executor(heap, driver.addExecutor(id, link, 1), readFile, timing);
    },
  };
}

export interface DriverThread {
  start(start: DriverStart, port: MessagePort): void;
}

/** The driver in a worker of its own, for cluster mode. */
export function runDriverThread(threadPort: MessagePort): void {
  serve<DriverThread>(threadPort, {
    start: (start, port) => serve<DriverServer>(port, createDriverServer(start, connect<DriverCallbacks>(port))),
  });
}
