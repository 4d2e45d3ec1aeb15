// Builds a column from the pages of its leaves. Nulls and lists come from their levels, as footer/schema.ts describes.
import { decodeVariantColumn } from 'hyparquet/src/variant.js';
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import type { Slice } from '../../../../engine/core/memory/slice.ts';
import { packColumn } from '../../../../engine/data/columns/build.ts';
import { sumOf } from '../../../../engine/data/columns/concat.ts';
import { BINARY, elementType, fieldsOf, STRING } from '../../../../engine/data/columns/data-types.ts';
import { gather } from '../../../../engine/data/columns/gather.ts';
import { columnLength, readColumn } from '../../../../engine/data/columns/read.ts';
import { allocateArray } from '../../../../engine/data/columns/scratch.ts';
import { storageType } from '../../../../engine/data/columns/storage.ts';
import type { Column, DataType } from '../../../../engine/data/columns/types.ts';
import { Unreadable } from '../../input/errors.ts';
import { leavesOf, typeOfNode, type ColumnNode, type Leaf, type NodeLevels } from '../footer/schema.ts';
import type { StoredValues } from '../pages/encodings.ts';
import type { DataPage, Levels } from '../pages/page-reader.ts';
import type { ChunkRows } from '../pages/read-chunk.ts';
import { entriesOf, numbersOf, type Losses } from './leaf-values.ts';

export interface Assembly {
  task: TaskContext;
  /** The pages of a leaf, in each row group. */
  read: (leaf: Leaf) => Promise<ChunkRows[]>;
  losses: Losses;
}

/** A node's column, and the levels of one of its leaves, from which the nodes above it are built. */
type Assembled = [Column, Levels[]];

function countValues({ count, repetitions, definitions }: Levels, { repetition, exists }: NodeLevels): number {
  if (!repetitions) return count;
  let values = 0;
  for (let i = 0; i < count; i++) if (repetitions[i] <= repetition && definitions![i] >= exists) values++;
  return values;
}

function findNulls(task: TaskContext, pages: Levels[], node: NodeLevels, length: number): { nulls?: Slice<'u8'> } {
  const { repetition, exists, definition } = node;
  if (definition === exists || pages.every(({ definitions }) => !definitions)) return {};
  const [flags, nulls] = allocateArray(task, 'u8', length);
  let [position, hasNulls] = [0, 0];
  for (const { count, repetitions, definitions } of pages) {
    if (!definitions) flags.fill(0, position, (position += count));
    for (let i = 0; definitions && i < count; i++) {
      if (repetitions && (repetitions[i] > repetition || definitions[i] < exists)) continue;
      hasNulls |= flags[position++] = definitions[i] < definition ? 1 : 0;
    }
  }
  if (hasNulls) return { nulls };
  task.free(nulls);
  return {};
}

/** Writes where each value that is present lies among the entries, of which `size` from `first` are the page's. */
function locatePresent(values: DataPage['values'], first: number, size: number, target: Int32Array): void {
  if (!(values instanceof Int32Array)) {
    for (let i = 0; i < size; i++) target[i] = first + i;
    return;
  }
  const last = size - 1;
  let outside = 0;
  for (let i = 0; i < values.length; i++) {
    const index = values[i];
    outside |= index | (last - index);
    target[i] = first + index;
  }
  if (outside < 0) throw new Error('a value is not in its dictionary');
}

/** Moves the positions of the values that are present apart, and writes `missing` for each null between them. */
function spread({ count, definitions, values }: DataPage, leaf: Leaf, missing: number, target: Int32Array): void {
  const { exists, definition } = leaf;
  let present = 'count' in values ? values.count : values.length;
  let position = target.length;
  for (let i = count - 1; definitions && position > present; i--) {
    if (definitions[i] === definition) target[--position] = target[--present];
    else if (definitions[i] >= exists) target[--position] = missing;
  }
}

/** Each value is decoded once, whether it is an entry of a dictionary or stands in a page, and rows then refer to it. */
async function assembleLeaf({ task, read, losses }: Assembly, leaf: Leaf, type: DataType): Promise<Assembled> {
  const chunks = await read(leaf);
  const pages = chunks.flatMap((chunk) => chunk.pages);
  const runs = chunks.flatMap(({ dictionary, pages: own }) =>
    [dictionary, ...own.map(({ values }) => values)].filter((run): run is StoredValues => !!run && 'count' in run),
  );
  const length = sumOf(pages.map((page) => countValues(page, leaf)));
  const isText = storageType(type).kind === 'string';
  const numbers = isText ? undefined : numbersOf(task, runs, leaf, type, losses);
  if (numbers && columnLength(numbers) === length && chunks.every(({ dictionary }) => !dictionary))
    return [numbers, pages];

  const [positions, codes] = allocateArray(task, 'i32', length);
  let [row, entries] = [0, 0];
  for (const { dictionary, pages: own } of chunks) {
    const firstOfDictionary = entries;
    entries += dictionary?.count ?? 0;
    for (const page of own) {
      const { values } = page;
      const [first, size] = 'count' in values ? [entries, values.count] : [firstOfDictionary, dictionary!.count];
      const share = positions.subarray(row, (row += countValues(page, leaf)));
      locatePresent(values, first, size, share);
      spread(page, leaf, isText ? 0 : -1, share);
      if ('count' in values) entries += size;
    }
  }
  if (numbers) {
    const column = gather(task, numbers, positions);
    task.free([numbers, codes]);
    return [column, pages];
  }
  // A null refers to the first entry, so there has to be one.
  const dictionary = entries > 0 ? entriesOf(task, runs, leaf, type) : emptyEntry(task);
  return [{ encoding: 'dictionary', codes, dictionary, ...findNulls(task, pages, leaf, length) }, pages];
}

function emptyEntry(task: TaskContext): Extract<Column, { encoding: 'dictionary' }>['dictionary'] {
  const [array, offsets] = allocateArray(task, 'i32', 2);
  array.fill(0);
  return { offsets, bytes: task.allocate('u8', 0) };
}

function findOffsets(task: TaskContext, pages: Levels[], list: NodeLevels, length: number): Slice<'i32'> {
  const { repetition, exists, definition } = list;
  const [offsets, slice] = allocateArray(task, 'i32', length + 1);
  let [position, elements] = [0, 0];
  for (const { count, repetitions, definitions } of pages) {
    for (let i = 0; i < count; i++) {
      if (repetitions![i] <= repetition && definitions![i] >= exists) offsets[position++] = elements;
      if (repetitions![i] <= repetition + 1 && definitions![i] > definition) elements++;
    }
  }
  offsets[length] = elements;
  return slice;
}

/** A variant's parts, with its bytes left as they are. */
function variantStorage(node: ColumnNode): DataType {
  if (node.kind === 'leaf') return node.meaning.kind === 'bytes' ? BINARY : typeOfNode(node);
  if ('element' in node) return { kind: 'array', element: variantStorage(node.element) };
  return { kind: 'struct', fields: node.fields.map(({ name, node: own }) => ({ name, type: variantStorage(own) })) };
}

function variantText(parts: unknown): string | null {
  const value: unknown = parts === null ? null : decodeVariantColumn(parts);
  if (value === null || value === undefined) return null;
  if (typeof value !== 'object') return String(value as string | number | bigint | boolean);
  return JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
}

async function assembleNode(assembly: Assembly, node: ColumnNode, type: DataType): Promise<Assembled> {
  const { task } = assembly;
  if (node.kind === 'leaf') return assembleLeaf(assembly, node, type);
  if (node.kind === 'variant') {
    const storage = variantStorage(node);
    const [parts, pages] = await assembleNode(assembly, { ...node, kind: 'struct' }, storage);
    return [packColumn(task, STRING, readColumn(task.heap, parts, storage).map(variantText)), pages];
  }
  const parts: Assembled[] = [];
  if ('element' in node) parts.push(await assembleNode(assembly, node.element, elementType(type)));
  else
    for (const [i, field] of node.fields.entries())
      parts.push(await assembleNode(assembly, field.node, fieldsOf(type)[i].type));
  if (leavesOf(node).length === 0) throw new Unreadable('has a struct without fields. Export it without that.');
  const [[elements, pages]] = parts;
  const length = sumOf(pages.map((page) => countValues(page, node)));
  const nulls = findNulls(task, pages, node, length);
  if ('element' in node)
    return [{ encoding: 'list', offsets: findOffsets(task, pages, node, length), elements, ...nulls }, pages];
  const fields = parts.map(([column]) => column);
  if (fields.some((field) => columnLength(field) !== length)) throw new Error('its fields differ in length');
  return [{ encoding: 'struct', fields, ...nulls }, pages];
}

/** `type` is the node's own, or one that its leaves can be read as directly. */
export async function assembleColumn(
  assembly: Assembly,
  node: ColumnNode,
  type: DataType,
  rows: number,
): Promise<Column> {
  const [column] = await assembleNode(assembly, node, type);
  if (columnLength(column) !== rows) throw new Error('it lacks some of its rows');
  return column;
}
