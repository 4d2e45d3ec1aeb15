import { suggest } from '../../core/common/errors.ts';
import {
  arrayOf,
  BOOLEAN,
  DATE,
  DOUBLE,
  LONG,
  NULL,
  OBJECT,
  STRING,
  TIMESTAMP,
} from '../../data/columns/data-types.ts';
import type { DataType, Field } from '../../data/columns/types.ts';
import type { CastTarget } from './ast.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

const SPELLINGS: [string, CastTarget][] = [
  ['bigint long', { type: LONG }],
  ['int integer', { type: LONG, narrowing: 'int' }],
  ['smallint short', { type: LONG, narrowing: 'smallint' }],
  ['tinyint byte', { type: LONG, narrowing: 'tinyint' }],
  ['double', { type: DOUBLE }],
  ['float real', { type: DOUBLE, narrowing: 'float' }],
  ['string varchar char', { type: STRING }],
  ['boolean', { type: BOOLEAN }],
  ['date', { type: DATE }],
  ['timestamp timestamp_ltz timestamp_ntz', { type: TIMESTAMP }],
  ['void', { type: NULL }],
  ['object', { type: OBJECT }],
];

const SIMPLE_TYPES = new Map(SPELLINGS.flatMap(([names, target]) => names.split(' ').map((name) => [name, target])));

function parseSizes(reader: TokenReader): number[] {
  return reader.sees('(') ? reader.inParentheses(() => reader.list(() => reader.wholeNumber())) : [];
}

function inAngleBrackets<T>(reader: TokenReader, parse: () => T): T {
  reader.expect('<');
  const result = reader.nested(parse);
  // Two closing brackets were read as one shift operator.
  if (reader.sees('>>')) reader.peek().text = '>';
  else reader.expect('>');
  return result;
}

function parseMap(reader: TokenReader): DataType {
  const key = parseType(reader).type;
  reader.expect(',');
  return { kind: 'map', key, value: parseType(reader).type };
}

/** `name type, ...`, as in a schema string or a struct. */
export function parseFields(reader: TokenReader): Field[] {
  return reader.list(() => {
    const name = reader.name('a column name');
    reader.accept(':');
    const { type } = parseType(reader);
    reader.accept('NOT NULL');
    return { name, type };
  });
}

export function parseType(reader: TokenReader): CastTarget {
  const { place } = reader;
  const name = reader.name('a type').toLowerCase();
  if (name === 'array') return { type: arrayOf(inAngleBrackets(reader, () => parseType(reader).type)) };
  if (name === 'map') return { type: inAngleBrackets(reader, () => parseMap(reader)) };
  if (name === 'struct')
    return { type: { kind: 'struct', fields: inAngleBrackets(reader, () => parseFields(reader)) } };
  if (['decimal', 'dec', 'numeric'].includes(name)) {
    const [precision = 10, scale = 0] = parseSizes(reader);
    return { type: DOUBLE, narrowing: { precision, scale } };
  }
  if (name.endsWith('char')) parseSizes(reader);
  const target = SIMPLE_TYPES.get(name);
  if (target) return target;
  throw errorAt(place, `The type ${name} is not supported. ${suggest(name, [...SIMPLE_TYPES.keys(), 'decimal'])}`);
}
