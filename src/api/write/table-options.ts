import { KindlingError } from '../../engine/core/common/errors.ts';
import { is, type Rule } from '../../engine/core/common/options.ts';
import type { WriteMode } from '../../engine/core/host/drafts.ts';
import { SEPARATORS } from '../../io/files/write/write-csv.ts';
import { hasGzipName } from '../../io/files/write/write-parts.ts';
import type { ParquetOptions } from '../../io/files/write/write-parquet.ts';
import type { SaveMode } from '../../io/tables/operators/save.ts';
import type { Settings } from '../session/settings.ts';
import { writeModeOf } from './save.ts';

export interface SaveTableOptions {
  /** If the table exists: `'overwrite'` replaces it, `'append'` adds the rows and `'ignore'` leaves it. By default that is an error. */
  mode?: SaveMode | 'errorifexists';
}

export interface TableWriteOptions {
  /** If the name is taken: `'overwrite'` replaces what has it, `'append'` adds the rows, `'ignore'` leaves it and `'error'` fails. The default is to fail, except that in the browser a notebook may replace its own output. */
  mode?: SaveMode | 'errorifexists';
  /** Writes a folder, with a `column=value` folder in it for each value of these columns. */
  partitionBy?: string | readonly string[];
  /** With `'dynamic'`, an overwrite replaces only the `column=value` folders that it has rows for. */
  partitionOverwriteMode?: 'static' | 'dynamic';
}

export interface TextWriteOptions extends TableWriteOptions {
  /** The default is `'gzip'` if the name ends in `.gz`, and otherwise `'none'`. */
  compression?: 'none' | 'uncompressed' | 'gzip';
  /** Text is always written in UTF-8. */
  encoding?: 'utf-8' | 'UTF-8';
}

export interface CsvWriteOptions extends TextWriteOptions {
  /** False leaves out the row of names. */
  header?: boolean;
  /** The default is a comma, or a tab if the name ends in `.tsv`. */
  sep?: ',' | ';' | '\t' | '|' | '::';
  /** The same as `sep`. */
  delimiter?: CsvWriteOptions['sep'];
  /** Text is always put in double quotes where it needs them. */
  quote?: '"';
  /** A quote within text is always doubled. */
  escape?: '"';
}

export interface ParquetWriteOptions extends TableWriteOptions {
  /** The default is `'snappy'`. */
  compression?: 'none' | 'uncompressed' | 'snappy' | 'gzip' | 'zstd';
}

/** Spark takes these values in any letter case. */
function oneOfWords(words: string[]): Rule {
  const rule = is.oneOf(words);
  return { ...rule, accepts: (value) => typeof value === 'string' && rule.accepts(value.toLowerCase()) };
}

export const SAVE_TABLE_RULES: Record<keyof SaveTableOptions, Rule> = {
  mode: {
    expected: '"error", "overwrite", "append" or "ignore"',
    accepts: (value) => typeof value === 'string' && /^(error|errorifexists|overwrite|append|ignore)$/i.test(value),
  },
};

export const COLUMN_NAMES: Rule = {
  expected: 'the name of a column, or an array of names',
  accepts: (value) => [value].flat().every((name) => typeof name === 'string'),
};

const RULES = {
  ...SAVE_TABLE_RULES,
  partitionBy: COLUMN_NAMES,
  partitionOverwriteMode: oneOfWords(['static', 'dynamic']),
};
const SEPARATOR_RULE = is.oneOf(SEPARATORS);
const QUOTE_RULE: Rule = { expected: 'a double quote', accepts: (value) => value === '"' };
export const TEXT_RULES = {
  ...RULES,
  compression: oneOfWords(['none', 'uncompressed', 'gzip']),
  encoding: oneOfWords(['utf-8', 'utf8']),
};
export const CSV_RULES = {
  ...TEXT_RULES,
  header: is.boolean,
  sep: SEPARATOR_RULE,
  delimiter: SEPARATOR_RULE,
  quote: QUOTE_RULE,
  escape: QUOTE_RULE,
};
export const PARQUET_RULES = { ...RULES, compression: oneOfWords(['none', 'uncompressed', 'snappy', 'gzip', 'zstd']) };

export function modeOf(options: TableWriteOptions, { overwritesDynamically }: Settings): WriteMode {
  const { mode, partitionBy = [], partitionOverwriteMode: asked } = options;
  const plain = writeModeOf(mode);
  const isDynamic =
    (asked ? asked.toLowerCase() === 'dynamic' : overwritesDynamically) && [partitionBy].flat().length > 0;
  if (isDynamic && asked && plain === undefined)
    throw new KindlingError("partitionOverwriteMode has no effect without a mode. Add mode('overwrite').");
  return isDynamic && plain === 'overwrite' ? 'dynamic' : plain;
}

export function isTextGzipped(name: string, { compression }: TextWriteOptions): boolean {
  const isAsked = compression?.toLowerCase() === 'gzip';
  if (compression !== undefined && !isAsked && hasGzipName(name))
    throw new KindlingError(`"${name}" ends in .gz, but compression is "${compression}". Change one of the two.`);
  return isAsked || hasGzipName(name);
}

export function codecOf({ compression = 'snappy' }: ParquetWriteOptions): ParquetOptions['codec'] {
  return compression.toUpperCase().replace('NONE', 'UNCOMPRESSED') as ParquetOptions['codec'];
}
