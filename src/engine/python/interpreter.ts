import type { PyodideAPI } from 'pyodide';

export type Interpreter = PyodideAPI;

let started: Promise<Interpreter> | undefined;

/** This thread's Python. Nothing of it is loaded before it is first asked for. */
export function interpreter(): Promise<Interpreter> {
  return (started ??= import('./start-interpreter.ts').then(({ startInterpreter }) => startInterpreter()));
}
