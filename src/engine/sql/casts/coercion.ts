// Which type values of different types are brought to, by the rules of Spark's ANSI mode.
import {
  arrayOf,
  decimalOf,
  DOUBLE,
  integerBits,
  isAtomic,
  isFloating,
  isIntegral,
  isInterval,
  isNumeric,
  isTemporal,
  LONG,
  MAX_PRECISION,
  sameType,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../data/columns/data-types.ts';
import type { DataType, Field } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import type { Bound } from '../bound.ts';
import { widerInterval } from '../values/intervals.ts';
import { asDecimalType } from './numbers.ts';

function widerFields(a: Field[], b: Field[]): DataType | undefined {
  if (a.length !== b.length) return undefined;
  const fields = a.map(({ name, type }, i) => ({ name, type: widerType(type, b[i].type) }));
  return fields.every((field) => field.type) ? { kind: 'struct', fields: fields as Field[] } : undefined;
}

/** Past 38 digits, a decimal gives up those after the point. */
function widerNumber(a: DataType, b: DataType): DataType {
  if (isFloating(a) || isFloating(b)) return DOUBLE;
  if (isIntegral(a) && isIntegral(b)) return integerBits(a) > integerBits(b) ? a : b;
  const [x, y] = [asDecimalType(a), asDecimalType(b)];
  const wholeDigits = Math.max(x.precision - x.scale, y.precision - y.scale);
  const scale = Math.min(Math.max(x.scale, y.scale), MAX_PRECISION - wholeDigits);
  return decimalOf(wholeDigits + scale, scale);
}

/** The type that text is cast to when it meets another. */
function typeForText(other: DataType): DataType | undefined {
  if (isNumeric(other)) return isIntegral(other) ? LONG : DOUBLE;
  return isAtomic(other) && !isInterval(other) ? other : undefined;
}

export function widerType(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === 'null') return b;
  if (b.kind === 'null') return a;
  if (a.kind === 'array' && b.kind === 'array') {
    const element = widerType(a.element, b.element);
    return element && arrayOf(element);
  }
  if (a.kind === 'map' && b.kind === 'map') {
    const [key, value] = [widerType(a.key, b.key), widerType(a.value, b.value)];
    return key && value && { kind: 'map', key, value };
  }
  if (a.kind === 'struct' && b.kind === 'struct') return widerFields(a.fields, b.fields);
  if (a.kind === b.kind && sameType(a, b)) return a;
  if (a.kind === 'string' || b.kind === 'string') return typeForText(a.kind === 'string' ? b : a);
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (!isTemporal(a) || !isTemporal(b)) return widerInterval(a, b);
  return a.kind === 'timestamp' || b.kind === 'timestamp' ? TIMESTAMP : TIMESTAMP_NTZ;
}

/** The types of an operator's two operands. Beside a decimal, an integer literal counts as just its own digits. */
export function operandTypes(operands: readonly Bound[]): DataType[] {
  return operands.map((operand, i) => {
    const { type } = operand;
    const isLiteral = operand.kind === 'constant' && !operand.isComputed && operand.value !== null;
    if (!isLiteral || integerBits(type) <= 8 || operands[1 - i]?.type.kind !== 'decimal') return type;
    return decimalOf(String(operand.value as Long).replace('-', '').length, 0);
  });
}
