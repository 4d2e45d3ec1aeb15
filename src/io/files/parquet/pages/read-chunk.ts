// Finds the pages of a column chunk that hold a range of rows.
import { Unreadable } from '../../input/errors.ts';
import type { Range } from '../../input/splits.ts';
import type { Chunk } from '../footer/footer.ts';
import type { Leaf } from '../footer/schema.ts';
import { decompressorFor } from './codecs.ts';
import { sliceValues, type StoredValues } from './encodings.ts';
import type { FileBytes } from './file-bytes.ts';
import { countEqual, PageReader, type DataPage, type PageHeader } from './page-reader.ts';

/** Where a page starts in the file, and the rows and values of its chunk that start before it. */
export interface PagePosition {
  offset: number;
  rows: number;
  values: number;
}

export interface ChunkRows {
  dictionary?: StoredValues;
  pages: DataPage[];
}

async function openChunk(file: FileBytes, chunk: Chunk, leaf: Leaf): Promise<PageReader> {
  if (chunk.obstacle) throw new Unreadable(chunk.obstacle);
  return new PageReader(file, chunk, leaf, await decompressorFor(chunk.codec));
}

function after(position: PagePosition, header: PageHeader, rows: number, chunk: Chunk): PagePosition {
  const values = position.values + (header.kind === 'data' ? header.count : 0);
  if (values > chunk.values) throw new Error('it has more values than the footer says');
  return { offset: header.end, rows: position.rows + rows, values };
}

/** The page in which each of these rows starts. They are in ascending order. */
export async function findPages(
  file: FileBytes,
  chunk: Chunk,
  leaf: Leaf,
  rows: readonly number[],
): Promise<PagePosition[]> {
  const reader = await openChunk(file, chunk, leaf);
  const found: PagePosition[] = [];
  for (let position = { offset: chunk.start, rows: 0, values: 0 }; found.length < rows.length;) {
    if (position.values === chunk.values) throw new Error('it lacks some of its rows');
    const header = await reader.headerAt(position.offset);
    const next = after(position, header, header.kind === 'data' ? await reader.rowsIn(header) : 0, chunk);
    while (rows[found.length] < next.rows) found.push(position);
    position = next;
  }
  return found;
}

/** The position among a page's levels at which its row starts. What comes before row 0 belongs to an earlier page's. */
function startOfRow({ count, repetitions }: DataPage, row: number): number {
  if (row < 0 || !repetitions) return Math.max(0, Math.min(row, count));
  let position = 0;
  for (let seen = 0; position < count; position++) if (repetitions[position] === 0 && seen++ === row) break;
  return position;
}

function slicePage(page: DataPage, leaf: Leaf, fromRow: number, toRow: number): DataPage {
  const [from, to] = [startOfRow(page, fromRow), startOfRow(page, toRow)];
  if (from === 0 && to === page.count) return page;
  const { repetitions, definitions, values } = page;
  const first = definitions ? countEqual(definitions, leaf.definition, 0, from) : from;
  const last = definitions ? first + countEqual(definitions, leaf.definition, from, to) : to;
  return {
    count: to - from,
    repetitions: repetitions?.subarray(from, to),
    definitions: definitions?.subarray(from, to),
    values: values instanceof Int32Array ? values.subarray(first, last) : sliceValues(values, leaf.width, first, last),
  };
}

/** Decodes the rows `from` up to `to` of a chunk. `start` is a page at or before the first of them. */
export async function readChunk(
  file: FileBytes,
  chunk: Chunk,
  leaf: Leaf,
  { from, to }: Range,
  start: PagePosition = { offset: chunk.start, rows: 0, values: 0 },
): Promise<ChunkRows> {
  const reader = await openChunk(file, chunk, leaf);
  const pages: DataPage[] = [];
  let position = start;
  // A list may go on in the next page, so its row is complete only once another has started.
  while (position.values < chunk.values && position.rows < to + Math.sign(leaf.repetition)) {
    const header = await reader.headerAt(position.offset);
    let rows = header.kind !== 'data' ? 0 : leaf.repetition === 0 ? header.count : header.v2?.rows;
    if (header.kind === 'data' && (rows === undefined || position.rows + rows > from)) {
      after(position, header, 0, chunk);
      const page = await reader.data(header);
      rows = page.repetitions ? countEqual(page.repetitions, 0) : page.count;
      if (position.rows + rows > from) pages.push(slicePage(page, leaf, from - position.rows, to - position.rows));
    }
    position = after(position, header, rows!, chunk);
  }
  if (position.rows < to) throw new Error('it lacks some of its rows');
  if (!pages.some(({ values }) => values instanceof Int32Array)) return { pages };
  const first = await reader.headerAt(chunk.start);
  if (first.kind !== 'dictionary') throw new Error('it lacks its dictionary');
  return { pages, dictionary: await reader.dictionary(first) };
}
