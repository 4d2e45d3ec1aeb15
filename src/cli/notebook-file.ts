import { readFile } from 'node:fs/promises';
import { KindlingError } from '../engine/core/common/errors.ts';
import type { Cell } from '../notebook/cell.ts';
import { parseNotebook } from '../notebook/format/parse.ts';

const READ_FAILURES = new Map<string | undefined, string>([
  ['ENOENT', 'there is no such file. Check its name and folder'],
  ['EISDIR', 'it is a folder. Name a Markdown file in it'],
  ['ERR_ENCODING_INVALID_ENCODED_DATA', 'it is not UTF-8 text. Save it as Markdown in UTF-8'],
]);

export async function readNotebook(file: string): Promise<Cell[]> {
  return parseNotebook(await readNotebookFile(file));
}

export async function readNotebookFile(file: string): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new KindlingError(`The notebook "${file}" cannot be read: ${READ_FAILURES.get(code) ?? message}.`);
  }
}
