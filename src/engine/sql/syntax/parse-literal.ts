import { suggest } from '../../core/common/errors.ts';
import {
  BINARY,
  BOOLEAN,
  BYTE,
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  integerBits,
  LONG,
  MAX_PRECISION,
  NULL,
  SHORT,
  STRING,
} from '../../data/columns/data-types.ts';
import { parseDecimal, splitDecimal } from '../../data/columns/decimals.ts';
import type { DataType } from '../../data/columns/types.ts';
import { fitsBits, narrowLong, type Value } from '../../data/columns/values.ts';
import { fromHex } from '../values/binary-text.ts';
import { literal, type Expression } from './ast.ts';
import { parseTimeLiteral } from './parse-time.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

/** The types that a number may have, narrowest first, by its suffix. */
const INTEGER_TYPES: Record<string, DataType[]> = { '': [INT, LONG], l: [LONG], s: [SHORT], y: [BYTE] };

/** A decimal has just the digits that it is written with. */
function decimalLiteral(text: string): [Value, DataType] | undefined {
  const { digits, scale } = splitDecimal(text)!;
  const type = decimalOf(Math.max(1, scale, digits.length - Math.min(0, scale)), Math.max(0, scale));
  return type.precision <= MAX_PRECISION ? [parseDecimal(text, type)!, type] : undefined;
}

/** Gives undefined for a number that its type cannot hold. */
function numberLiteral(text: string, suffix: string): [Value, DataType] | undefined {
  if (suffix === 'd' || suffix === 'f' || (suffix === '' && text.includes('e'))) {
    const value = suffix === 'f' ? Math.fround(Number(text)) : Number(text);
    return Number.isFinite(value) ? [value, suffix === 'f' ? FLOAT : DOUBLE] : undefined;
  }
  const isWhole = suffix !== 'bd' && /^-?\d+$/.test(text);
  const type = isWhole && INTEGER_TYPES[suffix].find((candidate) => fitsBits(BigInt(text), integerBits(candidate)));
  if (type) return [narrowLong(BigInt(text)), type];
  return suffix === '' || suffix === 'bd' ? decimalLiteral(text) : undefined;
}

function parseNumber(reader: TokenReader): Expression {
  const { place } = reader;
  const written = (reader.accept('-') ? '-' : '') + reader.next().text;
  const [, text, suffix] = /^(.*?)(bd|[lsydf]|)$/.exec(written.toLowerCase())!;
  const parsed = numberLiteral(text, suffix);
  if (parsed) return literal(...parsed, place);
  const type = { l: 'bigint', s: 'smallint', y: 'tinyint', f: 'float', d: 'double' }[suffix];
  if (type) throw errorAt(place, `The number ${written} does not fit a ${type}. Change its suffix, or leave it out.`);
  if (suffix === '' && text.includes('e')) throw errorAt(place, `The number ${written} does not fit a double.`);
  throw errorAt(
    place,
    `The number ${written} does not fit a decimal of ${MAX_PRECISION} digits. For a double, end it with D.`,
  );
}

function parseString(reader: TokenReader): string {
  let text = '';
  while (reader.peek().kind === 'string') text += reader.next().text;
  return text;
}

function parseBinary(reader: TokenReader): Expression {
  const { place } = reader.next();
  const { text } = reader.next();
  const bytes = fromHex(text);
  if (bytes) return literal(bytes, BINARY, place);
  throw errorAt(place, `'${text}' is not a valid binary. Write two hexadecimal digits for each byte.`);
}

function parseParameter(reader: TokenReader): Expression {
  const { place, text } = reader.next();
  const name = text === '?' ? reader.positionOfMark() : reader.name('the name of a parameter');
  reader.usedParameters.add(name);
  const value = reader.parameters.get(name);
  if (value) return { ...value, place };
  const condition = 'UNBOUND_SQL_PARAMETER';
  if (text === '?')
    throw errorAt(place, 'This ? has no value. Give spark.sql one for each ?, or a name, as in :limit.', { condition });
  const advice =
    reader.parameters.size > 0
      ? suggest(name, [...reader.parameters.keys()])
      : `Give it one with spark.sql(query, { '${name}': ... }).`;
  throw errorAt(place, `The parameter :${name} has no value. ${advice}`, { condition });
}

/** A constant, if one comes next. */
export function parseLiteral(reader: TokenReader): Expression | undefined {
  const { kind, place } = reader.peek();
  if (kind === 'number' || (reader.sees('-') && reader.peek(1).kind === 'number')) return parseNumber(reader);
  if (kind === 'string') return literal(parseString(reader), STRING, place);
  if (reader.accept('NULL')) return literal(null, NULL, place);
  if (reader.accept('TRUE')) return literal(true, BOOLEAN, place);
  if (reader.accept('FALSE')) return literal(false, BOOLEAN, place);
  if (reader.sees(':') || reader.sees('?')) return parseParameter(reader);
  if (reader.sees('X') && reader.peek(1).kind === 'string') return parseBinary(reader);
  return parseTimeLiteral(reader);
}
