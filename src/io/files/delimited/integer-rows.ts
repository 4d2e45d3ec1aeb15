// The fastest path, for a split of nothing but whole numbers from 0 to 2^31 - 1, such as most edge lists. It writes them
// straight into their columns. If it meets anything else it gives up, and the split is parsed as any other.
import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { defineKernels, type Address } from '../../../engine/core/memory/kernels.ts';
import { subslice, type Slice } from '../../../engine/core/memory/slice.ts';
import { plain } from '../../../engine/data/columns/build.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import { afterLineBreak, endOfLine, LF, TAB } from '../input/bytes.ts';
import type { Range } from '../input/splits.ts';
import code from './assembly/integer-rows.ts?wasm';
import { SHORTCUT, type ColumnParser } from './column-parser.ts';
import type { RecordScanner } from './scanner.ts';

const kernelsOf = defineKernels<{
  countLines(start: Address, end: Address): number;
  readIntegers(start: Address, end: Address, ...settingsAndColumns: number[]): boolean;
}>(code);

const WORD_BYTES = 8;
const BLOCK_BYTES = 64;
const ZERO = 48;

/** The lines in these first bytes are tried alone, so that those of a split of other numbers are not counted in vain. */
const TRIAL_BYTES = 256;

/** Text passes through the shared memory in pieces, since a copy of it all would leave a gap beside every block. */
const PIECE_BYTES = 2 ** 15;
const MAX_PIECE_BYTES = 2 * PIECE_BYTES;

/** The fields in a row, and the position before which the rows start. */
interface Extent {
  width: number;
  limit: number;
}

function takesIntegers({ shortcut, type, spec }: ColumnParser): boolean {
  return shortcut === SHORTCUT.number && type.kind === 'long' && !spec.declaredType;
}

/** Cuts the lines that start from `start` up to `limit` into pieces. */
function piecesOf(bytes: Uint8Array, start: number, limit: number): Range[] {
  const pieces: Range[] = [];
  for (let from = start; from < limit; from = pieces.at(-1)!.to)
    pieces.push({ from, to: afterLineBreak(bytes, endOfLine(bytes, Math.min(limit, from + PIECE_BYTES) - 1)) });
  return pieces;
}

/** Copies a piece as the kernels need it, and gives its addresses. */
function copyPiece(bytes: Uint8Array, { from, to }: Range, window: Uint8Array): [start: Address, end: Address] {
  // A copy into shared memory goes word by word only if both sides have the same alignment.
  const origin = from - (from % WORD_BYTES);
  window.set(bytes.subarray(origin, to));
  let length = to - origin;
  if (window[length - 1] !== LF) window[length++] = LF;
  window.fill(ZERO, length, length + BLOCK_BYTES);
  return [window.byteOffset + from - origin, window.byteOffset + length];
}

/**
 * Reads the lines that start before `limit`, and gives the position after them. It checks all `width` fields, but makes
 * arrays only for those in `kept`, so that checking a file's types needs no room for its rows.
 */
function readLines(
  allocator: Allocator,
  { bytes, position, separator: [separator], dialect }: RecordScanner,
  { width, limit }: Extent,
  kept: ReadonlySet<number>,
): { fields: (Slice<'i32'> | undefined)[]; rows: number; next: number } | undefined {
  const kernels = kernelsOf(allocator.heap);
  const pieces = piecesOf(bytes, position, limit);
  if (pieces.some(({ from, to }) => to - from > MAX_PIECE_BYTES)) return undefined;
  const next = pieces.at(-1)!.to;
  const [window, scratch] = allocateArray(allocator, 'u8', MAX_PIECE_BYTES + WORD_BYTES + BLOCK_BYTES);
  const [addresses, table] = allocateArray(allocator, 'u32', width);
  const lines = pieces.map((piece) => kernels.countLines(...copyPiece(bytes, piece, window)));
  const rows = sumOf(lines);
  // Every field takes two bytes, so lines that are shorter cannot ask for much memory.
  const hasRoom = 2 * rows * width <= next - position + 1;
  const fields = Array.from({ length: width }, (_, field) =>
    hasRoom && kept.has(field) ? allocator.allocate('i32', rows) : undefined,
  );
  const discarded = allocator.allocate('i32', Math.max(...lines));
  const otherSeparator = dialect.separator === ' ' ? TAB : separator;
  let row = 0;
  const readPiece = (piece: Range, i: number): boolean => {
    addresses.set(fields.map((field) => (field ? subslice(field, row) : discarded).offset));
    row += lines[i];
    return kernels.readIntegers(...copyPiece(bytes, piece, window), width, separator, otherSeparator, table.offset);
  };
  const isRead = hasRoom && pieces.every(readPiece);
  allocator.free([scratch, table, discarded, isRead ? [] : fields]);
  return isRead ? { fields, rows, next } : undefined;
}

/**
 * Reads all rows that start before `limit`, and gives a column for each of `parsers` that `isKept`. It gives undefined, and
 * leaves the scanner where it was, unless every row is `width` such numbers.
 */
export function readIntegerRows(
  allocator: Allocator,
  scanner: RecordScanner,
  parsers: ColumnParser[],
  { width, limit, isKept }: Extent & { isKept: readonly boolean[] },
): Batch | undefined {
  const { position, separator } = scanner;
  if (position >= limit || separator.length > 1 || parsers.length < width || !parsers.every(takesIntegers))
    return undefined;
  const trial = { width, limit: Math.min(limit, position + TRIAL_BYTES) };
  if (!readLines(allocator, scanner, trial, new Set())) return undefined;
  const kept = parsers.filter((_, i) => isKept[i]).map(({ spec }) => spec.field);
  const read = readLines(allocator, scanner, { width, limit }, new Set(kept));
  if (!read) return undefined;
  scanner.position = read.next;
  scanner.lines += read.rows;
  return { rows: read.rows, columns: kept.map((field) => plain(read.fields[field]!)) };
}
