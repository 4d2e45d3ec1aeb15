import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { packColumn } from '../../../engine/data/columns/build.ts';
import { integerBits } from '../../../engine/data/columns/data-types.ts';
import type { Batch, Column } from '../../../engine/data/columns/types.ts';
import type { Evidence } from '../fields/evidence.ts';
import { withLines, type Lines } from '../input/splits.ts';
import type { ParsedSplit, SplitInput } from '../scan/split-reader.ts';
import { readIntegerRows } from './integer-rows.ts';
import { SplitParser, type ParseOptions, type Turns } from './split-parser.ts';
import { guessStart, LOOK_BEHIND_BYTES } from './split-start.ts';

/** What a split's values say about the column at `position` in the table. */
export interface ColumnFindings {
  position: number;
  evidence: Evidence;
  turns: Turns;
}

export interface SplitFacts {
  /** Absent if it has no rows. */
  endsWithTotals?: boolean;
  hasQuotedBreaks: boolean;
}

type Parsed = ParsedSplit<ColumnFindings[], SplitFacts>;

const MAX_TOTALS_BYTES = 4096;

function endsWithTotals(bytes: Uint8Array): boolean {
  const lastLine = new TextDecoder()
    .decode(bytes.subarray(-MAX_TOTALS_BYTES))
    .trimEnd()
    .split(/[\r\n]/)
    .at(-1)!;
  return /^[",;\t]*(grand )?(totals?|sum):?[",;\t]/i.test(lastLine);
}

function packRows(task: TaskContext, { isKept }: ParseOptions, { buffer, parsers }: SplitParser): Batch {
  const texts = parsers.map((column) => column.finish(task.heap));
  const columns = parsers.flatMap(({ type, spec: { declaredType } }, i): Column | [] => {
    if (!isKept[i]) return [];
    if (declaredType?.kind === 'decimal') return packColumn(task, declaredType, buffer.valuesOf(i));
    if (declaredType?.kind === 'float') buffer.roundToFloats(i);
    const packed = buffer.pack(task, i, type.kind);
    const dictionary = texts[i];
    if (!dictionary) return packed;
    const { values, nulls } = packed;
    return {
      encoding: 'dictionary',
      codes: values as Slice<'i32'>,
      dictionary,
      ...(nulls && { nulls }),
    };
  });
  return { rows: buffer.rows, columns };
}

function parseLines(task: TaskContext, options: ParseOptions, lines: Lines): Parsed | undefined {
  let parser = new SplitParser(task, options, lines);
  const withReport = ({ rows, columns }: Batch): Parsed => {
    const { parsers, scanner, faults, turns } = parser;
    task.rows = rows;
    const report = {
      start: lines.offset + lines.start,
      next: lines.offset + scanner.position,
      rows,
      faults: { ...faults, lines: scanner.lines },
      found: parsers.map(({ evidence }, i) => ({ position: options.positions[i], evidence, turns: turns[i] })),
      facts: {
        endsWithTotals: rows > 0 ? endsWithTotals(lines.bytes.subarray(lines.start, scanner.position)) : undefined,
        hasQuotedBreaks: scanner.hasQuotedBreaks,
      },
    };
    return { rows, columns, report };
  };

  const request = { width: options.names.length, limit: lines.limit, isKept: options.isKept };
  const integers = !lines.isCutShort && readIntegerRows(task, parser.scanner, parser.parsers, request);
  if (integers) return withReport(integers);

  if (!parser.parse()) return undefined;
  // An integer beyond its type is rare, so its row is looked for only once it is known to be there.
  const overflows = options.columns.map(({ declaredType }, i) => {
    const bits = declaredType ? integerBits(declaredType) : 0;
    return bits > 0 && bits < 64 && !parser.buffer.fitsBits(i, bits);
  });
  if (overflows.includes(true)) {
    parser = new SplitParser(task, options, lines, overflows);
    parser.parse();
  }
  return withReport(packRows(task, options, parser));
}

/** Only text has line breaks in quotes. Any that the types did not foresee make a wrong guess, which the driver corrects. */
function mayHaveQuotedBreaks({ dialect, names, typedFields }: ParseOptions): boolean {
  return dialect.quote !== '' && typedFields.length < names.length;
}

/** Parses the records that start in a split, assuming that it finds the first of them and that `types` are right. */
export const parseSplit = defineTask(
  'files.parseDelimited',
  (task, options: ParseOptions, { source, from, to, start }: SplitInput) => {
    if (start !== undefined) {
      const range = { from: start, to: Math.max(start, to) };
      return withLines(task, source, range, (lines) => parseLines(task, options, lines));
    }
    const parseFromGuess = (lines: Lines): Parsed | undefined => {
      const guess = guessStart(lines, options.dialect);
      return guess === undefined ? undefined : parseLines(task, options, { ...lines, start: guess });
    };
    return withLines(task, source, { from, to }, parseFromGuess, mayHaveQuotedBreaks(options) ? LOOK_BEHIND_BYTES : 0);
  },
);
