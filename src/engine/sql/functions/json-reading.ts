// `from_json` and `schema_of_json`.
import { KindlingError } from '../../core/common/errors.ts';
import {
  arrayOf,
  BOOLEAN,
  decimalOf,
  DOUBLE,
  integerBits,
  isNumeric,
  LONG,
  MAX_PRECISION,
  NULL,
  STRING,
} from '../../data/columns/data-types.ts';
import { parseDecimal } from '../../data/columns/decimals.ts';
import type { DataType, Field } from '../../data/columns/types.ts';
import { fitsBits, narrowLong, type Long, type Value } from '../../data/columns/values.ts';
import { widerType } from '../casts/coercion.ts';
import { contentText, JsonNumber, JsonObject, parseJson, type Json, type JsonSyntax } from '../formats/json-text.ts';
import { CallOptions } from './constants.ts';
import { canCastImplicitly, MAY_FAIL, type Definition } from './definition.ts';
import { fromBase64 } from './encodings.ts';
import { malformedHandler, schemaOf, schemaText, TimeFormats, unsupportedField } from './record-fields.ts';

export function jsonSyntaxOf(options: CallOptions): JsonSyntax {
  return {
    allowComments: options.flag('allowComments'),
    allowUnquotedFieldNames: options.flag('allowUnquotedFieldNames'),
    allowSingleQuotes: options.flag('allowSingleQuotes', true),
    allowNumericLeadingZeros: options.flag('allowNumericLeadingZeros'),
    allowNonNumericNumbers: options.flag('allowNonNumericNumbers', true),
    allowBackslashEscapingAnyCharacter: options.flag('allowBackslashEscapingAnyCharacter'),
    allowUnquotedControlChars: options.flag('allowUnquotedControlChars'),
  };
}

const isBlank = (text: string): boolean => /^[ \t\r\n]*$/.test(text);

function integerOf(json: Json, bits: number): Long | undefined {
  if (!(json instanceof JsonNumber) || !json.isInteger) return undefined;
  const value = json.text.length < 16 ? json.value + 0 : narrowLong(BigInt(json.text));
  // Spark's parser takes a byte to be signed or not.
  if (bits === 8 && value >= 128 && value <= 255) return Number(value) - 256;
  return fitsBits(value, bits) ? value : undefined;
}

/** Gives undefined for a value of another type. */
type Read = (json: Json) => Value | undefined;

/** A field that does not fit is null. An array or a map with such an element does not fit. */
export class JsonConverter {
  /** Whether a field of the current record did not fit. */
  isPartial = false;

  constructor(
    private readonly times: TimeFormats,
    private readonly allowsNonNumbers: boolean,
    private readonly textOf = contentText,
  ) {}

  readerOf(type: DataType): Read {
    const read = this.presentReader(type);
    return (json) =>
      json === null ? null : json === '' && type.kind !== 'string' && type.kind !== 'binary' ? undefined : read(json);
  }

  private doubleOf(json: Json): number | undefined {
    const isNonNumber = typeof json === 'string' && this.allowsNonNumbers && /^(NaN|[+-]?Infinity|[+-]INF)$/.test(json);
    const number = isNonNumber ? new JsonNumber(json) : json;
    return number instanceof JsonNumber ? number.value + (number.isInteger ? 0 : -0) : undefined;
  }

  private structReader(fields: Field[]): Read {
    const readers = new Map(fields.map(({ name, type }, position) => [name, { position, read: this.readerOf(type) }]));
    return (json) => {
      if (!(json instanceof JsonObject)) return undefined;
      const values: Value[] = fields.map(() => null);
      for (const [key, part] of json.entries) {
        const field = readers.get(key);
        if (!field) continue;
        const value = field.read(part);
        if (value === undefined) this.isPartial = true;
        else values[field.position] = value;
      }
      return values;
    };
  }

  private timeReader(kind: 'date' | 'timestamp' | 'timestamp_ntz'): Read {
    const read = this.times.reader(kind);
    // Text of digits alone is a number of days, as Spark 1.5 wrote dates.
    const readsDays = kind === 'date' && !this.times.hasPattern(kind);
    return (json) => {
      if (typeof json === 'string') return read(json) ?? (readsDays ? integerOf(new JsonNumber(json), 32) : undefined);
      const seconds = kind === 'timestamp' ? integerOf(json, 64) : undefined;
      return seconds && narrowLong(BigInt.asIntN(64, BigInt(seconds) * 1_000_000n));
    };
  }

  private presentReader(type: DataType): Read {
    switch (type.kind) {
      case 'null':
        return () => null;
      case 'string':
        return this.textOf;
      case 'boolean':
        return (json) => (typeof json === 'boolean' ? json : undefined);
      case 'byte':
      case 'short':
      case 'int':
      case 'long':
        return (json) => integerOf(json, integerBits(type));
      case 'double':
        return (json) => this.doubleOf(json);
      case 'float':
        return (json) => (this.doubleOf(json) === undefined ? undefined : Math.fround(this.doubleOf(json)!));
      case 'decimal':
        return (json) =>
          parseDecimal(
            json instanceof JsonNumber ? json.text : typeof json === 'string' ? json.replaceAll(',', '') : '',
            type,
          );
      case 'binary':
        return (json) => (typeof json === 'string' && json.length % 4 === 0 ? fromBase64(json) : undefined);
      case 'date':
      case 'timestamp':
      case 'timestamp_ntz':
        return this.timeReader(type.kind);
      case 'struct':
        return this.structReader(type.fields);
      case 'array': {
        const read = this.readerOf(type.element);
        return (json) => {
          const elements = Array.isArray(json) ? json.map(read) : undefined;
          return elements?.includes(undefined) ? undefined : elements;
        };
      }
      case 'map': {
        if (type.key.kind !== 'string') throw unsupportedField('from_json', type);
        const read = this.readerOf(type.value);
        return (json) => {
          const entries = json instanceof JsonObject ? json.entries.map(([key, part]) => [key, read(part)]) : undefined;
          return entries?.some(([, value]) => value === undefined) ? undefined : entries;
        };
      }
      default:
        throw unsupportedField('from_json', type);
    }
  }
}

export const fromJson: Definition = (types, args) => {
  if (types.length < 2 || types.length > 3 || !canCastImplicitly(types[0], STRING)) return undefined;
  const returns = schemaOf('from_json', args[1]);
  const options = new CallOptions('from_json', args[2]);
  const syntax = jsonSyntaxOf(options);
  const converter = new JsonConverter(new TimeFormats(options), syntax.allowNonNumericNumbers!);
  const { onMalformed } = malformedHandler(options, returns);
  options.refuseOthers();
  const read = converter.readerOf(returns);
  const takesLoneObject = returns.kind === 'array' && returns.element.kind === 'struct';
  const run = (text: string): Value => {
    if (isBlank(text)) return null;
    const json = parseJson(text, syntax) ?? null;
    converter.isPartial = false;
    const value = read(takesLoneObject && json instanceof JsonObject ? [json] : json) ?? null;
    return value === null || converter.isPartial ? onMalformed(text, value) : value;
  };
  return { params: [STRING, ...types.slice(1)], returns, run, ...MAY_FAIL };
};

/** With its fields in the order of their names, and those of one name merged. */
function structOf(fields: Field[]): DataType {
  const types = new Map<string, DataType>();
  for (const { name, type } of fields) types.set(name, mergeJsonTypes(types.get(name) ?? NULL, type));
  return { kind: 'struct', fields: [...types.keys()].sort().map((name) => ({ name, type: types.get(name)! })) };
}

export function mergeJsonTypes(a: DataType, b: DataType): DataType {
  if (a.kind === 'null' || b.kind === 'null') return a.kind === 'null' ? b : a;
  if (a.kind === 'struct' && b.kind === 'struct') return structOf([...a.fields, ...b.fields]);
  if (a.kind === 'array' && b.kind === 'array') return arrayOf(mergeJsonTypes(a.element, b.element));
  if (isNumeric(a) && isNumeric(b)) return widerType(a, b)!;
  return a.kind === b.kind ? a : STRING;
}

/** Of text that has only digits, and perhaps a sign. */
export function integerTypeOf(text: string): DataType {
  if (text.length < 16 || fitsBits(BigInt(text), 64)) return LONG;
  const digits = text.replace(/^[+-]?0*/, '').length;
  return digits <= MAX_PRECISION ? decimalOf(digits, 0) : DOUBLE;
}

export function scalarTypeOf(json: Exclude<Json, Json[] | JsonObject>): DataType {
  if (json instanceof JsonNumber) return json.isInteger ? integerTypeOf(json.text) : DOUBLE;
  return typeof json === 'boolean' ? BOOLEAN : json ? STRING : NULL;
}

export function inferJsonType(json: Json, scalarType = scalarTypeOf): DataType {
  if (json instanceof JsonObject)
    return structOf(json.entries.map(([name, part]) => ({ name, type: inferJsonType(part, scalarType) })));
  if (!Array.isArray(json)) return scalarType(json);
  return arrayOf(json.map((element) => inferJsonType(element, scalarType)).reduce(mergeJsonTypes, NULL));
}

/** Nulls become text, and a struct with no fields is dropped, with any arrays around it. */
export function completedJsonType(type: DataType): DataType | undefined {
  if (type.kind === 'array') {
    const element = completedJsonType(type.element);
    return element && arrayOf(element);
  }
  if (type.kind !== 'struct') return type.kind === 'null' ? STRING : type;
  const fields = type.fields
    .map(({ name, type: own }) => ({ name, type: completedJsonType(own) }))
    .filter((field) => field.type);
  return fields.length > 0 ? { kind: 'struct', fields: fields as Field[] } : undefined;
}

export function schemaOfJson(text: string, options: CallOptions): string {
  const json = parseJson(text, jsonSyntaxOf(options));
  if (json === undefined && !isBlank(text))
    throw new KindlingError(`schema_of_json cannot read '${text.slice(0, 100)}'. Give it valid JSON.`);
  const type = inferJsonType(json ?? null);
  const empty = structOf([]);
  return schemaText(completedJsonType(type) ?? (type.kind === 'array' ? arrayOf(empty) : empty));
}
