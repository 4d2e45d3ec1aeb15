// Names, types and values as Spark SQL, escaped so that none can inject code.
import { KindlingError } from '../../engine/core/common/errors.ts';
import { elementType, fieldsOf, typeName } from '../../engine/data/columns/data-types.ts';
import { splitDecimal } from '../../engine/data/columns/decimals.ts';
import { type DataType, type DecimalType, type Schema } from '../../engine/data/columns/types.ts';
import type { Value } from '../../engine/data/columns/values.ts';
import { toHex } from '../../engine/sql/values/binary-text.ts';
import { textOf } from '../../io/files/fields/text-of.ts';
import { unicodeEscapes } from './scala.ts';

const KEYWORDS = new Set(
  `all and anti any as asc between both by case cast cluster collate cross current_date current_timestamp desc distinct
  distribute div else end escape except exists false fetch filter for from full group having ilike in inner intersect
  interval into is join lateral leading left like limit minus natural not null offset on or order outer over pivot regexp
  right rlike select semi some sort table then trailing true union unpivot using values when where window with`.split(
    /\s+/,
  ),
);

function backticked(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

export function sqlName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !KEYWORDS.has(name.toLowerCase()) ? name : backticked(name);
}

/** A path as `col` takes it. Keywords need no backticks there. */
export function columnPath(path: readonly string[]): string {
  return path.map((name) => (/^\w+$/.test(name) ? name : backticked(name))).join('.');
}

export function sqlString(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&').replace(/\p{Cc}/gu, unicodeEscapes)}'`;
}

export function sqlFields(schema: Schema): string {
  return schema.map(({ name, type }) => `${sqlName(name)} ${sqlType(type)}`).join(', ');
}

export function sqlType(type: DataType): string {
  switch (type.kind) {
    case 'array':
      return `array<${sqlType(type.element)}>`;
    case 'map':
      return `map<${sqlType(type.key)}, ${sqlType(type.value)}>`;
    case 'struct':
      return `struct<${sqlFields(type.fields)}>`;
    case 'object':
      throw new KindlingError(
        'Spark has no column of JavaScript objects. Use numbers, text, dates, arrays or structs.',
      );
    default:
      return typeName(type);
  }
}

const INTEGER_SUFFIXES = { byte: 'Y', short: 'S', int: '', long: 'L' };

/** Spark gives a literal just the digits that it is written with. */
function decimalLiteral(text: string, type: DecimalType): string {
  const precision = Math.max(1, type.scale, splitDecimal(text)!.digits.length);
  const literal = type.scale === 0 ? `${text}BD` : text;
  return precision === type.precision ? literal : `CAST(${literal} AS ${sqlType(type)})`;
}

/** Without its suffix, Spark would take a fraction for a decimal, and a small whole number for 32 bits. */
export function sqlValue(value: Value, type: DataType): string {
  if (value === null) return type.kind === 'null' ? 'NULL' : `CAST(NULL AS ${sqlType(type)})`;
  const items = value as Value[];
  switch (type.kind) {
    case 'string':
      return sqlString(value as string);
    case 'byte':
    case 'short':
    case 'int':
    case 'long':
      return textOf(value, type) + INTEGER_SUFFIXES[type.kind];
    case 'decimal':
      return decimalLiteral(textOf(value, type), type);
    case 'float':
      return `float('${textOf(value, type)}')`;
    case 'double':
      return Number.isFinite(value) && !Object.is(value, -0)
        ? `${textOf(value, type)}D`
        : `double('${textOf(value, type)}')`;
    case 'date':
    case 'timestamp':
    case 'timestamp_ntz':
      return `${type.kind.toUpperCase()} '${textOf(value, type)}'`;
    case 'binary':
      return `X'${toHex(value as Uint8Array)}'`;
    case 'year_month_interval':
    case 'day_time_interval':
      return textOf(value, type);
    case 'calendar_interval':
      return `CAST('${textOf(value, type)}' AS INTERVAL)`;
    case 'array':
    case 'map': {
      const element = elementType(type);
      if (items.length === 0) return `CAST(${type.kind}() AS ${sqlType(type)})`;
      const entry = (item: Value): string[] =>
        fieldsOf(element).map((field, i) => sqlValue((item as Value[])[i], field.type));
      const args = type.kind === 'map' ? items.flatMap(entry) : items.map((item) => sqlValue(item, element));
      return `${type.kind}(${args.join(', ')})`;
    }
    case 'struct':
      return `named_struct(${type.fields.map((field, i) => `${sqlString(field.name)}, ${sqlValue(items[i], field.type)}`).join(', ')})`;
    case 'boolean':
      return textOf(value, type);
    default:
      return `CAST(NULL AS ${sqlType(type)})`;
  }
}
