// Converts a value of JSON or Parquet to the type that the reader was asked for.
import { base64 } from '@scure/base';
import {
  elementType,
  integerBits,
  isFloating,
  isIntegral,
  isNested,
  sameType,
} from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { fitsBits, type Long, type Value } from '../../../engine/data/columns/values.ts';
import { toInstant, zoneNamed } from '../../../engine/sql/values/zones.ts';
import { classifyField, type ColumnSpec, type Conventions } from '../fields/evidence.ts';
import { describeMismatch, findFieldFault, kindOfType, readField } from '../fields/field-type.ts';
import { textOf } from '../fields/text-of.ts';

/** Why a value makes its row bad. */
export class Misfit {
  constructor(readonly cause: string) {}
}

type Convert = (value: Value) => Value | Misfit;
type Target = Pick<ColumnSpec, 'name' | 'isRequired'>;

/** Whether some values could be converted. A struct's fields go by name, and one that the file lacks is null. */
export function canConvert(from: DataType, to: DataType): boolean {
  if (from.kind === 'null' || to.kind === 'string' || (!isNested(from) && !isNested(to))) return true;
  if (from.kind !== 'struct' || to.kind !== 'struct')
    return from.kind === to.kind && canConvert(elementType(from), elementType(to));
  return to.fields.every(({ name, type }) =>
    from.fields.every((own) => own.name !== name || canConvert(own.type, type)),
  );
}

function fromText(to: DataType, target: Target, conventions: Conventions): (text: string) => Value | Misfit {
  const { name } = target;
  const kind = kindOfType(to);
  const spec = { ...target, field: 0, declared: kind, declaredType: to };
  const spelling = { kind, decimal: conventions.decimal, dateOrder: conventions.dateOrder };
  return (text) => {
    const fault = findFieldFault(text, true, conventions, spec);
    if (fault) return new Misfit(fault);
    const value = readField(text, spelling, conventions, to);
    if (value !== undefined && !(kind === 'boolean' && Number.isNaN(value)))
      return to.kind === 'float' ? Math.fround(value as number) : value;
    if (classifyField(text, true, conventions, { name, field: 0 }) === undefined) return null;
    return new Misfit(`"${text}" in column "${name}" cannot be read without the option dateFormat or decimal.`);
  };
}

function scalarConverter(from: DataType, to: DataType, target: Target, conventions: Conventions): Convert {
  if (sameType(from, to)) return (value) => value;
  if (to.kind === 'string') return (value) => textOf(value, from);
  const misfit = (value: Value): Misfit => new Misfit(describeMismatch(target.name, to, textOf(value, from)));
  if (to.kind === 'binary') {
    return (value) => {
      try {
        return base64.decode(value as string);
      } catch {
        return misfit(value);
      }
    };
  }
  if (isFloating(to) && (isIntegral(from) || isFloating(from)))
    return to.kind === 'float' ? (value) => Math.fround(Number(value)) : Number;
  if (isIntegral(to) && (isIntegral(from) || (from.kind === 'decimal' && from.scale === 0)))
    return (value) => (fitsBits(value as Long, integerBits(to)) ? value : misfit(value));
  // As in Spark, an instant is read as its time in UTC.
  if (from.kind === 'timestamp' && to.kind === 'timestamp_ntz') return (value) => value;
  if (from.kind === 'timestamp_ntz' && to.kind === 'timestamp')
    return (value) => toInstant(value as Long, zoneNamed(conventions.timeZone));
  const read = fromText(to, target, conventions);
  return (value) => read(textOf(value, from));
}

function nestedConverter(from: DataType, to: DataType, target: Target, conventions: Conventions): Convert {
  let partsOf: (parts: Value[]) => (Value | Misfit)[];
  if (from.kind === 'struct' && to.kind === 'struct') {
    const fields = to.fields.map(({ name, type }) => {
      const position = from.fields.findIndex((own) => own.name === name);
      if (position < 0) return () => null;
      const convert = converter(from.fields[position].type, type, target, conventions);
      return (parts: Value[]) => convert(parts[position]);
    });
    partsOf = (parts) => fields.map((field) => field(parts));
  } else {
    const convert = converter(elementType(from), elementType(to), target, conventions);
    partsOf = (parts) => parts.map(convert);
  }
  return (value) => {
    if (typeof value === 'string') return new Misfit(describeMismatch(target.name, to, value));
    const parts = partsOf(value as Value[]);
    const misfit = parts.find((part) => part instanceof Misfit);
    if (misfit || to.kind !== 'map') return misfit ?? parts;
    const keys = new Set((parts as Value[][]).map(([key]) => (key === null ? null : textOf(key, to.key))));
    if (keys.size === parts.length && !keys.has(null)) return parts;
    return new Misfit(`a map in column "${target.name}" has a key that is missing or repeated.`);
  };
}

/** Text in place of a nested value is what the file has there instead. */
export function converter(from: DataType, to: DataType, target: Target, conventions: Conventions): Convert {
  const convert = (isNested(to) && isNested(from) ? nestedConverter : scalarConverter)(from, to, target, conventions);
  return (value) => (value === null ? null : convert(value));
}
