import { parentPort, Worker, type Transferable } from 'node:worker_threads';
import type { Thread, ThreadHost } from './host.ts';

/** Starts worker threads from the built entry points in `folder`. */
export function nodeThreads(folder: URL): ThreadHost<string> {
  const spawn = (role: string): Promise<Thread> =>
    new Promise((resolve, reject) => {
      const worker = new Worker(new URL(`${role}.js`, folder), { execArgv: [] });
      const { port1, port2 } = new MessageChannel();
      let cause = 'its thread ended';
      worker.on('error', (error) => (cause = error.message));
      const gone = new Promise<string>((resolveGone) => worker.once('exit', () => resolveGone(cause)));
      void gone.then(() => reject(new Error(`The ${role} could not start: ${cause}.`)));
      worker.once('message', () => resolve({ port: port1, gone, terminate: () => void worker.terminate() }));
      worker.postMessage(port2, [port2 as unknown as Transferable]);
    });
  return { spawn };
}

/** The other end of `Thread.port`, for a worker's entry point. */
export async function acceptNodePort(): Promise<MessagePort> {
  const port = await new Promise<MessagePort>((resolve) => parentPort!.once('message', resolve));
  parentPort!.postMessage('ready');
  return port;
}
