import { isInt32, isNumeric, type Numeric } from '../documents.ts';
import { dateAt, parseDate, UTC } from './calendar.ts';
import { lookUp, UnsupportedError, wrongValue } from './errors.ts';
import { fitsLong } from './numbers.ts';
import { asArguments } from './operands.ts';
import type { ExpressionOperator } from './scope.ts';
import { argumentList, nullable, positional, trackingDoubles } from './signatures.ts';
import { isNullish, isTruthy, typeNameOf, typeOf } from './values.ts';

/** As C writes a double: with an exponent of two digits or more, if it is under 0.0001 or has over `digits` whole digits. */
export function numberToText(value: Numeric, digits: number): string {
  if (Object.is(value, -0)) return '-0';
  if (typeof value === 'bigint' || !Number.isFinite(value)) return String(value);
  const [mantissa, exponent] = value.toExponential().split('e');
  if (Number(exponent) >= -4 && Number(exponent) < digits) return String(value);
  return `${mantissa}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`;
}

function toInteger(value: unknown): bigint | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? BigInt(Math.trunc(value)) : undefined;
  if (typeof value === 'string') return /^[+-]?\d+$/.test(value) ? BigInt(value) : undefined;
  return typeof value === 'bigint' || typeof value === 'boolean' ? BigInt(value) : undefined;
}

function objectIdOf(value: unknown): string | undefined {
  return typeOf(value) === 'objectId' ? (value as { $oid: string }).$oid : undefined;
}

/** Each gives undefined for a value that it cannot convert. */
const CONVERSIONS: Record<string, (value: unknown) => unknown> = {
  bool: isTruthy,
  int(value) {
    const integer = Number(toInteger(value));
    return isInt32(integer) ? integer : undefined;
  },
  long(value) {
    const integer = toInteger(value instanceof Date ? value.getTime() : value);
    return integer !== undefined && fitsLong(integer) ? integer : undefined;
  },
  double(value) {
    if (typeof value !== 'string')
      return isNumeric(value) || typeof value === 'boolean' || value instanceof Date ? Number(value) : undefined;
    if (/^[+-]?(nan|inf|infinity)$/i.test(value)) return Number(value.replace(/inf.*/i, 'Infinity'));
    return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value) && Number.isFinite(Number(value))
      ? Number(value)
      : undefined;
  },
  string(value) {
    if (value instanceof Date) return value.toISOString();
    if (isNumeric(value)) return numberToText(value, 16);
    return typeof value === 'string' || typeof value === 'boolean' ? String(value) : objectIdOf(value);
  },
  date(value) {
    if (value instanceof Date) return value;
    if (typeof value === 'string') return parseDate(value, UTC);
    if (objectIdOf(value)) return new Date(parseInt(objectIdOf(value)!.slice(0, 8), 16) * 1000);
    const time = isNumeric(value) && typeOf(value) !== 'int' ? CONVERSIONS.long(value) : undefined;
    return time === undefined ? undefined : dateAt(Number(time));
  },
  objectId(value) {
    const text = objectIdOf(value) ?? value;
    return typeof text === 'string' && /^[\da-f]{24}$/i.test(text) ? { $oid: text.toLowerCase() } : undefined;
  },
};

function cannotConvert(name: string, type: string, value: unknown): never {
  return wrongValue(name, `a value that converts to ${type}`, value);
}

function converting(type: string): ExpressionOperator {
  return nullable(1, ([value], name) => CONVERSIONS[type](value) ?? cannotConvert(name, type, value));
}

export const CONVERSION_OPERATORS: Record<string, ExpressionOperator> = {
  $type(operand, compile, name) {
    const evaluate = compile(argumentList(name, operand, 1)[0]);
    return (root) => {
      const type = typeOf(evaluate(root));
      return type === 'int' && evaluate.gaveDouble ? 'double' : type;
    };
  },
  $isNumber: positional(1, ([value]) => isNumeric(value)),
  $toBool: converting('bool'),
  $toInt: converting('int'),
  $toLong: converting('long'),
  $toDouble: trackingDoubles(converting('double'), true),
  $toString: converting('string'),
  $toDate: converting('date'),
  $toObjectId: converting('objectId'),
  $convert(operand, compile, name) {
    const fields = asArguments(name, operand, 'input to onError? onNull?');
    if (typeof fields.to === 'object') throw new UnsupportedError('this type for $convert', 'Give its name as text.');
    const type = typeNameOf(fields.to);
    const convert = lookUp('type of $convert', CONVERSIONS, type);
    const [input, onError, onNull] = [fields.input, fields.onError, fields.onNull ?? null].map((part) => compile(part));
    return (root) => {
      const value = input(root);
      if (isNullish(value)) return onNull(root);
      return convert(value) ?? ('onError' in fields ? onError(root) : cannotConvert(name, type, value));
    };
  },
};
