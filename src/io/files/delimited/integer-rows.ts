// The fastest path, for a split of nothing but whole numbers from 0 to 2^31 - 1, such as most edge lists. It writes them
// straight into their columns. If it meets anything else it gives up, and the split is parsed as any other.
import type { Allocator } from '../../../engine/core/memory/heap.ts';
import { defineKernels, type Address } from '../../../engine/core/memory/kernels.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import { afterLineBreak, endOfLine, LF, TAB } from '../input/bytes.ts';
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

/** The lines in these first bytes are tried alone, so that a split of other numbers is not copied in vain. */
const TRIAL_BYTES = 256;

function takesIntegers({ shortcut, type, spec }: ColumnParser): boolean {
  return shortcut === SHORTCUT.number && type.kind === 'long' && !spec.declaredType;
}

/** Gives an array for each of `width` fields, and the position after the last line that starts before `limit`. */
function readLines(
  allocator: Allocator,
  { bytes, position, separator: [separator], dialect }: RecordScanner,
  limit: number,
  width: number,
): { fields: Slice<'i32'>[]; next: number } | undefined {
  const kernels = kernelsOf(allocator.heap);
  const next = afterLineBreak(bytes, endOfLine(bytes, limit - 1));
  // A copy into shared memory goes word by word only if both sides have the same alignment.
  const origin = position - (position % WORD_BYTES);
  const [text, copy] = allocateArray(allocator, 'u8', next - origin + 1 + BLOCK_BYTES);
  text.set(bytes.subarray(origin, next));
  let length = next - origin;
  if (text[length - 1] !== LF) text[length++] = LF;
  text.fill(ZERO, length);

  const [start, end] = [copy.offset + position - origin, copy.offset + length];
  const rows = kernels.countLines(start, end);
  // Every field takes two bytes, so lines that are shorter cannot ask for much memory.
  const hasRoom = 2 * rows * width <= end - start;
  const fields = Array.from({ length: hasRoom ? width : 0 }, () => allocator.allocate('i32', rows));
  const [addresses, table] = allocateArray(allocator, 'i32', width);
  addresses.set(fields.map(({ offset }) => offset));
  const otherSeparator = dialect.separator === ' ' ? TAB : separator;
  const isRead = hasRoom && kernels.readIntegers(start, end, width, separator, otherSeparator, table.offset);
  allocator.free([copy, table, isRead ? [] : fields]);
  return isRead ? { fields, next } : undefined;
}

/**
 * Reads all rows that start before `limit`, and gives the values for each of `parsers`. It gives undefined, and leaves the
 * scanner where it was, unless every row is `width` such numbers.
 */
export function readIntegerRows(
  allocator: Allocator,
  scanner: RecordScanner,
  parsers: ColumnParser[],
  { width, limit }: { width: number; limit: number },
): Slice<'i32'>[] | undefined {
  const { position, separator } = scanner;
  if (position >= limit || separator.length > 1 || parsers.length < width || !parsers.every(takesIntegers))
    return undefined;
  const trial = readLines(allocator, scanner, Math.min(limit, position + TRIAL_BYTES), width);
  allocator.free(trial);
  const read = trial && readLines(allocator, scanner, limit, width);
  if (!read) return undefined;
  scanner.position = read.next;
  scanner.lines += read.fields[0].length;
  return parsers.map(({ spec }) => read.fields[spec.field]);
}
