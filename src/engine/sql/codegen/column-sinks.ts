import type { Slice } from '../../core/memory/slice.ts';
import { packColumn, plain } from '../../data/columns/build.ts';
import { concatColumns } from '../../data/columns/concat.ts';
import { DictionaryBuilder } from '../../data/columns/dictionary.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import { highPart, isWideDecimal, lowPart, storageType } from '../../data/columns/storage.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { type Long, type Value } from '../../data/columns/values.ts';
import { wordKernels } from '../vectors/words.ts';
import type { Workspace } from '../vectors/workspace.ts';
import type { Code, Program } from './program.ts';

const VALUES_PER_CHUNK = 1 << 14;

/** Builds a column of any type from one value at a time, and keeps few of them on the JavaScript heap. */
export class ChunkedColumn {
  private readonly chunks: Column[] = [];
  private readonly lengths: number[] = [];
  private values: Value[] = [];
  /** The number of buffered values, with the elements of lists included, since one row may hold very many. */
  private weight = 0;

  constructor(
    private readonly space: Workspace,
    private readonly type: DataType,
  ) {}

  add(value: Value): void {
    this.values.push(value);
    this.weight += Array.isArray(value) ? value.length + 1 : 1;
    if (this.weight >= VALUES_PER_CHUNK) this.flush();
  }

  finish(): Column {
    if (this.values.length > 0) this.flush();
    return concatColumns(this.space, this.type, this.chunks, this.lengths);
  }

  private flush(): void {
    this.space.task.checkCancelled();
    this.chunks.push(packColumn(this.space, this.type, this.values));
    this.lengths.push(this.values.length);
    this.values = [];
    this.weight = 0;
  }
}

/** Safe integers as 32-bit ones, if they all fit. */
export function narrowLongs(space: Workspace, slice: Slice<'f64'>): Slice<'i32' | 'f64'> {
  const narrow = space.allocate('i32', slice.length);
  return wordKernels(space.heap).wholeDoublesToInts(slice.length, slice.offset, narrow.offset) ? narrow : slice;
}

/** The output of a compiled loop: the statement that stores row `i`, and a function that then makes the column. */
export interface Sink {
  store: string;
  finish(): Column;
}

/** Safe integers go to an array of doubles. A larger one goes to a 64-bit array, and leaves NaN in the first. */
function longSink(space: Workspace, program: Program, value: string, rows: number): Sink {
  const [numbers, slice] = allocateArray(space, 'f64', rows);
  let large: [BigInt64Array, Slice<'i64'>] | undefined;
  const storeLarge = (row: number, integer: bigint): number => {
    (large ??= allocateArray(space, 'i64', rows))[0][row] = integer;
    return NaN;
  };
  return {
    store: `${program.data(numbers)}[i] = typeof ${value} === 'number' ? ${value} : ${program.data(storeLarge)}(i, ${value});`,
    finish() {
      if (!large) return plain(narrowLongs(space, slice));
      for (let row = 0; row < rows; row++) if (!Number.isNaN(numbers[row])) large[0][row] = BigInt(numbers[row]);
      return plain(large[1]);
    },
  };
}

function stringSink(space: Workspace, program: Program, value: string, rows: number): Sink {
  const [array, codes] = allocateArray(space, 'i32', rows);
  const builder = new DictionaryBuilder(space);
  return {
    store: `${program.data(array)}[i] = ${program.data(builder)}.addText(${value});`,
    finish: () => ({ encoding: 'dictionary', codes, dictionary: builder.finish() }),
  };
}

/** A safe integer is its own low part, so only the others are split. */
function wideDecimalSink(space: Workspace, program: Program, value: string, rows: number): Sink {
  const part = program.freshName('p');
  const low = longSink(space, program, part, rows);
  let highs: [BigInt64Array, Slice<'i64'>] | undefined;
  const split = (row: number, unscaled: bigint): Long => {
    const high = highPart(unscaled);
    if (high !== 0) (highs ??= allocateZeros(space, 'i64', rows))[0][row] = BigInt(high);
    return lowPart(unscaled);
  };
  return {
    store: `const ${part} = typeof ${value} === 'number' ? ${value} : ${program.data(split)}(i, ${value}); ${low.store}`,
    finish: () => ({
      encoding: 'struct',
      fields: [plain((highs ?? allocateZeros(space, 'i32', rows))[1]), low.finish()],
    }),
  };
}

function flatSink(space: Workspace, program: Program, type: DataType, value: string, rows: number): Sink | undefined {
  if (isWideDecimal(type)) return wideDecimalSink(space, program, value, rows);
  const { kind } = storageType(type);
  if (kind === 'long') return longSink(space, program, value, rows);
  if (type.kind === 'string') return stringSink(space, program, value, rows);
  if (kind !== 'double' && kind !== 'boolean') return undefined;
  const [array, slice] = allocateArray(space, kind === 'double' ? 'f64' : 'u8', rows);
  return { store: `${program.data(array)}[i] = +${value};`, finish: () => plain(slice) };
}

export function sinkFor(
  space: Workspace,
  program: Program,
  type: DataType,
  { value, isNull }: Code,
  rows: number,
): Sink {
  const flat = flatSink(space, program, type, value, rows);
  if (!flat) {
    const column = new ChunkedColumn(space, type);
    return { store: `${program.data(column)}.add(${isNull} ? null : ${value});`, finish: () => column.finish() };
  }
  if (isNull === 'false') return flat;
  const [flags, nulls] = allocateZeros(space, 'u8', rows);
  return {
    store: `if (${isNull}) ${program.data(flags)}[i] = 1; ${flat.store}`,
    finish: () => (flags.includes(1) ? { ...flat.finish(), nulls } : flat.finish()),
  };
}
