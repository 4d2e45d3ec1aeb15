import { constants } from 'node:os';
import { CancelledError } from '../../engine/core/common/errors.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Resolves at the first Ctrl-C or `kill`, with the exit code that a shell expects. A second one ends the process at once. */
export function whenInterrupted(): Promise<number> {
  return new Promise((resolve) => {
    const interrupt = (signal: NodeJS.Signals): void => {
      // Deferred, because proper-lockfile's signal listener ends the process if it finds that it is the only one.
      setImmediate(() => SIGNALS.forEach((name) => process.off(name, interrupt)));
      resolve(128 + constants.signals[signal]);
    };
    for (const name of SIGNALS) process.on(name, interrupt);
  });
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
