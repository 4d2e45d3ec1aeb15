import { countBytesRead, type TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { byteLength, bytesIn, type Slice } from '../../core/memory/slice.ts';
import { sumOf } from './concat.ts';
import { sliceColumn } from './gather.ts';
import type { Column } from './types.ts';

function spanOf(heap: Heap, offsets: Slice<'i32'>): [start: number, end: number] {
  const view = heap.view(offsets);
  return [view[0], view[view.length - 1]];
}

/** The bytes that hold a column's rows. Strings count as their codes and their dictionary. */
function columnBytes(heap: Heap, column: Column): number {
  const nulls = column.nulls?.length ?? 0;
  switch (column.encoding) {
    case 'plain':
    case 'dictionary':
      return bytesIn(column);
    case 'list': {
      const elements = sliceColumn(column.elements, ...spanOf(heap, column.offsets));
      return nulls + byteLength(column.offsets) + columnBytes(heap, elements);
    }
    case 'struct':
      return nulls + sumOf(column.fields.map((field) => columnBytes(heap, field)));
    case 'serialized': {
      const [start, end] = spanOf(heap, column.values.offsets);
      return nulls + byteLength(column.values.offsets) + end - start;
    }
  }
}

/** Counts a column as read by the task, for the monitor. */
export function countColumnRead(task: TaskContext, column: Column): void {
  countBytesRead(task, columnBytes(task.heap, column));
}
