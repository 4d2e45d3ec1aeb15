import { KindlingError } from '../../core/common/errors.ts';
import { BOOLEAN, DATE, DOUBLE, INT, integerBits, isAtomic, STRING, TIMESTAMP } from '../../data/columns/data-types.ts';
import { parseDecimal } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import { fitsBits, narrowLong, type Value } from '../../data/columns/values.ts';
import { utf8Bytes } from '../formats/charsets.ts';
import { fieldText, splitRecord, type CsvDialect } from '../formats/csv-record.ts';
import { internalText } from '../formats/java-format.ts';
import { toHex } from '../values/binary-text.ts';
import { valueText } from '../values/value-text.ts';
import { CallOptions } from './constants.ts';
import { canCastImplicitly, MAY_FAIL, type Definition, type Definitions } from './definition.ts';
import { entry } from './entry.ts';
import { integerTypeOf } from './json-reading.ts';
import { malformedHandler, schemaOf, schemaText, TimeFormats, unsupportedField } from './record-fields.ts';

interface Settings {
  dialect: CsvDialect;
  nullText: string;
  times: TimeFormats;
}

/** Spark trims fields when it writes them, and not when it reads them. */
export function csvSettingsOf(options: CallOptions, trims: boolean): Settings {
  const character = (name: string, byDefault: string): string => {
    const value = options.text(name) ?? byDefault;
    if (value.length <= 1) return value || '\0';
    throw new KindlingError(`The option ${name} of ${options.caller} must be one character, but it is '${value}'.`);
  };
  const separator = (options.text('sep') ?? options.text('delimiter') ?? ',').replace(/\\([t\\])/g, (_, letter) =>
    letter === 't' ? '\t' : '\\',
  );
  if (separator === '') throw new KindlingError(`The separator of ${options.caller} is empty. Give it a character.`);
  const dialect = {
    separator,
    quote: character('quote', '"'),
    escape: character('escape', '\\'),
    trimsStart: options.flag('ignoreLeadingWhiteSpace', trims),
    trimsEnd: options.flag('ignoreTrailingWhiteSpace', trims),
  };
  return { dialect, nullText: options.text('nullValue') ?? '', times: new TimeFormats(options) };
}

const INTEGER = /^[+-]?\d+$/;

function parseDouble(text: string): number | undefined {
  if (text === 'Inf' || text === '-Inf') return Number(`${text}inity`);
  return /^[+-]?(NaN|Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?[dDfF]?)$/.test(text.trim())
    ? parseFloat(text)
    : undefined;
}

function parseBoolean(text: string): boolean | undefined {
  return /^(true|false)$/i.test(text) ? text.length === 4 : undefined;
}

/** Stricter than a cast: an integer, for one, may have no spaces. */
export function csvReaderOf(type: DataType, times: TimeFormats): (text: string) => Value | undefined {
  switch (type.kind) {
    case 'string':
      return (text) => text;
    case 'binary':
      return utf8Bytes;
    case 'boolean':
      return parseBoolean;
    case 'byte':
    case 'short':
    case 'int':
    case 'long':
      return (text) => {
        if (!INTEGER.test(text)) return undefined;
        const value = text.length < 16 ? Number(text) + 0 : narrowLong(BigInt(text));
        return fitsBits(value, integerBits(type)) ? value : undefined;
      };
    case 'double':
      return parseDouble;
    case 'float':
      return (text) => (parseDouble(text) === undefined ? undefined : Math.fround(parseDouble(text)!));
    case 'decimal':
      return (text) => parseDecimal(text.replaceAll(',', ''), type);
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz':
      return times.reader(type.kind);
    default:
      throw unsupportedField('from_csv', type);
  }
}

const fromCsv: Definition = (types, args) => {
  if (types.length < 2 || types.length > 3 || !canCastImplicitly(types[0], STRING)) return undefined;
  const returns = schemaOf('from_csv', args[1]);
  if (returns.kind !== 'struct') return undefined;
  const options = new CallOptions('from_csv', args[2]);
  const { dialect, nullText, times } = csvSettingsOf(options, false);
  const { corruptName, onMalformed } = malformedHandler(options, returns);
  options.refuseOthers();
  const read = returns.fields.filter(({ name }) => name !== corruptName);
  const readers = returns.fields.map((field) => ({
    position: read.indexOf(field),
    read: csvReaderOf(field.type, times),
  }));
  const run = (text: string): Value => {
    const texts = splitRecord(text, dialect);
    const values = readers.map((reader) => {
      const field = texts[reader.position] ?? nullText;
      return field === nullText ? null : reader.read(field);
    });
    const isMalformed = (text !== '' && texts.length !== read.length) || values.includes(undefined);
    return isMalformed ? onMalformed(text, values) : values;
  };
  return { params: [STRING, ...types.slice(1)], returns, run, ...MAY_FAIL };
};

export function csvWriterOf(type: DataType, times: TimeFormats): (value: never) => string {
  if (!isAtomic(type)) throw unsupportedField('to_csv', type);
  if (type.kind === 'binary') return (bytes: Uint8Array) => `[${toHex(bytes).replace(/..\B/g, '$& ')}]`;
  if (type.kind === 'date' || type.kind === 'timestamp' || type.kind === 'timestamp_ntz')
    return times.writer(type.kind);
  return (value) => (type.kind === 'decimal' ? internalText : valueText)(value, type);
}

const toCsv: Definition = (types, args) => {
  const [struct] = types;
  if (struct?.kind !== 'struct' || types.length > 2) return undefined;
  const options = new CallOptions('to_csv', args[1]);
  const { dialect, nullText, times } = csvSettingsOf(options, true);
  const [quotesAll, emptyText] = [options.flag('quoteAll'), options.text('emptyValue') ?? '""'];
  options.refuseOthers();
  const writers = struct.fields.map(({ type }) => csvWriterOf(type, times));
  const run = (values: Value[]): Value => {
    const texts = values.map((value, i) => {
      const text = fieldText(value === null ? nullText : writers[i](value as never), i === 0, quotesAll, dialect);
      return text ?? (value !== null ? emptyText : quotesAll ? dialect.quote.repeat(2) : '');
    });
    return texts.join(dialect.separator) || null;
  };
  return { params: types, returns: STRING, run };
};

export function schemaOfCsv(text: string, options: CallOptions): string {
  const { dialect, nullText, times } = csvSettingsOf(options, false);
  const typeOf = (field: string | null): DataType => {
    if (!field || field === nullText) return STRING;
    if (INTEGER.test(field)) return fitsBits(BigInt(field), 32) ? INT : integerTypeOf(field);
    if (parseDouble(field) !== undefined) return DOUBLE;
    const mayBeDate = times.hasPattern('date') || /^\d{4}-\d\d-\d\d$/.test(field);
    if (mayBeDate && times.reader('date')(field) !== undefined) return DATE;
    if (times.reader('timestamp')(field) !== undefined) return TIMESTAMP;
    return parseBoolean(field) === undefined ? STRING : BOOLEAN;
  };
  const fields = splitRecord(text, dialect).map((field, i) => ({ name: `_c${i}`, type: typeOf(field) }));
  return schemaText({ kind: 'struct', fields });
}

export const CSV_FUNCTIONS: Definitions = {
  from_csv: entry(
    'column, schema: string, options?: options',
    "Reads one record of CSV by a schema such as `'a INT, b STRING'`. What does not fit is null.",
    fromCsv,
  ),
  to_csv: entry('column, options?: options', 'A struct as one record of CSV.', toCsv),
};
