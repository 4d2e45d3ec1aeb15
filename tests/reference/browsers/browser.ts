import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** One tab with a fresh profile: the little that the journeys need from each browser's own protocol. */
export interface Browser {
  /** Starts to load the address, and does not wait. */
  goto(url: string): Promise<unknown>;
  /** Evaluates an expression in the page, and awaits it. Its value must be JSON. */
  evaluate(expression: string): Promise<unknown>;
  close(): Promise<void>;
}

export interface LaunchOptions {
  /** The host and port of the proxy that gets every request but those to 127.0.0.1. */
  proxy: string;
}

export const WINDOW = { width: 1280, height: 900 };

/** Long enough for a loaded machine. */
export const TIMEOUT_MS = 180_000;

export function findOnPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}
