import { existsSync } from 'node:fs';
import { readFile, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { writeWhole } from '../../engine/core/host/node-files.ts';
import type { Cell } from '../../notebook/cell.ts';
import { parseNotebook } from '../../notebook/format/parse.ts';
import { unrunCodeNotice, whyNotRunnable } from '../../notebook/format/unrun-code.ts';
import { UsageError } from './command.ts';

const READ_FAILURES = new Map<string | undefined, string>([
  ['ENOENT', 'there is no such file. Check its name and folder'],
  ['EISDIR', 'it is a folder. Name a Markdown file in it'],
  ['ERR_ENCODING_INVALID_ENCODED_DATA', 'it is not UTF-8 text. Save it as Markdown in UTF-8'],
]);

/** For the commands that run cells. It refuses a file with none, and prints a notice of code that is not run. */
export async function readNotebook(file: string): Promise<Cell[]> {
  const text = await readNotebookFile(file);
  const cells = parseNotebook(text);
  const refusal = whyNotRunnable(file, text, cells);
  if (refusal) throw new KindlingError(refusal);
  const notice = unrunCodeNotice(file, text);
  if (notice) console.error(notice);
  return cells;
}

export async function readNotebookFile(file: string): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new KindlingError(`The notebook "${file}" cannot be read: ${READ_FAILURES.get(code) ?? message}.`);
  }
}

/** Refuses an output path that is a folder, or the notebook itself. */
export async function checkOutputPath(flag: string, path: string, notebook: string, example: string): Promise<void> {
  const [target, source] = await Promise.all([path, notebook].map((name) => stat(name).catch(() => undefined)));
  if (path === '' || target?.isDirectory()) {
    throw new UsageError(`${flag} takes a file's name, such as ${example}, but it is "${path}".`);
  }
  if (target && target.ino === source?.ino && target.dev === source.dev) {
    throw new UsageError(`${flag} would replace the notebook "${notebook}". Name another file, such as ${example}.`);
  }
}

/** `what` starts the error message, as in "The report". */
export async function writeOutput(what: string, path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(path, new Blob([text]));
  } catch (error) {
    const { message } = error as Error;
    throw new KindlingError(`${what} "${path}" was not written (${message}). Check the folder and the free space.`);
  }
}

/** Refuses output paths that exist. Call it before any work is done. */
export function checkAllFree(paths: readonly string[]): void {
  const taken = paths.find((path) => existsSync(path));
  if (taken === undefined) return;
  throw new KindlingError(`"${taken}" exists already, and nothing is overwritten. Remove it, or choose another --out.`);
}
