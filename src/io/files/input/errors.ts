import { KindlingError } from '../../../engine/core/common/errors.ts';
import { formatBytes } from '../../../engine/core/common/format.ts';
import { MAX_RECORD_BYTES } from './limits.ts';

export function fileError(name: string, message: string, line?: number): KindlingError {
  const place = line === undefined ? name : `${name}, line ${line}`;
  return new KindlingError(`${place}: ${message}`, { file: { name, line } });
}

/** Thrown by code that knows the cause but not the file and line. A caller turns it into a `fileError`. */
export class Unreadable extends Error {}

/** Runs `read`, and adds the file and line to an `Unreadable` that it throws. */
export function inFile<T>(name: string, read: () => T, line?: number): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Unreadable ? fileError(name, error.message, line) : error;
  }
}

export const RECORD_TOO_LONG =
  `this line is longer than the limit of ${formatBytes(MAX_RECORD_BYTES)}. ` +
  'Check that the file is text, with one record on each line.';

export function notInEncoding(encoding: string): string {
  return (
    `the text is not valid ${encoding}. Name the file's encoding, as in { encoding: 'windows-1252' } or ` +
    `{ encoding: 'utf-16le' }, or save it again as UTF-8.`
  );
}

const MAX_EXCERPT_CHARACTERS = 60;

/** A file's text, quoted and shortened for a message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > MAX_EXCERPT_CHARACTERS ? `${text.slice(0, MAX_EXCERPT_CHARACTERS)}…` : text);
}

/** Text as a string in code, for advice that can be pasted into a cell. */
export function literal(text: string): string {
  const json = JSON.stringify(text);
  return /['\\]/.test(json) ? json : `'${text}'`;
}
