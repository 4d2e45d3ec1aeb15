import { classify, FITS_DATE, meansMissing, SHOWS, type Conventions } from '../fields/evidence.ts';
import { inFile } from '../input/errors.ts';
import type { Lines } from '../input/splits.ts';
import type { Candidate } from '../rows/roles.ts';
import { FIELD, RecordScanner, type Dialect } from './scanner.ts';

/** The first lines of a file, from which its layout is guessed. */
export interface Head extends Lines {
  name: string;
  /** The number of the line at `start`. */
  line: number;
}

export interface SampledRecord {
  line: number;
  start: number;
  /** Where the next line starts, and its number. */
  next: { start: number; line: number };
  fields: string[];
  quoted: boolean[];
  filledCount: number;
}

const SAMPLED_RECORDS = 200;

function textsOf(scanner: RecordScanner, count: number): string[] {
  const texts: string[] = [];
  for (let field = 0; field < count; field++) texts.push(scanner.text(field));
  return texts;
}

function scanRecords(head: Head, dialect: Dialect, maxRecords: number): SampledRecord[] {
  const scanner = new RecordScanner(head.bytes, head.start, dialect);
  const records: SampledRecord[] = [];
  while (scanner.position < head.limit && records.length < maxRecords) {
    const start = scanner.position;
    const line = head.line + scanner.lines;
    const scanned = scanner.next();
    if (scanned === 'unclosed') scanner.skipLine();
    if (scanned !== 'record') continue;
    const length = Math.min(scanner.fieldCount, scanner.starts.length);
    const fields = inFile(head.name, () => textsOf(scanner, length), line);
    const quoted = fields.map((_, field) => scanner.forms[field] !== FIELD.bare);
    const next = { start: scanner.position, line: head.line + scanner.lines };
    records.push({ line, start, next, fields, quoted, filledCount: scanner.filledCount });
  }
  return records;
}

/** Guessing a layout asks for the same records several times. */
const samples = new WeakMap<Uint8Array, Map<string, SampledRecord[]>>();

export function sampleRecords(head: Head, dialect: Dialect, maxRecords = SAMPLED_RECORDS): SampledRecord[] {
  const known = samples.get(head.bytes) ?? new Map<string, SampledRecord[]>();
  const key = JSON.stringify([head.start, head.limit, head.line, dialect, maxRecords]);
  const records = known.get(key) ?? scanRecords(head, dialect, maxRecords);
  samples.set(head.bytes, known.set(key, records));
  return [...records];
}

/** A range of the head, by default all of it. It may hold comments or titles, so invalid UTF-8 is allowed. */
export function textOf(head: Head, start = head.start, end = head.limit): string {
  return new TextDecoder().decode(head.bytes.subarray(start, end));
}

/** The lines in a range of the head that are not blank. */
export function linesBetween(head: Head, start: number, end: number): string[] {
  return firstLines(textOf(head, start, end), Infinity);
}

export const COMMENT_LINE = /^[#%]/;

/** Up to `count` lines that are neither blank nor `skipped`. */
export function firstLines(text: string, count: number, skipped?: RegExp): string[] {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/[^\r\n]+/g)) {
    if (line.trim() !== '' && !skipped?.test(line) && lines.push(line) === count) break;
  }
  return lines;
}

/** The most common number of fields. A tie goes to the earliest. */
export function commonWidth(records: SampledRecord[]): number {
  const counts = new Map<number, number>();
  for (const { fields } of records) counts.set(fields.length, (counts.get(fields.length) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [0, 0])[0];
}

const PLAIN: Conventions = { separator: '\t', quotesAll: false };

/** Whether a field is a number, a date or a boolean, which a column's name seldom is. */
export function looksTyped(text: string): boolean {
  if (/^\d+$/.test(text)) return true;
  const bits = classify(text, PLAIN);
  return bits & SHOWS.accountingNegative ? (bits & SHOWS.fraction) !== 0 : bits !== 0;
}

export function looksDated(text: string): boolean {
  return (classify(text, PLAIN) & FITS_DATE) !== 0;
}

/** Seconds or milliseconds since 1970, from 1973 on. */
const EPOCH_TIME = /^\d{9,13}(\.\d+)?$/;
const MIN_TYPED_SHARE = 0.8;

/** A column's values that are not missing. */
export function valuesOf(records: SampledRecord[], field: number): string[] {
  return records.map(({ fields }) => fields[field] ?? '').filter((text) => !meansMissing(text));
}

/** What most of a column's values are, or undefined if it has none. */
export function mostlyHolds(records: SampledRecord[], field: number): Candidate['holds'] | undefined {
  const values = valuesOf(records, field);
  if (values.length === 0) return undefined;
  const typed = values.filter(looksTyped);
  if (typed.length < values.length * MIN_TYPED_SHARE) return 'other';
  if (typed.every((text) => EPOCH_TIME.test(text))) return 'times';
  return typed.every(looksDated) ? 'dates' : 'numbers';
}

/** Any separator that the reader might guess, a quote, a line break, or what would be trimmed or start a comment or a formula. */
const MISLEADING = /[,;|\t"\r\n]|::|^[\s#%\\<{[*=+@-]|\s$|^sep=|^graph\s*(\[|$)/i;

/** Whether text must be quoted to be read back as the same text. */
export function needsQuotes(text: string, columns: number): boolean {
  return MISLEADING.test(text) || meansMissing(text) || looksTyped(text) || (columns === 1 && text.includes(' '));
}
