import { existsSync } from 'node:fs';
import { readFile, mkdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { writeWhole } from '../../engine/core/host/node-files.ts';
import { loadNotebook, type LoadedNotebook } from '../../notebook/format/load.ts';
import { unrunCodeNotice, whyNotRunnable } from '../../notebook/format/unrun-code.ts';
import { UsageError } from './command.ts';

const READ_FAILURES = new Map<string | undefined, string>([
  ['ENOENT', 'there is no such file. Check its name and folder'],
  ['EISDIR', 'it is a folder. Name a notebook in it'],
  ['ERR_ENCODING_INVALID_ENCODED_DATA', 'it is not UTF-8 text. Save it in UTF-8'],
]);

/** For the commands that run cells. It refuses a file with none, and prints a notice of code that is not run. */
export async function readNotebook(file: string): Promise<LoadedNotebook> {
  const { text, notebook } = await readNotebookFile(file);
  const refusal = whyNotRunnable(file, text, notebook);
  if (refusal) throw new KindlingError(refusal);
  const notice = notebook.format === 'markdown' && unrunCodeNotice(file, text);
  if (notice) console.error(notice);
  return notebook;
}

export async function readNotebookFile(file: string): Promise<{ text: string; notebook: LoadedNotebook }> {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
    return { text, notebook: loadNotebook(file, text) };
  } catch (error) {
    if (error instanceof KindlingError) throw new KindlingError(`"${file}" cannot be read. ${error.message}`);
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
