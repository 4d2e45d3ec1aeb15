import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';

export type Chunks = Slice<'u8'>[];

/** What a writer lowers to: the file's parts in order. */
export type FileParts = (string | Block<Chunks>)[];

const CHUNK_CHARACTERS = 2 ** 18;

export function copyToHeap(task: TaskContext, bytes: Uint8Array): Slice<'u8'> {
  const slice = task.allocate('u8', bytes.length);
  task.heap.view(slice).set(bytes);
  return slice;
}

/** Encodes a batch as UTF-8 in shared memory. The array that `textOfRow` gets is reused for every row. */
export function encodeRows(
  task: TaskContext,
  schema: Schema,
  batch: Batch,
  textOfRow: (values: Value[]) => string,
): Chunks {
  const readers = schema.map(({ type }, i) => valueReader(task.heap, batch.columns[i], type));
  const values: Value[] = schema.map(() => null);
  const encoder = new TextEncoder();
  const chunks: Chunks = [];
  let text = '';
  for (let row = 0; row < batch.rows; row++) {
    for (let i = 0; i < readers.length; i++) values[i] = readers[i](row);
    text += textOfRow(values);
    if (text.length < CHUNK_CHARACTERS && row < batch.rows - 1) continue;
    task.checkCancelled();
    chunks.push(copyToHeap(task, encoder.encode(text)));
    text = '';
  }
  task.rows = batch.rows;
  return chunks;
}
