import type { TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { decodeValue } from '../values/codec.ts';
import { distinctNames, elementType, fieldsOf } from './data-types.ts';
import { RunsView } from './dictionary.ts';
import { joinParts, storageType } from './storage.ts';
import type { Batch, ByteRuns, Column, DataType, Schema } from './types.ts';
import { narrowLong, toJavaScript, type Long, type Value } from './values.ts';

export type ValueAt = (row: number) => Value;

const TEXT_CACHE_SLOTS = 1 << 14;

/** Decodes a dictionary's entries, and caches recent ones, so that rows with the same entry share one string. */
export function textReader(heap: Heap, dictionary: ByteRuns, rows = Infinity): (entry: number) => string {
  const view = new RunsView(heap, dictionary);
  // A few rows may share a large dictionary, as each folder's of `partitionBy` do.
  const slots = 2 ** Math.ceil(Math.log2(Math.max(1, Math.min(view.size, rows, TEXT_CACHE_SLOTS))));
  const entries = new Int32Array(slots).fill(-1);
  const texts = Array.from({ length: slots }, () => '');
  return (entry) => {
    const slot = entry & (slots - 1);
    if (entries[slot] !== entry) {
      entries[slot] = entry;
      texts[slot] = view.text(entry);
    }
    return texts[slot];
  };
}

function presentValueReader(heap: Heap, column: Column, type: DataType, task?: TaskContext): ValueAt {
  switch (column.encoding) {
    case 'plain': {
      const values = heap.view(column.values);
      if (values instanceof BigInt64Array) return (row) => narrowLong(values[row]);
      if (type.kind === 'null') return () => null;
      return type.kind === 'boolean' ? (row) => values[row] !== 0 : (row) => values[row];
    }
    case 'dictionary': {
      const codes = heap.view(column.codes);
      if (type.kind === 'binary') {
        const { bytes, offsets } = new RunsView(heap, column.dictionary);
        return (row) => bytes.slice(offsets[codes[row]], offsets[codes[row] + 1]);
      }
      const textOf = textReader(heap, column.dictionary, codes.length);
      return (row) => textOf(codes[row]);
    }
    case 'list': {
      const offsets = heap.view(column.offsets);
      const elementAt = valueReader(heap, column.elements, elementType(type), task);
      return (row) => {
        const list: Value[] = [];
        for (let i = offsets[row]; i < offsets[row + 1]; i++) list.push(elementAt(i));
        return list;
      };
    }
    case 'struct': {
      const fields = fieldsOf(storageType(type)).map((field, i) =>
        valueReader(heap, column.fields[i], field.type, task),
      );
      if (type.kind === 'decimal') return (row) => joinParts(fields[0](row) as Long, fields[1](row) as Long);
      return (row) => fields.map((fieldAt) => fieldAt(row));
    }
    case 'serialized': {
      const { bytes, offsets } = new RunsView(heap, column.values);
      return (row) => decodeValue(bytes.slice(offsets[row], offsets[row + 1]), task) as Value;
    }
  }
}

/**
 * Reads single rows of a column, in the form that expressions use. A task passes `task`, to restore class instances.
 */
export function valueReader(heap: Heap, column: Column, type: DataType, task?: TaskContext): ValueAt {
  const valueAt = presentValueReader(heap, column, type, task);
  if (!column.nulls) return valueAt;
  const nulls = heap.view(column.nulls);
  return (row) => (nulls[row] ? null : valueAt(row));
}

/** Reads single rows of a column, as users get them. */
export function columnReader(heap: Heap, column: Column, type: DataType, task?: TaskContext): (row: number) => unknown {
  const valueAt = valueReader(heap, column, type, task);
  return ['int', 'long', 'double', 'string'].includes(type.kind) ? valueAt : (row) => toJavaScript(valueAt(row), type);
}

export function columnLength(column: Column): number {
  switch (column.encoding) {
    case 'plain':
      return column.values.length;
    case 'dictionary':
      return column.codes.length;
    case 'list':
      return column.offsets.length - 1;
    case 'serialized':
      return column.values.offsets.length - 1;
    case 'struct':
      return column.fields.length > 0 ? columnLength(column.fields[0]) : (column.nulls?.length ?? 0);
  }
}

/** The rows `start` up to `end` of a column, as users get them. */
export function readColumn(
  heap: Heap,
  column: Column,
  type: DataType,
  start = 0,
  end = columnLength(column),
): unknown[] {
  const valueAt = columnReader(heap, column, type);
  const values: unknown[] = [];
  for (let row = start; row < end; row++) values.push(valueAt(row));
  return values;
}

/** Reads single rows of a batch as plain objects. */
export function rowReader(
  heap: Heap,
  batch: Batch,
  schema: Schema,
  task?: TaskContext,
): (row: number) => Record<string, unknown> {
  const readers = schema.map((field, i) => columnReader(heap, batch.columns[i], field.type, task));
  const names = distinctNames(schema);
  // A copy of the template has every name as an own property, so assigning `__proto__` sets no prototype.
  const template: Record<string, unknown> = Object.fromEntries(names.map((name) => [name, null]));
  return (row) => {
    const record = { ...template };
    for (let i = 0; i < readers.length; i++) record[names[i]] = readers[i](row);
    return record;
  };
}

export type Numbers = Uint8Array | Int32Array | Float32Array | Float64Array;

/** The values of a plain column. An unsafe integer is rounded, but never to a safe one. */
export function numbersOf(heap: Heap, column: Column): Numbers {
  if (column.encoding !== 'plain') throw new TypeError(`A ${column.encoding} column holds no numbers.`);
  const values = heap.view(column.values);
  return values instanceof BigInt64Array ? Float64Array.from(values, Number) : values;
}
