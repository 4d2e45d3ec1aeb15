import { constants } from 'node:os';
import { CancelledError } from '../../engine/core/common/errors.ts';
import { removeOwnTemporaryFiles } from '../../engine/core/host/temporary-files.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const waiting: ((exitCode: number) => void)[] = [];

function onSignal(signal: NodeJS.Signals): void {
  if (waiting.length > 0) return waiting.splice(0).forEach((resolve) => resolve(128 + constants.signals[signal]));
  removeOwnTemporaryFiles();
  process.off(signal, onSignal);
  process.kill(process.pid, signal);
}

/** From now on, a signal that no command is waiting for removes the temporary files before it ends the process. */
export function handleSignals(): void {
  for (const name of SIGNALS) process.on(name, onSignal);
}

/** Resolves at the first Ctrl-C, `kill` or hang-up, with the exit code that a shell expects. A second one ends the process at once. */
export function whenInterrupted(): Promise<number> {
  return new Promise((resolve) => waiting.push(resolve));
}

/** Resolves when the reader of standard output has gone, as `head` does, or the output cannot be written. */
export function whenOutputCloses(): Promise<number> {
  return new Promise((resolve) => {
    process.stderr.on('error', () => {});
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') console.error(`The output cannot be written: ${error.message}`);
      resolve(error.code === 'EPIPE' ? 128 + constants.signals.SIGPIPE : 1);
    });
  });
}

/** Gives the exit code of `work`, or the one that a shell expects if Ctrl-C or `kill` ended it. */
export async function untilInterrupted(work: (signal: AbortSignal) => Promise<number>): Promise<number> {
  const controller = new AbortController();
  const { signal } = controller;
  void whenInterrupted().then((exitCode) => controller.abort(exitCode));
  return work(signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    console.error(new CancelledError().message);
    return signal.reason as number;
  });
}
