import type { Allocator } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { encodeValue } from '../values/codec.ts';
import { elementType } from './data-types.ts';
import { DictionaryBuilder, RunsBuilder } from './dictionary.ts';
import { allocateArray } from './scratch.ts';
import { highPart, isWideDecimal, lowPart, storageType } from './storage.ts';
import type { Column, DataType, PlainEncoding } from './types.ts';
import { fromJavaScript, type Long, type Value } from './values.ts';

export function plain(values: Slice<PlainEncoding>, nulls?: Slice<'u8'>): Column {
  return nulls ? { encoding: 'plain', values, nulls } : { encoding: 'plain', values };
}

/** The narrowest encoding that holds these 64-bit integers. */
function longEncoding(values: readonly Value[]): 'i32' | 'f64' | 'i64' {
  let encoding: 'i32' | 'f64' = 'i32';
  for (const value of values) {
    if (typeof value === 'bigint') return 'i64';
    if (value !== null && ((value as number) | 0) !== value) encoding = 'f64';
  }
  return encoding;
}

function packNumbers(allocator: Allocator, encoding: 'u8' | 'i32' | 'f64' | 'i64', values: readonly Value[]): Column {
  const [array, slice] = allocateArray(allocator, encoding, values.length);
  if (array instanceof BigInt64Array)
    for (let i = 0; i < values.length; i++) array[i] = BigInt((values[i] as Long) ?? 0);
  else for (let i = 0; i < values.length; i++) array[i] = Number(values[i] ?? 0);
  return plain(slice);
}

function packStrings(allocator: Allocator, values: readonly Value[]): Column {
  const [array, codes] = allocateArray(allocator, 'i32', values.length);
  const builder = new DictionaryBuilder(allocator);
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? '';
    array[i] = typeof value === 'string' ? builder.addText(value) : builder.addBinary(value as Uint8Array);
  }
  return { encoding: 'dictionary', codes, dictionary: builder.finish() };
}

function packLists(allocator: Allocator, type: DataType, lists: readonly (Value[] | null)[]): Column {
  const [array, offsets] = allocateArray(allocator, 'i32', lists.length + 1);
  const elements: Value[] = [];
  array[0] = 0;
  lists.forEach((list, i) => {
    for (const element of list ?? []) elements.push(element);
    array[i + 1] = elements.length;
  });
  return { encoding: 'list', offsets, elements: packColumn(allocator, elementType(type), elements) };
}

function packWideDecimals(allocator: Allocator, values: readonly Value[]): Column {
  const parts = [highPart, lowPart].map((partOf) => values.map((value) => partOf((value as Long) ?? 0)));
  return { encoding: 'struct', fields: parts.map((part) => packNumbers(allocator, longEncoding(part), part)) };
}

function packValues(allocator: Allocator, logicalType: DataType, values: readonly Value[]): Column {
  if (isWideDecimal(logicalType)) return packWideDecimals(allocator, values);
  const type = storageType(logicalType);
  const nested = values as readonly (Value[] | null)[];
  switch (type.kind) {
    case 'null':
    case 'boolean':
      return packNumbers(allocator, 'u8', values);
    case 'double':
      return packNumbers(allocator, 'f64', values);
    case 'string':
      return packStrings(allocator, values);
    case 'array':
    case 'map':
      return packLists(allocator, type, nested);
    case 'struct': {
      const fieldValues = (i: number): Value[] => nested.map((struct) => (struct ? struct[i] : null));
      return {
        encoding: 'struct',
        fields: type.fields.map((field, i) => packColumn(allocator, field.type, fieldValues(i))),
      };
    }
    case 'object':
      return packObjects(allocator, values);
    default:
      return packNumbers(allocator, longEncoding(values), values);
  }
}

/** Builds a column from values in the form that expressions use. */
export function packColumn(allocator: Allocator, type: DataType, values: readonly Value[]): Column {
  const column = packValues(allocator, type, values);
  if (!values.includes(null)) return column;
  const [flags, nulls] = allocateArray(allocator, 'u8', values.length);
  for (let i = 0; i < values.length; i++) flags[i] = values[i] === null ? 1 : 0;
  return { ...column, nulls };
}

/** Builds a column from users' JavaScript values. Undefined becomes null, and a value of another type throws. */
export function buildColumn(allocator: Allocator, type: DataType, values: ArrayLike<unknown>): Column {
  const converted = Array.from(values, (value) => fromJavaScript(value, type));
  return packColumn(allocator, type, converted);
}

function packObjects(allocator: Allocator, values: readonly Value[]): Column {
  const builder = new RunsBuilder(allocator);
  for (const value of values) {
    const bytes = encodeValue(value);
    builder.append(bytes, 0, bytes.length);
  }
  return { encoding: 'serialized', values: builder.finish() };
}
