// The records of one split, as texts. They come from a file, or from a partition of strings.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { STRING } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import { afterLineBreak, endOfLine, isUtf8 } from '../input/bytes.ts';
import { excerpt, fileError, RECORD_TOO_LONG } from '../input/errors.ts';
import type { Source } from '../input/source.ts';
import { withLines, type Lines, type Range } from '../input/splits.ts';
import { readSeparated, type TextLines } from '../text/lines.ts';
import type { Remark, SplitNotes } from './notes.ts';

export type RecordSplit = (Range & { source: Source }) | { strings: Batch };

export const lenientUtf8 = new TextDecoder('utf-8', { ignoreBOM: true });

const REPLACEMENT = '\ufffd';
const NOT_UTF8: Remark = [
  `has bytes that are not UTF-8, which became ${REPLACEMENT}`,
  "Name the file's encoding, as in option('encoding', 'windows-1252').",
];

export abstract class Records {
  /** Those that have been passed. */
  lines = 0;
  /** Where the latest record starts. */
  line = 0;
  /** Whether the bytes ended inside the latest record. */
  isUnfinished = false;
  private readonly notes: SplitNotes['notes'] = new Map();

  abstract next(): string | undefined;

  /** About the latest record. */
  note([finding, advice]: Remark, text: string): void {
    const known = this.notes.get(finding);
    if (known) known.count++;
    else this.notes.set(finding, { advice, count: 1, line: this.line, excerpt: excerpt(text) });
  }

  report(): SplitNotes {
    return { lines: this.lines, notes: this.notes };
  }

  protected decode(bytes: Uint8Array, start: number, end: number): string {
    const text = lenientUtf8.decode(bytes.subarray(start, end));
    if (text.includes(REPLACEMENT) && !isUtf8(bytes, start, end)) this.note(NOT_UTF8, text);
    return text;
  }
}

class ListedRecords extends Records {
  constructor(
    private readonly count: number,
    private readonly textAt: (record: number) => string,
    private readonly hasReplacements = false,
  ) {
    super();
  }

  next(): string | undefined {
    if (this.lines === this.count) return undefined;
    const text = this.textAt((this.line = this.lines++));
    if (this.hasReplacements && text.includes(REPLACEMENT)) this.note(NOT_UTF8, text);
    return text;
  }
}

export function recordsOfLines({ bytes, bounds, hasReplacements }: TextLines): Records {
  const textAt = (i: number): string => lenientUtf8.decode(bytes.subarray(bounds[2 * i], bounds[2 * i + 1]));
  return new ListedRecords(bounds.length / 2, textAt, hasReplacements);
}

/** Whether the record goes on after this line. `isOpen` says whether it did after the line before. */
export type Continues = (line: string, isOpen: boolean) => boolean;

export class LineRecords extends Records {
  readonly bytes: Uint8Array;
  readonly limit: number;
  position: number;

  constructor(
    { bytes, start, limit }: Lines,
    private readonly continues?: Continues,
  ) {
    super();
    [this.bytes, this.position, this.limit] = [bytes, start, limit];
  }

  next(): string | undefined {
    if (this.position >= this.limit) return undefined;
    this.line = this.lines;
    let line = this.nextLine();
    let text = line;
    for (let isOpen = false; this.continues?.(line, isOpen); isOpen = true) {
      this.isUnfinished = this.position >= this.bytes.length;
      if (this.isUnfinished) return endOfLine(this.bytes, this.position - 1) < this.position ? `${text}\n` : text;
      text += `\n${(line = this.nextLine())}`;
    }
    return text;
  }

  private nextLine(): string {
    const { bytes, position } = this;
    const end = endOfLine(bytes, position);
    this.position = afterLineBreak(bytes, end);
    this.lines++;
    return this.decode(bytes, position, end);
  }
}

/** Gives a way to go through the records, which may be used again. With `continues`, the split holds whole records. */
export async function openRecords(
  task: TaskContext,
  split: RecordSplit,
  lineSep: string | undefined,
  continues?: Continues,
): Promise<() => Records> {
  if ('strings' in split) {
    const { rows, columns } = split.strings;
    const valueAt = valueReader(task.heap, columns[0], STRING);
    return () => new ListedRecords(rows, (row) => (valueAt(row) as string | null) ?? '');
  }
  if (lineSep !== undefined) {
    const separated = await readSeparated(task, { ...split, isLenient: true }, lineSep);
    return () => recordsOfLines(separated);
  }
  const lines = await withLines(task, split.source, split, (read) => read);
  if (lines.isCutShort) throw fileError(split.source.name, RECORD_TOO_LONG.replace('this line', 'a line'));
  return () => new LineRecords(lines, continues);
}
