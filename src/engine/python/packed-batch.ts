/**
 * Batches as bytes, which is how rows cross to and from Python. `_kindling/values/{packing,unpacking}.py` are the other end.
 *
 * A packed batch is a sequence of buffers. Each has a header of two 32-bit words, the letter by which Python's `array`
 * knows its elements and its length in bytes, and is padded to a multiple of 8. One holds the number of rows. Each
 * column then has its nulls, one byte for a row or none at all, and what its `storageType` needs:
 *
 *   numbers   the values
 *   strings   to Python: codes, and their dictionary's offsets and bytes; from Python: each row's offsets and bytes
 *   lists     offsets that start at 0, and the column of elements
 *   structs   a column for each field
 *
 * A batch for Python begins with its schema, and one from Python ends with a list of notices, both as JSON.
 */
import { KindlingError } from '../core/common/errors.ts';
import type { TaskContext } from '../core/executor/task.ts';
import { allocateCopy, type Allocator, type Heap } from '../core/memory/heap.ts';
import { plain } from '../data/columns/build.ts';
import { sliceBatch, type Encoded } from '../data/columns/concat.ts';
import { elementType, fieldsOf } from '../data/columns/data-types.ts';
import { DictionaryBuilder, RunsView } from '../data/columns/dictionary.ts';
import { sliceColumn, wordsOf } from '../data/columns/gather.ts';
import { allocateArray } from '../data/columns/scratch.ts';
import { storageType } from '../data/columns/storage.ts';
import type { Batch, Column, DataType, Schema } from '../data/columns/types.ts';

const ARRAYS = { B: Uint8Array, i: Int32Array, f: Float32Array, d: Float64Array, q: BigInt64Array };
const HEADER_BYTES = 8;
/** Python holds the values of this many rows at a time. */
const ROWS_PER_PORTION = 10_000;
const NO_BYTES = new Uint8Array();

type Letter = keyof typeof ARRAYS;
type Buffer = Uint8Array | Int32Array | Float32Array | Float64Array | BigInt64Array;

function spaceFor(byteLength: number): number {
  return HEADER_BYTES + Math.ceil(byteLength / 8) * 8;
}

function fromZero(offsets: Int32Array): Int32Array {
  return offsets[0] === 0 ? offsets : offsets.map((offset) => offset - offsets[0]);
}

/** A few rows may share a large dictionary, and then each takes its own text along. */
function stringBuffers(heap: Heap, column: Encoded<'dictionary'>): Buffer[] {
  const codes = heap.view(column.codes);
  const { offsets, bytes, size } = new RunsView(heap, column.dictionary);
  if (size <= codes.length) return [codes, fromZero(offsets), bytes.subarray(offsets[0], offsets[size])];
  const used = new Map<number, number>();
  const newCodes = codes.map((code) => used.get(code) ?? used.set(code, used.size).size - 1);
  const ends = new Int32Array(used.size + 1);
  for (const [code, entry] of used) ends[entry + 1] = ends[entry] + offsets[code + 1] - offsets[code];
  const texts = new Uint8Array(ends[used.size]);
  for (const [code, entry] of used)
    for (let from = offsets[code], to = ends[entry]; from < offsets[code + 1];) texts[to++] = bytes[from++];
  return [newCodes, ends, texts];
}

function buffersOf(heap: Heap, column: Column): Buffer[] {
  const nulls = column.nulls ? heap.view(column.nulls) : NO_BYTES;
  switch (column.encoding) {
    case 'plain':
      return [nulls, heap.view(column.values)];
    case 'dictionary':
      return [nulls, ...stringBuffers(heap, column)];
    case 'list': {
      const offsets = heap.view(column.offsets);
      const elements = sliceColumn(column.elements, offsets[0], offsets[offsets.length - 1]);
      return [nulls, fromZero(offsets), ...buffersOf(heap, elements)];
    }
    case 'struct':
      return [nulls, ...column.fields.flatMap((field) => buffersOf(heap, field))];
    case 'serialized':
      throw new KindlingError(
        'Python cannot read a column of JavaScript objects. Drop it, or convert it in TypeScript.',
      );
  }
}

export function inPortions(batch: Batch): Batch[] {
  return Array.from({ length: Math.ceil(batch.rows / ROWS_PER_PORTION) }, (_, portion) =>
    sliceBatch(batch, portion * ROWS_PER_PORTION, Math.min(batch.rows, (portion + 1) * ROWS_PER_PORTION)),
  );
}

export function packBatch(heap: Heap, { rows, columns }: Batch, schema: Schema): Uint8Array {
  const schemaText = new TextEncoder().encode(JSON.stringify(schema));
  const buffers = [schemaText, Int32Array.of(rows), ...columns.flatMap((column) => buffersOf(heap, column))];
  const packed = new Uint8Array(buffers.reduce((total, { byteLength }) => total + spaceFor(byteLength), 0));
  const words = wordsOf(packed);
  let position = 0;
  for (const buffer of buffers) {
    const letter = (Object.keys(ARRAYS) as Letter[]).find((key) => buffer instanceof ARRAYS[key])!;
    words.set([letter.charCodeAt(0), buffer.byteLength], position / 4);
    packed.set(new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength), position + HEADER_BYTES);
    position += spaceFor(buffer.byteLength);
  }
  return packed;
}

function bufferReader({ buffer, byteOffset }: Uint8Array): <T extends Buffer>() => T {
  let position = byteOffset;
  return <T>() => {
    const [letter, byteLength] = new Uint32Array(buffer, position, 2);
    const array = ARRAYS[String.fromCharCode(letter) as Letter];
    const start = position + HEADER_BYTES;
    position += spaceFor(byteLength);
    return new array(buffer as ArrayBuffer, start, byteLength / array.BYTES_PER_ELEMENT) as T;
  };
}

/** In the narrowest encoding that holds them all. */
function unpackIntegers(allocator: Allocator, integers: BigInt64Array): Column {
  const words = wordsOf(integers);
  const valueAt = (row: number): number => words[2 * row + 1] * 2 ** 32 + (words[2 * row] >>> 0);
  let encoding: 'i32' | 'f64' = 'i32';
  for (let row = 0; row < integers.length; row++) {
    if (words[2 * row + 1] === words[2 * row] >> 31) continue;
    encoding = 'f64';
    if (Number.isSafeInteger(valueAt(row))) continue;
    const [wide, slice] = allocateArray(allocator, 'i64', integers.length);
    wide.set(integers);
    return plain(slice);
  }
  const [values, slice] = allocateArray(allocator, encoding, integers.length);
  for (let row = 0; row < values.length; row++) values[row] = valueAt(row);
  return plain(slice);
}

function unpackStrings(allocator: Allocator, offsets: Int32Array, bytes: Uint8Array): Column {
  const [array, codes] = allocateArray(allocator, 'i32', offsets.length - 1);
  const builder = new DictionaryBuilder(allocator);
  for (let row = 0; row < array.length; row++) array[row] = builder.addBytes(bytes, offsets[row], offsets[row + 1]);
  return { encoding: 'dictionary', codes, dictionary: builder.finish() };
}

export function unpackBatch(task: TaskContext, packed: Uint8Array, types: readonly DataType[]): Batch {
  const next = bufferReader(packed.byteOffset % 8 === 0 ? packed : packed.slice());

  function unpackValues(type: DataType): Column {
    switch (type.kind) {
      case 'null':
      case 'boolean':
        return plain(allocateCopy(task, 'u8', next<Uint8Array>()));
      case 'double':
        return plain(allocateCopy(task, 'f64', next<Float64Array>()));
      case 'string':
        return unpackStrings(task, next(), next());
      case 'array':
      case 'map': {
        const offsets = allocateCopy(task, 'i32', next<Int32Array>());
        return { encoding: 'list', offsets, elements: unpackColumn(elementType(type)) };
      }
      case 'struct':
        return { encoding: 'struct', fields: fieldsOf(type).map((field) => unpackColumn(field.type)) };
      default:
        return unpackIntegers(task, next());
    }
  }

  function unpackColumn(type: DataType): Column {
    const nulls = next<Uint8Array>();
    const column = unpackValues(storageType(type));
    return nulls.length > 0 ? { ...column, nulls: allocateCopy(task, 'u8', nulls) } : column;
  }

  const batch = { rows: next<Int32Array>()[0], columns: types.map(unpackColumn) };
  const notices = JSON.parse(new TextDecoder().decode(next<Uint8Array>().slice())) as string[];
  for (const notice of notices) task.printout.notify(notice);
  return batch;
}
