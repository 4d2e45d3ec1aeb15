// Divides a table's files into splits, by their footers alone.
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { evenRanges } from '../../../engine/data/columns/partitioning.ts';
import { fileError } from '../input/errors.ts';
import type { Part } from '../input/open.ts';
import { MIN_SPLITS, type Range } from '../input/splits.ts';
import type { Footer, RowGroup } from './columns/statistics.ts';

/** Rows of one row group. */
export interface Piece extends Range {
  group: RowGroup;
}

export interface Split {
  part: number;
  /** In its file. */
  firstRow: number;
  rows: number;
  pieces: Piece[];
}

const MAX_SPLIT_ROWS = 2 ** 20;
const MAX_SPLIT_BYTES = 32 * 2 ** 20;
/** A split of a very wide table is larger, or each page would be decompressed for many of them. */
const MIN_BYTES_PER_LEAF = 2 ** 17;

/** A file's row groups are read apart, unless it has more than this many and they are small. */
const MAX_SMALL_SPLITS = 256;
const SMALL_SPLIT_ROWS = 2 ** 16;

const MAX_SPLITS_OF_FILE = 2 ** 17;

/** Roughly what a piece takes once it is decoded. */
export function bytesOfPiece({ group, from, to }: Piece, leaves: Iterable<number> = group.bytes.keys()): number {
  return (sumOf(Array.from(leaves, (leaf) => group.bytes[leaf])) * (to - from)) / group.rows;
}

function splitFile({ name }: Part, { groups }: Footer, minSplits: number): Piece[][] {
  const total = sumOf(groups.map(({ rows }) => rows));
  const maxBytes = Math.max(MAX_SPLIT_BYTES, (groups[0]?.bytes.length ?? 0) * MIN_BYTES_PER_LEAF);
  const shares = groups.map(({ rows, bytes }) => {
    const needed = Math.ceil(Math.max(rows / MAX_SPLIT_ROWS, sumOf(bytes) / maxBytes));
    return Math.min(rows, Math.max(needed, Math.round((minSplits * rows) / total)));
  });
  if (sumOf(shares) - groups.length > MAX_SPLITS_OF_FILE)
    throw fileError(name, 'its footer declares more data than can be read. It is damaged: export it again.');

  const minRows = groups.length > MAX_SMALL_SPLITS ? Math.min(SMALL_SPLIT_ROWS, total / MAX_SMALL_SPLITS) : 0;
  const splits: Piece[][] = [];
  let [rows, bytes] = [Infinity, 0];
  groups.forEach((group, i) => {
    for (const { start, end } of evenRanges(group.rows, shares[i])) {
      const piece = { group, from: start, to: end };
      const size = bytesOfPiece(piece);
      if (rows >= minRows || shares[i] > 1 || bytes + size > maxBytes) {
        splits.push([]);
        [rows, bytes] = [0, 0];
      }
      splits.at(-1)!.push(piece);
      [rows, bytes] = [rows + end - start, bytes + size];
    }
  });
  while (splits.length < minSplits) splits.push([]);
  return splits;
}

export function splitFiles(parts: readonly Part[], footers: readonly Footer[]): Split[] {
  return footers.flatMap((footer, part) => {
    let nextRow = 0;
    return splitFile(parts[part], footer, Math.ceil(MIN_SPLITS / parts.length)).map((pieces): Split => {
      const [firstRow, rows] = [nextRow, sumOf(pieces.map(({ from, to }) => to - from))];
      nextRow += rows;
      return { part, firstRow, rows, pieces };
    });
  });
}
