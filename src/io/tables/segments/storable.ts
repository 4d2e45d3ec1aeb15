import { holdsKind } from '../../../engine/data/columns/data-types.ts';
import { RunsView } from '../../../engine/data/columns/dictionary.ts';
import type { Batch, Column, Schema } from '../../../engine/data/columns/types.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Heap } from '../../../engine/core/memory/heap.ts';
import { ValueReader } from '../../../engine/data/values/index.ts';

function holdsInstances(heap: Heap, column: Column): boolean {
  if (column.encoding === 'list') return holdsInstances(heap, column.elements);
  if (column.encoding === 'struct') return column.fields.some((field) => holdsInstances(heap, field));
  if (column.encoding !== 'serialized') return false;
  const { bytes, offsets, size } = new RunsView(heap, column.values);
  for (let row = 0; row < size; row++) {
    const stream = bytes.subarray(offsets[row], offsets[row + 1]);
    if (stream.length > 0 && new ValueReader(stream, undefined).hasClasses) return true;
  }
  return false;
}

/** An instance carries its class's code, which only the kernel that declared it can make sense of. */
export function checkStorable(heap: Heap, schema: Schema, { columns }: Batch): void {
  const field = schema.find(({ type }, i) => holdsKind(type, 'object') && holdsInstances(heap, columns[i]));
  if (!field) return;
  throw new KindlingError(
    `The column "${field.name}" holds instances of a class, and a saved table keeps data, never code. ` +
      'Turn them into plain objects first, as with { ...instance }.',
  );
}
