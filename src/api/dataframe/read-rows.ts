import type { Heap } from '../../engine/core/memory/heap.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import { elementType, fieldsOf, isTemporal } from '../../engine/data/columns/data-types.ts';
import { sliceColumn } from '../../engine/data/columns/gather.ts';
import type { Batch, Column, DataType, Schema } from '../../engine/data/columns/types.ts';
import { checkCollectSize } from '../session/collect-limit.ts';

/** A table whose blocks have been computed. */
export interface ComputedTable {
  schema: Schema;
  partitions: readonly Batch[];
}

// Estimated sizes of values on the JavaScript heap.
const REFERENCE_BYTES = 8;
const OBJECT_BYTES = 32;
const BOXED_NUMBER_BYTES = 16;
const DATE_BYTES = 96;
/** Heap bytes of a decoded object for each byte of its encoding. */
const DECODING_GROWTH = 8;
/** Rows share the decoded strings of a dictionary that has at most this many entries. */
const MAX_SHARED_STRINGS = 1 << 14;

function stringBytes(heap: Heap, { codes, dictionary }: Extract<Column, { encoding: 'dictionary' }>): number {
  const offsets = heap.view(dictionary.offsets);
  const whole = offsets.length * OBJECT_BYTES + 2 * dictionary.bytes.length;
  if (offsets.length <= MAX_SHARED_STRINGS && offsets.length < codes.length) return whole;
  let bytes = 0;
  for (const code of heap.view(codes)) bytes += OBJECT_BYTES + 2 * (offsets[code + 1] - offsets[code] || 0);
  return bytes;
}

function heapBytes(heap: Heap, column: Column, type: DataType, rows: number): number {
  const references = rows * REFERENCE_BYTES;
  switch (column.encoding) {
    case 'plain':
      if (isTemporal(type)) return references + rows * DATE_BYTES;
      return (
        references + (column.values.$slice === 'i32' || column.values.$slice === 'u8' ? 0 : rows * BOXED_NUMBER_BYTES)
      );
    case 'dictionary':
      return references + stringBytes(heap, column);
    case 'struct':
      return (
        references +
        rows * OBJECT_BYTES +
        sumOf(fieldsOf(type).map((field, i) => heapBytes(heap, column.fields[i], field.type, rows)))
      );
    case 'list': {
      const offsets = heap.view(column.offsets);
      const elements = sliceColumn(column.elements, offsets[0], offsets[rows]);
      return (
        references + rows * 2 * OBJECT_BYTES + heapBytes(heap, elements, elementType(type), offsets[rows] - offsets[0])
      );
    }
    case 'serialized': {
      const offsets = heap.view(column.values.offsets);
      return references + DECODING_GROWTH * (offsets[rows] - offsets[0]);
    }
  }
}

/** Refuses a table whose rows, as values, would not fit the heap. Python's take about as much room as JavaScript's. */
export function checkRowsFit({ schema, partitions }: ComputedTable, heap: Heap): void {
  const bytes = partitions.map(({ rows, columns }) =>
    heapBytes(heap, { encoding: 'struct', fields: columns }, { kind: 'struct', fields: [...schema] }, rows),
  );
  checkCollectSize(sumOf(partitions.map((batch) => batch.rows)), sumOf(bytes));
}

/** Reads every row with the reader that `readerOf` gives for its batch, unless they would not fit the kernel's heap. */
export function readRows<T>(table: ComputedTable, heap: Heap, readerOf: (batch: Batch) => (row: number) => T): T[] {
  checkRowsFit(table, heap);
  const rows: T[] = [];
  for (const batch of table.partitions) {
    const rowAt = readerOf(batch);
    for (let row = 0; row < batch.rows; row++) rows.push(rowAt(row));
  }
  return rows;
}
