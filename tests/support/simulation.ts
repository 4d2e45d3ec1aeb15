import { setImmediate as settle } from 'node:timers/promises';
import { uniformRandom } from '../../bench/harness/generators.ts';
import { createApi } from '../../src/api/index.ts';
import { Session } from '../../src/api/session/session.ts';
import { CheckpointStore } from '../../src/engine/core/cluster/checkpoint-store.ts';
import { Driver } from '../../src/engine/core/driver/driver.ts';
import { EventLog } from '../../src/engine/core/events/event-log.ts';
import { Executor } from '../../src/engine/core/executor/executor.ts';
import { createSharedMemory, Heap, HEAP_START } from '../../src/engine/core/memory/heap.ts';
import { flattenPlan } from '../../src/engine/core/plan/traversal.ts';

// One for all simulations, as in the product. What the last one left there is a source of dirt for the next.
const heap = new Heap(createSharedMemory());
heap.growTo(HEAP_START + 2 ** 21);

const MAX_SIMULATED_MS = 600_000;

/**
 * The real driver and real executors on one thread, with a fake clock and network. One seed fixes every delay, and so
 * the order of all messages, and every kill. A killed executor may still run its batch, and scribbles over its memory.
 */
export class Simulation {
  log = new EventLog();
  kills = 0;
  messages = 0;
  memoryRequests = 0;
  /** Kills to come. Each hits while a batch is out. */
  killsLeft = 0;
  killChance = 0.05;
  now = 0;
  /** A shift runs in one piece, so shifts take their times one after another from this. */
  shiftTime = 0;
  /** Set to a promise, it stands for a main thread that is behind with the log. */
  logBacklog = undefined;
  timers = [];
  executors = new Map();
  lastExecutorId = 0;

  constructor({ seed = 1, executors = 2, scheduler = 'priority', memory = 2 ** 26, slowdown = [], taskMs }) {
    this.random = uniformRandom(seed);
    this.taskMs = taskMs ?? (() => (this.random() < 0.1 ? 30 : 2) * this.random());
    this.driver = new Driver(
      { scheduler, memory },
      {
        heap,
        random: this.random,
        callService: async (_name, request) => this.session.engine.checkpoints.answer(request, heap),
        firstJobId: 1,
        clock: { now: () => this.now, after: (delay, callback) => this.after(delay, callback) },
        emit: (event, time = this.now) => this.log.append([{ ...event, time }]),
        logBacklog: () => this.logBacklog,
        openFile: (name) => Promise.reject(new Error(`A simulation has no file ${name}.`)),
        terminateExecutor: (id) => this.kill(id),
      },
    );
    for (let place = 0; place < executors; place++) this.addExecutor(slowdown[place] ?? 1);
    this.session = new Session(this.engineClient(), {
      notify() {},
      display() {},
      print() {},
      noteCollection() {},
      checkStopped() {},
    });
    this.api = createApi(this.session);
  }

  engineClient() {
    const { driver } = this;
    return {
      driver,
      // The garbage collector would drop blocks at a moment that no seed replays.
      checkpoints: new CheckpointStore(() => {}),
      submit: (plan, origin) => driver.run(structuredClone({ plan: flattenPlan(plan), origin })),
      async readResult(job, _holdsMemory, read) {
        try {
          return await read(heap);
        } finally {
          driver.releaseResult(job);
        }
      },
    };
  }

  after(delay, callback) {
    const timer = { at: this.now + delay, callback };
    this.timers.push(timer);
    return () => void (this.timers = this.timers.filter((other) => other !== timer));
  }

  addExecutor(slowdown) {
    const id = ++this.lastExecutorId;
    const state = { slowdown, alive: true, gone: false, busyUntil: 0 };
    const runBatch = (batch) =>
      new Promise((resolve) => {
        this.messages++;
        const sent = structuredClone(batch);
        const durations = batch.tasks.map((task) => this.taskMs(task) * state.slowdown);
        const total = durations.reduce((a, b) => a + b);
        const start = Math.max(this.now, state.busyUntil);
        const deadline = (state.busyUntil = start + total + 0.2 * this.random());
        if (this.killsLeft > 0 && this.random() < this.killChance) this.scheduleKill(deadline - this.now);
        this.after(start - this.now + total * this.random(), async () => {
          if (state.gone) return;
          const reply = structuredClone(await state.executor.runBatch(sent));
          reply.results.forEach((result, i) => (result.milliseconds = durations[i]));
          this.after(Math.max(0, deadline - this.now), () => resolve({ ...reply, start }));
        });
      });
    const runShift = (order) =>
      new Promise((resolve) => {
        this.messages++;
        const sent = structuredClone(order);
        this.after(0.2 * this.random(), async () => {
          if (state.gone) return;
          this.shiftTime = Math.max(this.shiftTime, this.now);
          state.isInShift = true;
          const reply = structuredClone(await state.executor.runShift(sent));
          state.isInShift = false;
          this.after(this.shiftTime - this.now + 0.2 * this.random(), () => resolve(reply));
        });
      });
    const provider = this.driver.addExecutor(id, { runBatch, runShift }, 1 / slowdown);
    const requestMemory = (...request) => {
      if (!state.alive) throw new Error('The driver does not answer the dead.');
      this.memoryRequests++;
      provider.requestMemory(...request);
    };
    const readFile = () => Promise.reject(new Error('No files here.'));
    state.executor = new Executor(heap, { requestMemory }, readFile, this.shiftTiming(id, state));
    this.executors.set(id, state);
  }

  /** An executor reads its clock as each of a loop's tasks starts and ends, so that is where it is killed. */
  shiftTiming(id, state) {
    const { random } = this;
    return {
      now: () => {
        if (!state.isInShift) return this.now;
        if (state.alive && this.killsLeft > 0 && random() < this.killChance / 2) {
          this.killsLeft--;
          this.kill(id);
        }
        return (this.shiftTime += random() * state.slowdown);
      },
      sleep: (_words, _index, _value, milliseconds) => (this.shiftTime += milliseconds),
      get maxMilliseconds() {
        return 20 * random();
      },
    };
  }

  scheduleKill(within) {
    this.killsLeft--;
    this.after(within * this.random(), () => {
      const alive = this.driver.scheduler.aliveExecutors();
      if (alive.length > 0) this.kill(alive[Math.floor(this.random() * alive.length)]);
    });
  }

  kill(id) {
    const state = this.executors.get(id);
    if (!state.alive) return;
    state.alive = false;
    this.kills++;
    this.driver.executorLost(id, { cause: 'the simulation killed it', planned: false });
    if (this.random() < 0.5) this.ignoreCancellation(state);
    this.after(50 * this.random(), () => {
      this.scribble(state);
      state.gone = true;
      this.driver.executorGone(id);
    });
    this.after(50 * this.random(), () => this.addExecutor(state.slowdown));
  }

  /** As a task does that is deep in a loop when its worker is terminated. */
  ignoreCancellation({ executor }) {
    const createContext = executor.createContext.bind(executor);
    executor.createContext = (partition) => ({ ...createContext(partition), checkCancelled() {} });
  }

  scribble({ executor }) {
    for (const { offset, bytes } of executor.memory.spare.takeAll()) {
      heap.view({ $slice: 'i32', offset, length: Math.min(bytes, 16_384) / 4, allocation: offset }).fill(-1);
    }
  }

  /** Runs time forward until `work` has settled and nothing more is due. Throws if it never would settle. */
  async run(work) {
    let settled = false;
    const result = work(this.api);
    const noteSettled = () => (settled = true);
    result.then(noteSettled, noteSettled);
    const limit = this.now + MAX_SIMULATED_MS;
    for (await settle(); this.timers.length > 0 && this.now < limit; await settle()) {
      const next = this.timers.reduce((a, b) => (b.at < a.at ? b : a));
      this.timers.splice(this.timers.indexOf(next), 1);
      this.now = next.at;
      await next.callback();
    }
    if (!settled) throw new Error(`The work hangs at ${this.now} ms.`);
    return result;
  }

  /** Bytes that neither a block nor a living executor accounts for, once every block is dropped. */
  leakedBytes() {
    this.driver.dropKeptResults({ cached: true });
    const { memory } = this.driver.state.store;
    const reserved = this.driver.scheduler.aliveExecutors().map((id) => memory.reservations.get(id).bytes);
    return memory.usedBytes - reserved.reduce((a, b) => a + b, 0);
  }

  attempts() {
    return this.log.jobs.flatMap((job) => job.stages).flatMap((stage) => stage.tasks);
  }
}
