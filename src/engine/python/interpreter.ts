import type { PyodideAPI } from 'pyodide';
import { KindlingError } from '../core/common/errors.ts';

export type Interpreter = PyodideAPI;

const IF_FILES_ARE_MISSING = import.meta.env?.SSR
  ? 'Install or build Kindling again.'
  : 'Python is downloaded when it is first used, so check the connection, and apply any update that is ready.';

let started: Promise<Interpreter> | undefined;

/** This thread's Python. Nothing of it is loaded before it is first asked for. A start that failed is tried anew. */
export function interpreter(): Promise<Interpreter> {
  return (started ??= import('./start-interpreter.ts')
    .then(({ startInterpreter }) => startInterpreter())
    .catch((error: Error) => {
      started = undefined;
      const advice =
        error instanceof RangeError
          ? 'The device is short of memory: close other tabs or programs, or use fewer executors.'
          : IF_FILES_ARE_MISSING;
      throw new KindlingError(`${error.message.replace(/\.$/, '')}. ${advice}`);
    }));
}

/** For one that has crashed, which cannot be trusted again. */
export function discardInterpreter(): void {
  started = undefined;
}
