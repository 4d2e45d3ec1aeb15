// Reads one column of one split.
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import { allocateArray } from '../../../../engine/data/columns/scratch.ts';
import { valueReader } from '../../../../engine/data/columns/read.ts';
import type { Column, DataType } from '../../../../engine/data/columns/types.ts';
import { Unreadable } from '../../input/errors.ts';
import type { Source } from '../../input/source.ts';
import type { Range } from '../../input/splits.ts';
import type { TypedColumn, TypedPlan } from '../../rows/typed-rows.ts';
import type { Chunk } from '../footer/footer.ts';
import { leavesOf, type ColumnNode, type Leaf, type RangeIndex } from '../footer/schema.ts';
import { findPages, readChunk, type ChunkRows, type PagePosition } from '../pages/read-chunk.ts';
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
export interface ColumnPiece extends Range {
  /** One for each leaf. */
  chunks: Chunk[];
  /** Where a large group is shared among splits: for each leaf, the first page of each share; and this one's number. */
  shares?: { starts: PagePosition[][]; own: number };
}

export interface ColumnSplit {
  source: Source;
  reading: ColumnReading;
  /** In the file. */
  firstRow: number;
  rows: number;
  pieces: ColumnPiece[];
}

export interface DecodedColumn extends Converted {
  losses: Losses;
}

/** A column of a large row group, and the rows at which its splits start. */
export interface SharedColumn extends Pick<ColumnSplit, 'source' | 'reading'> {
  chunks: Chunk[];
  firstRows: number[];
}

export async function findShares(task: TaskContext, shared: SharedColumn): Promise<PagePosition[][]> {
  const { source, reading, chunks, firstRows } = shared;
  const starts: PagePosition[][] = [];
  for (const [i, leaf] of leavesOf(reading.node!).entries())
    starts.push(await findPages(task, source, chunks[i], leaf, firstRows));
  return starts;
}

function indexColumn(task: TaskContext, { start, step }: RangeIndex, { firstRow, rows }: ColumnSplit): Column {
  const [values, slice] = allocateArray(task, 'f64', rows);
  for (let row = 0; row < rows; row++) values[row] = start + (firstRow + row) * step;
  return asIntegers(task, slice)!;
}

async function readStored(task: TaskContext, split: ColumnSplit, losses: Losses): Promise<Column> {
  const { source, reading, rows, pieces } = split;
  const { node, index, obstacle, sourceType } = reading;
  if (obstacle) throw new Unreadable(obstacle);
  if (index) return indexColumn(task, index, split);
  if (!node || rows === 0) return nullColumn(task, sourceType, rows);
  const leaves = leavesOf(node);
  const read = async (leaf: Leaf): Promise<ChunkRows[]> => {
    const i = leaves.indexOf(leaf);
    const chunks: ChunkRows[] = [];
    for (const piece of pieces)
      chunks.push(
        await readChunk(task, source, piece.chunks[i], leaf, piece, piece.shares?.starts[i][piece.shares.own]),
      );
    return chunks;
  };
  return assembleColumn({ task, read, losses }, node, sourceType, rows);
}

export async function decodeColumn(
  task: TaskContext,
  split: ColumnSplit,
  settings: TypedPlan['settings'],
): Promise<DecodedColumn> {
  const { reading } = split;
  const losses: Losses = {};
  const stored = await readStored(task, split, losses);
  const rounded = reading.doublesOf && findRounded(task, stored, reading.sourceType, reading.type);
  if (rounded) {
    throw new Unreadable(
      `has the integer ${rounded}, which would be rounded among the doubles that it has in ${reading.doublesOf}. ` +
        'Choose its type with the option schema.',
    );
  }
  return { ...convertColumn(task, stored, reading, settings), losses };
}

/** Whether a `bigint` can hold each of a column's doubles or decimals. NaN counts as missing. */
export async function isWholeColumn(task: TaskContext, split: ColumnSplit): Promise<boolean> {
  const type: DataType = split.reading.sourceType;
  const valueAt = valueReader(task.heap, await readStored(task, split, {}), type);
  for (let row = 0; row < split.rows; row++) {
    const value = valueAt(row);
    if (value !== null && !Number.isNaN(value) && wholeNumberOf(value, type) === undefined) return false;
  }
  return true;
}
