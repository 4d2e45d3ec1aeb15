// CSV, JSON and text in the very bytes that Spark writes.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { isNumeric, isTemporal } from '../../../engine/data/columns/data-types.ts';
import type { DataType, Field, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { fieldText } from '../../../engine/sql/formats/csv-record.ts';
import { jsonString } from '../../../engine/sql/formats/json-text.ts';
import { csvSettingsOf, csvWriterOf } from '../../../engine/sql/functions/csv.ts';
import { jsonWriterOf } from '../../../engine/sql/functions/json.ts';
import { TimeFormats } from '../../../engine/sql/functions/record-fields.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import { SPACE } from '../input/bytes.ts';
import { excerpt } from '../input/errors.ts';
import { callOptions, lineSepOf, takeDefault, type SparkOptions } from '../spark/options.ts';
import { cachingTexts, encodeFields, encodeRows, type FieldFormat } from './encode.ts';
import type { TextTest } from './plain-text.ts';
import type { Encode } from './table-format.ts';

export interface Writing extends Zoned {
  options: SparkOptions;
}

/** The first thing that a piece lost, as a notice. */
export type Loss = string;

type Write = (value: Value) => string;

const LOST_NULLS =
  "As in Spark, the nulls of a table of one column were not written. To keep those rows, pass nullValue='NULL'.";

export function csvWriteOptions(given: SparkOptions) {
  const options = callOptions('write.csv', given);
  const settings = csvSettingsOf(options, true);
  takeDefault(options, 'charToEscapeQuoteEscaping', settings.dialect.escape);
  const parsed = {
    ...settings,
    hasHeader: options.flag('header'),
    quotesAll: options.flag('quoteAll'),
    quotesQuotes: options.flag('escapeQuotes', true),
    emptyText: options.text('emptyValue') ?? '""',
    lineSep: lineSepOf(options) ?? '\n',
  };
  options.refuseOthers();
  return parsed;
}

export function jsonWriteOptions(given: SparkOptions) {
  const options = callOptions('write.json', given);
  const layout = {
    times: new TimeFormats(options),
    isPretty: false,
    skipsNulls: options.flag('ignoreNullFields', true),
  };
  const lineSep = lineSepOf(options) ?? '\n';
  options.refuseOthers();
  return { layout, lineSep };
}

export function textWriteOptions(given: SparkOptions): { lineSep: string } {
  const options = callOptions('write.text', given);
  const lineSep = lineSepOf(options) ?? '\n';
  options.refuseOthers();
  return { lineSep };
}

function csvField(text: string | null, isFirst: boolean, options: ReturnType<typeof csvWriteOptions>): string {
  const { dialect, quotesAll, quotesQuotes, nullText, emptyText, lineSep } = options;
  const written = text ?? nullText;
  // Without `escapeQuotes`, a quote that does not come first is no reason for quotes.
  const bare =
    !quotesQuotes &&
    !quotesAll &&
    written[0] !== dialect.quote &&
    fieldText(written, isFirst, false, { ...dialect, quote: '\0' });
  const field = bare && bare[0] !== '\0' ? bare : fieldText(written, isFirst, quotesAll, dialect);
  if (field === undefined) return text !== null ? emptyText : quotesAll ? dialect.quote.repeat(2) : '';
  return lineSep === '\n' ? field : field.replaceAll('\n', lineSep);
}

function watchingMicroseconds(
  write: Write,
  { name, type }: Field,
  times: TimeFormats,
  report: (loss: Loss) => void,
): Write {
  if ((type.kind !== 'timestamp' && type.kind !== 'timestamp_ntz') || times.hasPattern(type.kind)) return write;
  const loss = `As in Spark, the times in column ${excerpt(name)} were written without their microseconds. Parquet keeps them.`;
  return (value) => {
    if (typeof value === 'number' && value % 1000 !== 0) report(loss);
    return write(value);
  };
}

function plainTextTest(specialCharacters: string): TextTest {
  const isSpecial = new Uint8Array(256).fill(1, 0, SPACE);
  for (const byte of new TextEncoder().encode(specialCharacters)) isSpecial[byte] = 1;
  return (bytes, start, end) => {
    for (let i = start; i < end; i++) if (isSpecial[bytes[i]]) return false;
    return start < end && bytes[start] !== SPACE && bytes[end - 1] !== SPACE;
  };
}

export function csvEncoder(task: TaskContext, schema: Schema, writing: Writing): Encode<Loss> {
  const options = csvWriteOptions(writing.options);
  const { dialect, times, quotesAll, lineSep } = options;
  let loss: Loss | undefined;
  const isPlain = quotesAll ? undefined : plainTextTest(`${dialect.separator}${dialect.quote}#`);
  const needsNoQuotes = (type: DataType): boolean =>
    !quotesAll &&
    /^[,;|\t]$/.test(dialect.separator) &&
    (isNumeric(type) || (isTemporal(type) && !times.hasPattern(type.kind as 'date')));
  const formats = schema.map((field, i): FieldFormat => {
    const write = watchingMicroseconds(
      csvWriterOf(field.type, times) as Write,
      field,
      times,
      (found) => (loss ??= found),
    );
    const format: Write = (value) => {
      const text = write(value);
      if ((dialect.trimsStart && text[0] <= ' ') || (dialect.trimsEnd && text[text.length - 1] <= ' ')) {
        loss ??=
          `As in Spark, the text in column ${excerpt(field.name)} was written without the spaces around it. ` +
          'To keep them, pass ignoreLeadingWhiteSpace=False and ignoreTrailingWhiteSpace=False.';
      }
      return csvField(text, i === 0, options);
    };
    return {
      prefix: i > 0 ? dialect.separator : '',
      ifNull: csvField(null, i === 0, options),
      format: cachingTexts(field.type, needsNoQuotes(field.type) ? write : format),
      isPlain,
    };
  });
  return (rows) => ({
    chunks: encodeFields(task, { schema, timeZone: writing.timeZone }, rows, formats, (out, start) => {
      if (out.length > start) out.addText(lineSep);
      else loss ??= LOST_NULLS;
    }),
    note: loss,
  });
}

export function csvHeader(schema: Schema, writing: Writing): string {
  const options = csvWriteOptions(writing.options);
  const names = schema.map(({ name }, i) => csvField(name, i === 0, options));
  return options.hasHeader ? names.join(options.dialect.separator) + options.lineSep : '';
}

export function jsonEncoder(task: TaskContext, schema: Schema, { options, timeZone }: Writing): Encode<Loss> {
  const { layout, lineSep } = jsonWriteOptions(options);
  let loss: Loss | undefined;
  const members = schema.map((field) => {
    const write = watchingMicroseconds(
      jsonWriterOf(field.type, layout),
      field,
      layout.times,
      (found) => (loss ??= found),
    );
    return { name: `${jsonString(field.name)}:`, write: cachingTexts(field.type, write) };
  });
  const textOfRow = (values: Value[]): string => {
    let text = '';
    for (let i = 0; i < members.length; i++) {
      if (values[i] === null && layout.skipsNulls) continue;
      text += (text && ',') + members[i].name + members[i].write(values[i]);
    }
    return `{${text}}${lineSep}`;
  };
  return (rows) => ({ chunks: encodeRows(task, { schema, timeZone }, rows, textOfRow), note: loss });
}

export function textEncoder(task: TaskContext, schema: Schema, { options }: Writing): Encode<Loss> {
  const { lineSep } = textWriteOptions(options);
  const line: FieldFormat = { prefix: '', ifNull: '', format: (text) => text as string, isPlain: () => true };
  return (rows) => ({ chunks: encodeFields(task, { schema }, rows, [line], (out) => out.addText(lineSep)) });
}
