import { suggest } from '../../core/common/errors.ts';
import { BOOLEAN, DOUBLE, LONG, NULL, STRING } from '../../data/columns/data-types.ts';
import { narrowLong } from '../../data/columns/values.ts';
import { literal, type Expression } from './ast.ts';
import { parseTimeLiteral } from './parse-time.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

function parseNumber(reader: TokenReader): Expression {
  const { place } = reader;
  const text = (reader.accept('-') ? '-' : '') + reader.next().text;
  const whole = /^(-?\d+)[lsy]?$/i.exec(text);
  if (whole && BigInt.asIntN(64, BigInt(whole[1])) === BigInt(whole[1])) {
    return literal(narrowLong(BigInt(whole[1])), LONG, place);
  }
  const value = parseFloat(text);
  if (/\dd$/i.test(text)) return literal(value, DOUBLE, place);
  // A decimal has no negative zero.
  return literal(/f$/i.test(text) ? Math.fround(value) : value + 0, DOUBLE, place);
}

function parseString(reader: TokenReader): string {
  let text = '';
  while (reader.peek().kind === 'string') text += reader.next().text;
  return text;
}

function parseParameter(reader: TokenReader): Expression {
  const { place } = reader.next();
  const name = reader.name('the name of a parameter');
  reader.usedParameters.add(name);
  const value = reader.parameters.get(name);
  if (value) return { ...value, place };
  const advice =
    reader.parameters.size > 0
      ? suggest(name, [...reader.parameters.keys()])
      : `Give it one with spark.sql(query, { ${name}: ... }).`;
  throw errorAt(place, `The parameter :${name} has no value. ${advice}`);
}

/** A constant, if one comes next. */
export function parseLiteral(reader: TokenReader): Expression | undefined {
  const { kind, place } = reader.peek();
  if (kind === 'number' || (reader.sees('-') && reader.peek(1).kind === 'number')) return parseNumber(reader);
  if (kind === 'string') return literal(parseString(reader), STRING, place);
  if (reader.accept('NULL')) return literal(null, NULL, place);
  if (reader.accept('TRUE')) return literal(true, BOOLEAN, place);
  if (reader.accept('FALSE')) return literal(false, BOOLEAN, place);
  if (reader.sees(':')) return parseParameter(reader);
  if (reader.sees('X') && reader.peek(1).kind === 'string') throw errorAt(place, 'Binary literals are not supported.');
  return parseTimeLiteral(reader);
}
