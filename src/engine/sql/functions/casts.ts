import { elementType, NULL, sameType, typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { toJavaScript, type Value } from '../../data/columns/values.ts';
import { binaryCast } from '../casts/binary.ts';
import { widerType } from '../casts/coercion.ts';
import { safe, UNCHANGED, type CastRule, type Conversion } from '../casts/conversion.ts';
import { intervalCast } from '../casts/intervals.ts';
import { numberCast } from '../casts/numbers.ts';
import { timeCast } from '../casts/times.ts';
import { ValueError } from '../values/longs.ts';
import { valueText } from '../values/value-text.ts';

const textCast: CastRule = (from, to) => (to.kind === 'string' ? safe((value) => valueText(value, from)) : undefined);

/** The first rule that covers a pair of types applies. */
const RULES: CastRule[] = [numberCast, timeCast, intervalCast, binaryCast, textCast];

/** Converts the fields of a struct, or with one conversion, the elements of a list. */
function ofParts(conversions: Conversion[], orNull: boolean): Conversion {
  const convert = (parts: Value[]): Value | undefined => {
    const converted = parts.map((part, i) =>
      part === null ? null : conversions[i % conversions.length].convert(part as never),
    );
    if (orNull) return converted.map((part) => part ?? null);
    return converted.includes(undefined) ? undefined : converted;
  };
  return { convert, mayFail: conversions.some((conversion) => conversion.mayFail) };
}

function findConversion(from: DataType, to: DataType, orNull: boolean): Conversion | undefined {
  if (from.kind === 'null' || sameType(from, to)) return UNCHANGED;
  if (to.kind === 'object') return safe((value) => toJavaScript(value, from) as Value);
  if (from.kind === 'struct' && to.kind === 'struct') {
    if (from.fields.length !== to.fields.length) return undefined;
    const fields = to.fields.map((field, i) => findConversion(from.fields[i].type, field.type, orNull));
    return fields.every((field) => field !== undefined) ? ofParts(fields, orNull) : undefined;
  }
  if (from.kind === to.kind && (from.kind === 'array' || from.kind === 'map')) {
    const element = findConversion(elementType(from), elementType(to), orNull && from.kind === 'array');
    return element && ofParts([element], orNull && from.kind === 'array');
  }
  return RULES.map((rule) => rule(from, to)).find(Boolean);
}

export function canCast(from: DataType, to: DataType): boolean {
  return findConversion(from, to, false) !== undefined;
}

export function castMayFail(from: DataType, to: DataType): boolean {
  return findConversion(from, to, false)!.mayFail;
}

/** Whether a cast changes the type alone, as from int to bigint. */
export function castKeepsValues(from: DataType, to: DataType): boolean {
  return findConversion(from, to, false) === UNCHANGED;
}

/** Casts a value that is not null. As in Spark's ANSI mode, one that does not convert is an error, unless `orNull`. */
export function caster(from: DataType, to: DataType, orNull: boolean): (value: Value) => Value {
  const { convert } = findConversion(from, to, orNull)!;
  return (value) => {
    const result = convert(value as never);
    if (result !== undefined || orNull) return result ?? null;
    const text = valueText(value, from).slice(0, 100);
    throw new ValueError(
      `The ${typeName(from)} ${from.kind === 'string' ? `'${text}'` : text} cannot be cast to ${typeName(to)}. ` +
        'Correct the value, or use try_cast to get null instead.',
      { condition: from.kind === 'string' ? 'CAST_INVALID_INPUT' : 'CAST_OVERFLOW', targetType: to.kind },
    );
  };
}

/** The type in which values of these types are compared or mixed. Text is cast to the other, as in ANSI mode. */
export function commonType(types: readonly DataType[]): DataType | undefined {
  return types.reduce<DataType | undefined>((common, type) => common && widerType(common, type), NULL);
}
