import { KIND_BY_LANGUAGE, parseNotebook } from './parse.ts';
import { writeNotebook } from './write.ts';

const KINDS_BEFORE_PYTHON = new Map([...KIND_BY_LANGUAGE].filter(([, kind]) => kind !== 'python'));

/**
 * Migrates text that was stored when `python` fences were prose, by putting the prose that has one between markers.
 * It then parses to the cells that it had. Text with no such fence is not changed.
 */
export function keepPythonAsProse(markdown: string): string {
  return /(```|~~~)[ \t]*py/i.test(markdown) ? writeNotebook(parseNotebook(markdown, KINDS_BEFORE_PYTHON)) : markdown;
}
