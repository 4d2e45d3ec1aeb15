import { type DataType, type DecimalType, type Field, type Schema } from './types.ts';

export const NULL: DataType = { kind: 'null' };
export const BOOLEAN: DataType = { kind: 'boolean' };
export const BYTE: DataType = { kind: 'byte' };
export const SHORT: DataType = { kind: 'short' };
export const INT: DataType = { kind: 'int' };
export const LONG: DataType = { kind: 'long' };
export const FLOAT: DataType = { kind: 'float' };
export const DOUBLE: DataType = { kind: 'double' };
export const STRING: DataType = { kind: 'string' };
export const BINARY: DataType = { kind: 'binary' };
export const DATE: DataType = { kind: 'date' };
export const TIMESTAMP: DataType = { kind: 'timestamp' };
export const TIMESTAMP_NTZ: DataType = { kind: 'timestamp_ntz' };
export const YEAR_MONTH_INTERVAL: DataType = { kind: 'year_month_interval', start: 'year', end: 'month' };
export const DAY_TIME_INTERVAL: DataType = { kind: 'day_time_interval', start: 'day', end: 'second' };
export const CALENDAR_INTERVAL: DataType = { kind: 'calendar_interval' };
export const OBJECT: DataType = { kind: 'object' };

export const MAX_PRECISION = 38;

const INTEGER_BITS: Partial<Record<DataType['kind'], number>> = { byte: 8, short: 16, int: 32, long: 64 };

export function decimalOf(precision: number, scale: number): DecimalType {
  return { kind: 'decimal', precision, scale };
}

export function arrayOf(element: DataType): DataType {
  return { kind: 'array', element };
}

export function mapOf(key: DataType, value: DataType): DataType {
  return { kind: 'map', key, value };
}

/** A struct whose fields are known by position alone. */
export function tupleOf(...types: DataType[]): DataType {
  return { kind: 'struct', fields: types.map((type, i) => ({ name: `col${i + 1}`, type })) };
}

/** The type of the `elements` of a list column. */
export function elementType(type: DataType): DataType {
  if (type.kind === 'map') return tupleOf(type.key, type.value);
  return type.kind === 'array' ? type.element : NULL;
}

export function fieldsOf(type: DataType): Field[] {
  return type.kind === 'struct' ? type.fields : [];
}

/** The type as SQL spells it, such as `bigint` or `array<string>`. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case 'null':
      return 'void';
    case 'byte':
      return 'tinyint';
    case 'short':
      return 'smallint';
    case 'long':
      return 'bigint';
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'calendar_interval':
      return 'interval';
    case 'year_month_interval':
    case 'day_time_interval':
      return `interval ${type.start}${type.end === type.start ? '' : ` to ${type.end}`}`;
    case 'array':
      return `array<${typeName(type.element)}>`;
    case 'map':
      return `map<${typeName(type.key)},${typeName(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${field.name}:${typeName(field.type)}`).join(',')}>`;
    default:
      return type.kind;
  }
}

export function sameType(a: DataType, b: DataType): boolean {
  return typeName(a) === typeName(b);
}

/** The width of an integer type, and 0 for any other type. */
export function integerBits({ kind }: DataType): number {
  return INTEGER_BITS[kind] ?? 0;
}

export function isIntegral(type: DataType): boolean {
  return integerBits(type) > 0;
}

export function isFloating({ kind }: DataType): boolean {
  return kind === 'double' || kind === 'float';
}

export function isNumeric(type: DataType): boolean {
  return isIntegral(type) || isFloating(type) || type.kind === 'decimal';
}

export function isTemporal({ kind }: DataType): boolean {
  return kind === 'date' || kind === 'timestamp' || kind === 'timestamp_ntz';
}

export function isInterval({ kind }: DataType): boolean {
  return kind === 'year_month_interval' || kind === 'day_time_interval' || kind === 'calendar_interval';
}

export function isNested({ kind }: DataType): boolean {
  return kind === 'array' || kind === 'map' || kind === 'struct';
}

export function isAtomic(type: DataType): boolean {
  return !isNested(type) && type.kind !== 'object';
}

/** Whether `type`, or a type nested in it, is of this kind. */
export function holdsKind(type: DataType, kind: DataType['kind']): boolean {
  if (type.kind === kind) return true;
  if (type.kind === 'array' || type.kind === 'map') return holdsKind(elementType(type), kind);
  return fieldsOf(type).some((field) => holdsKind(field.type, kind));
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The column names, with a number added to each repeat (`id`, `id_2`), since an object has one value for a name. */
export function distinctNames(schema: Schema): string[] {
  const taken = new Set(schema.map(({ name }) => name));
  const seen = new Set<string>();
  return schema.map(({ name }) => {
    if (seen.size < seen.add(name).size) return name;
    let number = 2;
    while (taken.has(`${name}_${number}`)) number++;
    taken.add(`${name}_${number}`);
    return `${name}_${number}`;
  });
}
