import { suggest } from '../../core/common/errors.ts';
import { partTypesOf, type Annotations } from '../../data/columns/annotations.ts';
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  BYTE,
  CALENDAR_INTERVAL,
  DATE,
  decimalOf,
  DOUBLE,
  fieldsOf,
  FLOAT,
  INT,
  LONG,
  MAX_PRECISION,
  NULL,
  OBJECT,
  SHORT,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../data/columns/data-types.ts';
import { type DataType, type DayTimeField, type Field, type YearMonthField } from '../../data/columns/types.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

const SPELLINGS: [string, DataType][] = [
  ['bigint long', LONG],
  ['int integer', INT],
  ['smallint short', SHORT],
  ['tinyint byte', BYTE],
  ['double', DOUBLE],
  ['float real', FLOAT],
  ['string varchar char', STRING],
  ['binary', BINARY],
  ['boolean', BOOLEAN],
  ['date', DATE],
  ['timestamp timestamp_ltz', TIMESTAMP],
  ['timestamp_ntz', TIMESTAMP_NTZ],
  ['void', NULL],
  ['object', OBJECT],
];

const YEAR_MONTH_FIELDS: YearMonthField[] = ['year', 'month'];
const DAY_TIME_FIELDS: DayTimeField[] = ['day', 'hour', 'minute', 'second'];

const SIMPLE_TYPES = new Map(SPELLINGS.flatMap(([names, type]) => names.split(' ').map((name) => [name, type])));

function parseSizes(reader: TokenReader): number[] {
  return reader.sees('(') ? reader.inParentheses(() => reader.list(() => reader.wholeNumber())) : [];
}

function inAngleBrackets<T>(reader: TokenReader, parse: () => T): T {
  reader.expect('<');
  const result = reader.nested(parse);
  // Several closing brackets were read as one shift operator.
  if (reader.sees('>>') || reader.sees('>>>')) reader.peek().text = reader.peek().text.slice(1);
  else reader.expect('>');
  return result;
}

function parseMap(reader: TokenReader): DataType {
  const key = parseType(reader);
  reader.expect(',');
  return { kind: 'map', key, value: parseType(reader) };
}

const declarations = new WeakMap<Field, Omit<Annotations, 'parts'>>();

/** `name type, ...`, as in a schema string or a struct. */
export function parseFields(reader: TokenReader): Field[] {
  return reader.list(() => {
    const name = reader.name('a column name');
    reader.accept(':');
    const type = parseType(reader);
    const field = { name, type };
    const isNullable = !reader.accept('NOT NULL');
    const comment = reader.sees('COMMENT') && reader.peek(1).kind === 'string' && (reader.next(), reader.next().text);
    declarations.set(field, { isNullable, ...(comment !== false && { metadata: JSON.stringify({ comment }) }) });
    return field;
  });
}

/** What the text of a type said beside the type itself: which fields are NOT NULL, and their comments. */
export function declaredAnnotations(type: DataType): Annotations {
  const parts = partTypesOf(type).map((part, i) => ({
    ...declaredAnnotations(part),
    ...declarations.get(fieldsOf(type)[i]),
  }));
  return { isNullable: true, parts };
}

function parseDecimalType(reader: TokenReader): DataType {
  const { place } = reader;
  const [precision = 10, scale = 0, ...more] = parseSizes(reader);
  if (precision >= 1 && precision <= MAX_PRECISION && scale <= precision && more.length === 0)
    return decimalOf(precision, scale);
  throw errorAt(
    place,
    `A decimal has 1 to ${MAX_PRECISION} digits, and at most that many after the point, but this is decimal(${[precision, scale, ...more].join(',')}).`,
  );
}

/** `DAY` or `DAY TO SECOND`, if one of the fields comes next. */
function parseFieldRange<F extends string>(reader: TokenReader, fields: F[]): { start: F; end: F } | undefined {
  const start = fields.find((field) => reader.accept(field.toUpperCase()));
  if (!start || !reader.accept('TO')) return start && { start, end: start };
  const { place } = reader;
  const end = fields.slice(fields.indexOf(start) + 1).find((field) => reader.accept(field.toUpperCase()));
  if (end) return { start, end };
  throw errorAt(place, 'An interval runs from YEAR to MONTH, or from one of DAY, HOUR and MINUTE to a smaller unit.');
}

/** What follows the word INTERVAL in a type. */
export function parseIntervalType(reader: TokenReader): DataType {
  const months = parseFieldRange(reader, YEAR_MONTH_FIELDS);
  if (months) return { kind: 'year_month_interval', ...months };
  const micros = parseFieldRange(reader, DAY_TIME_FIELDS);
  return micros ? { kind: 'day_time_interval', ...micros } : CALENDAR_INTERVAL;
}

export function parseType(reader: TokenReader): DataType {
  const { place } = reader;
  const name = reader.name('a type').toLowerCase();
  if (name === 'array') return arrayOf(inAngleBrackets(reader, () => parseType(reader)));
  if (name === 'map') return inAngleBrackets(reader, () => parseMap(reader));
  if (name === 'struct' && reader.accept('<>')) return { kind: 'struct', fields: [] };
  if (name === 'struct') return { kind: 'struct', fields: inAngleBrackets(reader, () => parseFields(reader)) };
  if (name === 'interval') return parseIntervalType(reader);
  if (['decimal', 'dec', 'numeric'].includes(name)) return parseDecimalType(reader);
  if (name.endsWith('char')) parseSizes(reader);
  const type = SIMPLE_TYPES.get(name);
  if (type) return type;
  throw errorAt(place, `The type ${name} is not supported. ${suggest(name, [...SIMPLE_TYPES.keys(), 'decimal'])}`);
}
