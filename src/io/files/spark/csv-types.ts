// `inferSchema`: each column has the first of Spark's types that its values so far all fit.
import { defineTask } from '../../../engine/core/executor/task.ts';
import {
  decimalOf,
  isNumeric,
  isTemporal,
  LONG,
  MAX_PRECISION,
  NULL,
  sameType,
  STRING,
  TIMESTAMP,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { widerType } from '../../../engine/sql/casts/coercion.ts';
import { inSessionZone } from '../../../engine/sql/values/session-zone.ts';
import { SHORTCUT } from '../delimited/column-parser.ts';
import { RowBuffer } from '../delimited/row-buffer.ts';
import { FastColumn, readRows } from './csv-fast-path.ts';
import { fieldReader, fieldsOfRow, nextRow, openCsv, TIME_ALONE } from './csv-records.ts';
import { csvOptionsOf, type CsvOptions } from './options.ts';
import type { Reading } from './reading.ts';
import type { RecordSplit } from './records.ts';

export interface ColumnFinding {
  type: DataType;
  /** A value such as 007, and one such as 12:30, which mean something else as a number or a timestamp. */
  padded?: string;
  timeAlone?: string;
}

/** In the order in which they are tried. */
const KINDS = ['int', 'long', 'decimal', 'double', 'date', 'timestamp', 'boolean'] as const;

/** For a number that has no place after the point, once any exponent is applied. */
function wholeDecimalType(text: string): DataType | undefined {
  const [, whole, fraction = '', exponent = '0'] = /^[+-]?(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (whole === undefined || whole + fraction === '' || fraction.length !== Number(exponent)) return undefined;
  const digits = Math.max(1, (whole + fraction).replace(/^0+/, '').length);
  return digits <= MAX_PRECISION ? decimalOf(digits, 0) : undefined;
}

export function commonCsvType(a: DataType, b: DataType, { times }: CsvOptions): DataType {
  if (a.kind === 'null' || b.kind === 'null' || sameType(a, b)) return a.kind === 'null' ? b : a;
  if (isNumeric(a) && isNumeric(b)) return widerType(a, b)!;
  const hasPattern = times.hasPattern('date') || times.hasPattern('timestamp');
  return isTemporal(a) && isTemporal(b) && !hasPattern ? TIMESTAMP : STRING;
}

/** Gives a function that gives a column's type after one more value. That is `known` itself if it stays. */
function widener(options: CsvOptions, today?: string): (known: DataType, text: string) => DataType {
  const mayBeDate = (text: string): boolean =>
    options.prefersDates && (options.times.hasPattern('date') || /^\d{4}-\d\d-\d\d$/.test(text));
  const tests = KINDS.map((kind): ((text: string) => DataType | undefined) => {
    if (kind === 'decimal') return wholeDecimalType;
    const type = { kind };
    const read = fieldReader(type, options, today);
    return (text) => ((kind !== 'date' || mayBeDate(text)) && read(text) !== undefined ? type : undefined);
  });
  return (known, text) => {
    if (known.kind === 'string') return known;
    for (let i = Math.max(0, KINDS.indexOf(known.kind as 'int')); i < tests.length; i++) {
      const type = tests[i](text);
      if (!type) continue;
      const common = type === known ? known : commonCsvType(known, type, options);
      return common === known || sameType(common, known) ? known : common;
    }
    return STRING;
  };
}

export const inferCsvTypes = defineTask(
  'files.inferSparkCsv',
  async (task, reading: Reading & { width: number; header?: string }, split: RecordSplit) => {
    const { width, header } = reading;
    const options = csvOptionsOf(reading.options);
    const records = (await openCsv(task, split, options))();
    const findings = Array.from({ length: width }, (): ColumnFinding => ({ type: NULL }));
    const widen = widener(options, reading.today);
    const typeAfter = (finding: ColumnFinding, text: string): DataType => {
      if (text[0] === '0' && /^0\d{2,}$/.test(text)) finding.padded ??= text;
      const type = widen(finding.type, text);
      if (type.kind === 'timestamp' && TIME_ALONE.test(text)) finding.timeAlone ??= text;
      return type;
    };
    const columns = findings.map(
      (finding, field) =>
        new FastColumn(
          field,
          options,
          (text) => (typeAfter(finding, text) === finding.type ? 0 : undefined),
          undefined,
        ),
    );
    const setType = (field: number, type: DataType): void => {
      findings[field].type = type;
      if (type.kind === 'string') columns[field].shortcut = SHORTCUT.skip;
      else columns[field].expect(type);
    };
    const buffer = new RowBuffer(width);
    const afterPlain = (): void => {
      findings.forEach(({ type }, field) => type.kind === 'int' && !buffer.fitsBits(field, 32) && setType(field, LONG));
      buffer.clear();
    };
    // Spark leaves out each file's own header if records may span lines, and otherwise the lines that equal the first.
    const hasOwnHeader = options.isMultiLine && 'from' in split;
    if (hasOwnHeader && options.hasHeader && split.from === 0) nextRow(records, options);
    const takeOther = (text: string): void => {
      if (text === header && !hasOwnHeader) return;
      fieldsOfRow(text, options).forEach((field, i) => {
        const type = field && i < width ? typeAfter(findings[i], field) : undefined;
        if (type && type !== findings[i].type) setType(i, type);
      });
    };
    inSessionZone(reading.timeZone, () =>
      readRows(task, records, options, { width, columns, buffer, afterPlain, takeOther }),
    );
    return { findings };
  },
);
