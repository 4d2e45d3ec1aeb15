import type { Thread, ThreadHost } from './host.ts';

const START_TIMEOUT_MS = 60_000;

interface StartMessage {
  port: MessagePort;
  /** The thread's own lock, after those of the threads that started it. */
  lockNames: string[];
}

// Absent on plain HTTP, where no memory is shared and so nothing depends on when a thread is gone.
const locks: LockManager | undefined = navigator.locks;
let ownLockNames: string[] = [];

/**
 * A browser never says that a worker has ended, and a busy one outlives `terminate()` by seconds. So each worker holds
 * a Web Lock of its own, and a share of its own and its ancestors' family locks. It is gone when both of its locks can
 * be taken exclusively. The family lock is requested second, since a waiting request would block a new child's share.
 */
export function browserThreads<Role extends string>(createWorker: (role: Role) => Worker): ThreadHost<Role> {
  async function spawn(role: Role): Promise<Thread> {
    const worker = createWorker(role);
    const { port1, port2 } = new MessageChannel();
    const lockName = `kindling-thread-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
    const message: StartMessage = { port: port2, lockNames: [...ownLockNames, lockName] };
    await nextMessage(worker, role);
    worker.postMessage(message, [port2]);
    await nextMessage(worker, role);

    const terminated = new AbortController();
    const ended = locks
      ? locks.request(lockName, () => locks.request(familyOf(lockName), () => {}))
      : new Promise((resolve) => terminated.signal.addEventListener('abort', resolve));
    const terminate = (): void => {
      worker.terminate();
      terminated.abort();
    };
    return { port: port1, gone: ended.then(() => 'its thread ended'), terminate };
  }
  return { spawn };
}

function familyOf(lockName: string): string {
  return `${lockName}-family`;
}

/** A starting worker sends two: when it listens, and when it holds its locks. */
function nextMessage(worker: Worker, role: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (cause: string): void => {
      clearTimeout(timer);
      worker.terminate();
      reject(new Error(`The ${role} could not start: ${cause}. Reload the page to try again.`));
    };
    const timer = setTimeout(() => fail('it did not answer'), START_TIMEOUT_MS);
    worker.onerror = (event) => fail(event.message || 'its script did not load');
    worker.onmessage = () => {
      clearTimeout(timer);
      worker.onerror = worker.onmessage = null;
      resolve();
    };
  });
}

/** The other end of `Thread.port`, for a worker's entry point. */
export async function acceptBrowserPort(): Promise<MessagePort> {
  const { port, lockNames } = await new Promise<StartMessage>((resolve) => {
    addEventListener('message', (event) => resolve(event.data), { once: true });
    postMessage('listening');
  });
  ownLockNames = lockNames;
  const held = [...lockNames.slice(-1), ...lockNames.map(familyOf)];
  if (locks) await Promise.all(held.map((name) => holdForLife(locks, name)));
  postMessage('ready');
  return port;
}

function holdForLife(manager: LockManager, name: string): Promise<void> {
  return new Promise((resolve, reject) => {
    manager.request(name, { mode: 'shared' }, () => new Promise(() => resolve())).catch(reject);
  });
}
