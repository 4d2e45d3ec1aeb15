// Reads the columns of one split.
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import { allocateArray } from '../../../../engine/data/columns/scratch.ts';
import { valueReader } from '../../../../engine/data/columns/read.ts';
import type { Column } from '../../../../engine/data/columns/types.ts';
import { Unreadable } from '../../input/errors.ts';
import type { Source } from '../../input/source.ts';
import type { Range } from '../../input/splits.ts';
import type { TypedColumn, TypedPlan } from '../../rows/typed-rows.ts';
import type { Chunk } from '../footer/footer.ts';
import { leavesOf, type ColumnNode, type Leaf, type RangeIndex } from '../footer/schema.ts';
import { preload, type FileBytes } from '../pages/file-bytes.ts';
import { rangesToPreload } from '../pages/page-reader.ts';
import { findPages, readChunk, type ChunkRows, type PagePosition } from '../pages/read-chunk.ts';
import { inParquet } from './damage.ts';
import { assembleColumn } from './assemble.ts';
import { convertColumn, findRounded, nullColumn, wholeNumberOf, type Converted } from './convert.ts';
import type { Losses } from './leaf-values.ts';
import { asIntegers } from './numbers.ts';

/** How one column of the table is read from one of its files. With neither `node` nor `index`, it is null there. */
export interface ColumnReading extends Pick<TypedColumn, 'name' | 'sourceType' | 'type' | 'isRequired'> {
  node?: ColumnNode;
  index?: RangeIndex;
  /** Why it cannot be read, as the rest of a sentence about the column. */
  obstacle?: string;
  /** The file whose doubles make this file's integers doubles too. */
  doublesOf?: string;
}

/** Rows of one row group. */
export interface StoredPiece extends Range {
  isWholeGroup: boolean;
  /** One for each leaf of the columns, in their order. */
  chunks: Chunk[];
  /** Where a large group is shared among splits: for each leaf, the first page of each share; and this one's number. */
  shares?: { starts: PagePosition[][]; own: number };
}

export interface SplitColumns {
  source: Source;
  readings: ColumnReading[];
  /** In the file. */
  firstRow: number;
  rows: number;
  pieces: StoredPiece[];
}

export interface DecodedColumn extends Converted {
  losses: Losses;
}

/** The columns of a large row group, and the rows at which its splits start. */
export interface SharedGroup extends Pick<SplitColumns, 'source' | 'readings'>, Pick<StoredPiece, 'chunks'> {
  firstRows: number[];
}

/** Calls `read` for each column, with the position of its first leaf among the chunks. */
async function mapColumns<T>(
  task: TaskContext,
  { source, readings }: Pick<SplitColumns, 'source' | 'readings'>,
  pieces: readonly Pick<StoredPiece, 'chunks' | 'isWholeGroup'>[],
  read: (file: FileBytes, reading: ColumnReading, firstLeaf: number) => Promise<T>,
): Promise<T[]> {
  const ranges = pieces.flatMap(({ chunks, isWholeGroup }) =>
    chunks.flatMap((chunk) => rangesToPreload(chunk, isWholeGroup)),
  );
  const file = await inParquet(source, undefined, () => preload(task, source, ranges));
  const results: T[] = [];
  let firstLeaf = 0;
  for (const reading of readings) {
    results.push(await inParquet(source, reading.name, () => read(file, reading, firstLeaf)));
    firstLeaf += reading.node ? leavesOf(reading.node).length : 0;
  }
  return results;
}

export async function findShares(task: TaskContext, group: SharedGroup): Promise<PagePosition[][]> {
  const { chunks, firstRows } = group;
  const starts: PagePosition[][] = [];
  await mapColumns(task, group, [{ chunks, isWholeGroup: false }], async (file, { node }) => {
    for (const leaf of node ? leavesOf(node) : [])
      starts.push(await findPages(file, chunks[starts.length], leaf, firstRows));
  });
  return starts;
}

function indexColumn(task: TaskContext, { start, step }: RangeIndex, { firstRow, rows }: SplitColumns): Column {
  const [values, slice] = allocateArray(task, 'f64', rows);
  for (let row = 0; row < rows; row++) values[row] = start + (firstRow + row) * step;
  return asIntegers(task, slice)!;
}

async function readStored(
  file: FileBytes,
  split: SplitColumns,
  reading: ColumnReading,
  firstLeaf: number,
  losses: Losses,
): Promise<Column> {
  const { task } = file;
  const { rows, pieces } = split;
  const { node, index, obstacle, sourceType } = reading;
  if (obstacle) throw new Unreadable(obstacle);
  if (index) return indexColumn(task, index, split);
  if (!node || rows === 0) return nullColumn(task, sourceType, rows);
  const leaves = leavesOf(node);
  const read = async (leaf: Leaf): Promise<ChunkRows[]> => {
    const i = firstLeaf + leaves.indexOf(leaf);
    const chunks: ChunkRows[] = [];
    for (const piece of pieces)
      chunks.push(await readChunk(file, piece.chunks[i], leaf, piece, piece.shares?.starts[i][piece.shares.own]));
    return chunks;
  };
  return assembleColumn({ task, read, losses }, node, sourceType, rows);
}

export function decodeColumns(
  task: TaskContext,
  split: SplitColumns,
  settings: TypedPlan['settings'],
): Promise<DecodedColumn[]> {
  return mapColumns(task, split, split.pieces, async (file, reading, firstLeaf) => {
    const losses: Losses = {};
    const stored = await readStored(file, split, reading, firstLeaf, losses);
    const rounded = reading.doublesOf && findRounded(task, stored, reading.sourceType, reading.type);
    if (rounded) {
      throw new Unreadable(
        `has the integer ${rounded}, which would be rounded among the doubles that it has in ${reading.doublesOf}. ` +
          'Choose its type with the option schema.',
      );
    }
    return { ...convertColumn(task, stored, reading, settings), losses };
  });
}

/** Whether a `bigint` can hold each of the columns' doubles or decimals. NaN counts as missing. */
export async function areWhole(task: TaskContext, split: SplitColumns): Promise<boolean> {
  const answers = await mapColumns(task, split, split.pieces, async (file, reading, firstLeaf) => {
    const type = reading.sourceType;
    const valueAt = valueReader(task.heap, await readStored(file, split, reading, firstLeaf, {}), type);
    for (let row = 0; row < split.rows; row++) {
      const value = valueAt(row);
      if (value !== null && !Number.isNaN(value) && wholeNumberOf(value, type) === undefined) return false;
    }
    return true;
  });
  return answers.every(Boolean);
}
