import { systemClock } from '../host/clock.ts';
import type { ReadFile, ThreadHost } from '../host/host.ts';
import { connect, serve, transfer, whileAlive, type Reachable } from '../host/rpc.ts';
import { createDriverServer } from './driver-server.ts';
import type { DriverServer, DriverCallbacks, DriverStart, DriverThread, JobRunner } from './driver-server.ts';
import { ExecutorPool } from './executor-pool.ts';
import { watchExecutors } from './heartbeats.ts';
import type { ClusterSettings } from './settings.ts';

/** A driver with its executors. The modes differ only in which thread makes it, and where it puts the driver. */
export interface Deployment extends JobRunner {
  configure(settings: ClusterSettings): void;
  kill(id: number, cause: string): void;
  slotOf(id: number): number;
  /** Fails running jobs, and resolves when none of its threads can touch the memory any more. */
  stop(cause: string): void;
}

export interface DeploymentStart extends DriverStart {
  settings: ClusterSettings;
  firstExecutorId: number;
}

/** What a deployment needs from the main thread. */
export interface DeploymentCallbacks extends Pick<DriverCallbacks, 'openFile' | 'callService' | 'record'> {
  driverLost(cause: string): void;
}

/** The names of a job runner's methods, for passing them on to another thread. */
const JOB_RUNNER_METHODS = [
  'run',
  'runAbridged',
  'releaseResult',
  'cancel',
  'forgetKernel',
  'unpersist',
  'dropDataset',
  'dropKeptResults',
  'memoryReport',
  'flushEvents',
] as const satisfies readonly (keyof JobRunner)[];

/** A job runner that hands every call to the one that `find` gives at the time. */
export function forwardJobs(find: () => Reachable<JobRunner> | Promise<Reachable<JobRunner>>): Reachable<JobRunner> {
  const forward =
    (name: keyof JobRunner) =>
    async (...args: never[]) =>
      ((await find())[name] as (...args: never[]) => unknown)(...args);
  return Object.fromEntries(JOB_RUNNER_METHODS.map((name) => [name, forward(name)])) as Reachable<JobRunner>;
}

function endedBecause(cause: string): string {
  return `The job was ended because ${cause}. Run the cell again.`;
}

export async function deploy(
  start: DeploymentStart,
  threads: ThreadHost,
  callbacks: Reachable<DeploymentCallbacks>,
): Promise<Reachable<Deployment>> {
  const { mode, executors, slowdown } = start.settings;
  const driverCallbacks = callbacksForDriver(callbacks, (id, cause) => pool.kill(id, cause));
  const { driver, endDriver } =
    mode === 'cluster'
      ? await startDriverThread(start, threads, driverCallbacks, (cause) => callbacks.driverLost(cause))
      : { driver: createDriverServer(start, driverCallbacks), endDriver: async () => {} };
  const pool: ExecutorPool = new ExecutorPool(threads, start.memory, driver, start.firstExecutorId);
  const stopWatching = mode === 'local' ? () => {} : watchExecutors(pool, driver, systemClock);

  const deployment: Reachable<Deployment> = {
    ...forwardJobs(() => driver),
    async run(request) {
      if (pool.executors.length === 0) await pool.refill();
      return driver.run(request);
    },
    async runAbridged(request) {
      if (pool.executors.length === 0) await pool.refill();
      return driver.runAbridged(request);
    },
    async configure(settings) {
      await driver.configure(settings);
      await pool.resize(settings.executors, settings.slowdown);
    },
    kill: (id, cause) => pool.kill(id, cause),
    slotOf: (id) => pool.slotOf(id),
    async stop(cause) {
      stopWatching();
      await driver.failJobs(endedBecause(cause));
      await pool.shutDown(cause);
      await driver.flushEvents();
      await endDriver();
    },
  };
  try {
    await pool.resize(executors, slowdown);
  } catch (error) {
    await deployment.stop('the executors could not start');
    throw error;
  }
  return deployment;
}

/** For a page that cannot share memory: the driver and one executor, both on this thread. */
export function deployOnOneThread(
  start: DeploymentStart,
  readFile: ReadFile,
  callbacks: Reachable<DeploymentCallbacks>,
): Reachable<Deployment> {
  const driver = createDriverServer(
    start,
    callbacksForDriver(callbacks, () => {}),
  );
  driver.addInlineExecutor(start.firstExecutorId, readFile);
  return {
    ...forwardJobs(() => driver),
    configure: (settings) => driver.configure(settings),
    slotOf: () => 0,
    kill() {
      throw new Error('This page runs on one thread, so its only executor cannot be killed.');
    },
    async stop(cause) {
      driver.failJobs(endedBecause(cause));
      await driver.flushEvents();
    },
  };
}

function callbacksForDriver(
  callbacks: Reachable<DeploymentCallbacks>,
  terminateExecutor: (id: number, cause: string) => void | Promise<void>,
): Reachable<DriverCallbacks> {
  return {
    openFile: (name) => callbacks.openFile(name),
    callService: (name, request) => callbacks.callService(name, request),
    record: (events) => callbacks.record(events),
    terminateExecutor,
  };
}

async function startDriverThread(
  start: DriverStart,
  threads: ThreadHost,
  callbacks: Reachable<DriverCallbacks>,
  onLost: (cause: string) => unknown,
): Promise<{ driver: Reachable<DriverServer>; endDriver: () => Promise<void> }> {
  const thread = await threads.spawn('driver');
  const { port1, port2 } = new MessageChannel();
  serve(port1, callbacks);
  await connect<DriverThread>(thread.port).start(start, transfer(port2, [port2]));
  let ending = false;
  void thread.gone.then((cause) => ending || onLost(cause));
  return {
    driver: whileAlive<DriverServer>(connect(port1), thread.gone),
    async endDriver() {
      ending = true;
      thread.terminate();
      await thread.gone;
    },
  };
}
