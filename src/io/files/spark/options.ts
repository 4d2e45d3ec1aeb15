// The options of Spark's readers. They stay texts by name, as Spark takes them, and each task reads them again.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { mapOf, STRING } from '../../../engine/data/columns/data-types.ts';
import type { CsvDialect } from '../../../engine/sql/formats/csv-record.ts';
import type { JsonSyntax } from '../../../engine/sql/formats/json-text.ts';
import { CallOptions } from '../../../engine/sql/functions/constants.ts';
import { csvSettingsOf } from '../../../engine/sql/functions/csv.ts';
import { jsonSyntaxOf } from '../../../engine/sql/functions/json-reading.ts';
import { TimeFormats } from '../../../engine/sql/functions/record-fields.ts';
import type { BadRowMode } from '../rows/read-options.ts';

export type SparkFormat = 'csv' | 'json' | 'parquet' | 'text';

/** Names ignore letter case. */
export type SparkOptions = Record<string, string>;

export function callOptions(caller: string, options: SparkOptions): CallOptions {
  return new CallOptions(caller, { kind: 'constant', type: mapOf(STRING, STRING), value: Object.entries(options) });
}

/** Takes out the options of these names, and gives the rest. */
export function takeOptions<Name extends string>(
  given: SparkOptions,
  ...names: Name[]
): [taken: Partial<Record<Name, string>>, rest: SparkOptions] {
  const [taken, rest]: SparkOptions[] = [{}, {}];
  for (const [key, value] of Object.entries(given)) {
    const name = names.find((other) => other.toLowerCase() === key.toLowerCase());
    (name ? taken : rest)[name ?? key] = value;
  }
  return [taken as Partial<Record<Name, string>>, rest];
}

export function badOption(caller: string, name: string, expected: string, value: string): KindlingError {
  return new KindlingError(`The option ${name} of ${caller} must be ${expected}, but it is '${value}'.`, {
    category: 'argument',
  });
}

/** For an option of which only Spark's default works. */
export function takeDefault(options: CallOptions, name: string, ...spellings: string[]): void {
  const value = options.text(name);
  if (value === undefined || spellings.some((spelling) => spelling.toLowerCase() === value.toLowerCase())) return;
  throw new KindlingError(
    `The option ${name} of ${options.caller} is supported only as '${spellings[0]}', but it is '${value}'. Leave it out.`,
  );
}

export function lineSepOf(options: CallOptions): string | undefined {
  const lineSep = options.text('lineSep');
  if (lineSep === '') throw badOption(options.caller, 'lineSep', 'one or more characters', lineSep);
  return lineSep;
}

/** What CSV and JSON share. */
export interface RecordOptions {
  mode: BadRowMode;
  corruptName: string;
  isMultiLine: boolean;
  /** Absent if any line break ends a line. */
  lineSep: string | undefined;
  times: TimeFormats;
}

function recordOptionsOf(options: CallOptions, times: TimeFormats): RecordOptions {
  // Types are inferred from every row, which is one of the samples that Spark might draw.
  options.text('samplingRatio');
  takeDefault(options, 'locale', 'en-US', 'en');
  for (const kind of ['date', 'timestamp', 'timestamp_ntz'] as const) times.reader(kind);
  const isMultiLine = options.flag('multiLine');
  if (isMultiLine) takeDefault(options, 'lineSep', '\n', '\r\n');
  return {
    mode: options.choice('mode', ['permissive', 'dropmalformed', 'failfast'], 'permissive') as BadRowMode,
    corruptName: options.text('columnNameOfCorruptRecord') ?? '_corrupt_record',
    isMultiLine,
    lineSep: lineSepOf(options),
    times,
  };
}

export interface CsvOptions extends RecordOptions {
  dialect: CsvDialect;
  hasHeader: boolean;
  infersTypes: boolean;
  prefersDates: boolean;
  checksHeader: boolean;
  comment: string | undefined;
  nullText: string;
  /** What `""` is read as. */
  emptyText: string;
  /** The spellings of NaN and of the infinities, besides Java's. */
  nonNumbers: Map<string, number>;
}

export function csvOptionsOf(given: SparkOptions): CsvOptions {
  const options = callOptions('spark.read.csv', given);
  const { dialect, nullText, times } = csvSettingsOf(options, false);
  const comment = options.text('comment') || undefined;
  if (comment && comment.length > 1) throw badOption(options.caller, 'comment', 'one character', comment);
  takeDefault(options, 'unescapedQuoteHandling', 'STOP_AT_DELIMITER');
  takeDefault(options, 'charToEscapeQuoteEscaping', dialect.escape);
  // These only size the buffers of Spark's parser.
  for (const name of ['maxColumns', 'maxCharsPerColumn', 'maxMalformedLogPerPartition', 'inputBufferSize'])
    options.text(name);
  const parsed = {
    ...recordOptionsOf(options, times),
    dialect,
    hasHeader: options.flag('header'),
    infersTypes: options.flag('inferSchema'),
    prefersDates: options.flag('preferDate', true),
    checksHeader: !options.flag('enforceSchema', true),
    comment,
    nullText,
    emptyText: options.text('emptyValue') ?? '',
    nonNumbers: new Map([
      [options.text('nanValue') ?? 'NaN', NaN],
      [options.text('positiveInf') ?? 'Inf', Infinity],
      [options.text('negativeInf') ?? '-Inf', -Infinity],
    ]),
  };
  options.refuseOthers();
  return parsed;
}

export interface JsonOptions extends RecordOptions {
  syntax: JsonSyntax;
  readsPrimitivesAsText: boolean;
  prefersDecimals: boolean;
  infersTimestamps: boolean;
  dropsNullFields: boolean;
}

export function jsonOptionsOf(given: SparkOptions): JsonOptions {
  const options = callOptions('spark.read.json', given);
  options.text('useUnsafeRow');
  const parsed = {
    ...recordOptionsOf(options, new TimeFormats(options)),
    syntax: jsonSyntaxOf(options),
    readsPrimitivesAsText: options.flag('primitivesAsString'),
    prefersDecimals: options.flag('prefersDecimal'),
    infersTimestamps: options.flag('inferTimestamp'),
    dropsNullFields: options.flag('dropFieldIfAllNull'),
  };
  options.refuseOthers();
  return parsed;
}

export function textOptionsOf(given: SparkOptions): { isWhole: boolean; lineSep: string | undefined } {
  const options = callOptions('spark.read.text', given);
  const parsed = { isWhole: options.flag('wholetext'), lineSep: lineSepOf(options) };
  options.refuseOthers();
  return parsed;
}

export function parquetOptionsOf(given: SparkOptions): { mergesSchemas: boolean } {
  const options = callOptions('spark.read.parquet', given);
  for (const name of ['datetimeRebaseMode', 'int96RebaseMode']) takeDefault(options, name, 'CORRECTED');
  const parsed = { mergesSchemas: options.flag('mergeSchema') };
  options.refuseOthers();
  return parsed;
}

export const OPTION_READERS = {
  csv: csvOptionsOf,
  json: jsonOptionsOf,
  text: textOptionsOf,
  parquet: parquetOptionsOf,
};
