import type { Slice } from '../../core/memory/slice.ts';
import { packColumn, plain } from '../../data/columns/build.ts';
import type { Encoded } from '../../data/columns/concat.ts';
import { LONG } from '../../data/columns/data-types.ts';
import { valueReader } from '../../data/columns/read.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import { isWideDecimal } from '../../data/columns/storage.ts';
import type { Column, DataType, PlainEncoding } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import { narrowLongs } from '../codegen/column-sinks.ts';
import { adderOf } from '../values/totals.ts';
import type { TypedColumn } from '../vectors/group.ts';
import { isOrdered, type Groups } from '../vectors/numbering.ts';
import { doublesOf, nullsOf, wordPairsOf } from '../vectors/words.ts';
import { viewAddresses, type Workspace } from '../vectors/workspace.ts';
import type { Aggregator } from './aggregator.ts';
import { stateKernels } from './state-kernels.ts';

/** Flags the rows in which any of the columns is null, if there are such rows. */
function nullsOfAny(space: Workspace, columns: Column[]): Uint8Array | undefined {
  const flags = columns.flatMap((column) => nullsOf(space, column) ?? []);
  if (flags.length <= 1) return flags[0];
  const [any] = allocateZeros(space, 'u8', flags[0].length);
  for (const nulls of flags) for (let row = 0; row < any.length; row++) any[row] |= nulls[row];
  return any;
}

/** Counts each group's rows in which none of the columns is null. */
function countNonNull(space: Workspace, { ids, count, sizes }: Groups, columns: Column[]): Slice<'i32'> {
  const nulls = nullsOfAny(space, columns);
  if (!nulls && sizes) return sizes;
  const [counts, slice] = allocateZeros(space, 'i32', count);
  stateKernels(space.heap).countValues(ids.length, ...viewAddresses(ids, nulls, counts));
  return slice;
}

/** Flags the groups that have no value, if there are any. */
export function groupsWithoutValue(space: Workspace, groups: Groups, column: Column): Slice<'u8'> | undefined {
  if (!column.nulls && (groups.dropsEmpty || isOrdered(groups))) return undefined;
  const counts = space.heap.view(countNonNull(space, groups, [column]));
  if (!counts.includes(0)) return undefined;
  const [flags, slice] = allocateArray(space, 'u8', counts.length);
  for (let group = 0; group < counts.length; group++) flags[group] = counts[group] === 0 ? 1 : 0;
  return slice;
}

function sumOneByOne(space: Workspace, { ids, count }: Groups, { column, type }: TypedColumn, total: DataType): Column {
  const valueAt = valueReader(space.heap, column, type);
  const add = adderOf(total);
  const sums = Array.from({ length: count }, (): Long | null => null);
  for (let row = 0; row < ids.length; row++) {
    const value = valueAt(row) as Long | null;
    if (value !== null) sums[ids[row]] = add(sums[ids[row]] ?? 0, value);
  }
  return packColumn(space, total, sums);
}

/** The column that holds the values of a wide decimal, unless some need more than 64 bits. Any other is itself. */
function withoutHighPart(space: Workspace, column: Column): Encoded<'plain'> | undefined {
  if (column.encoding !== 'struct') return column as Encoded<'plain'>;
  const highs = doublesOf(space, column.fields[0]);
  const isZero = stateKernels(space.heap).sumMagnitudes(highs.length, ...viewAddresses(highs)) === 0;
  return isZero ? (column.fields[1] as Encoded<'plain'>) : undefined;
}

function sumAsDoubles(space: Workspace, { ids, count }: Groups, column: Encoded<'plain'>): Slice<'f64'> {
  const { $slice } = column.values;
  const kernel = $slice === 'i32' ? 'sumInts' : $slice === 'f32' ? 'sumFloats' : 'sumDoubles';
  const values = kernel === 'sumDoubles' ? doublesOf(space, column) : space.heap.view(column.values);
  const [sums, slice] = allocateZeros(space, 'f64', count);
  stateKernels(space.heap)[kernel](ids.length, count, ...viewAddresses(ids, values, sums));
  return slice;
}

/** Whether every sum of these integers is exact as a double. */
function staysExact(space: Workspace, column: Encoded<'plain'>): boolean {
  const { $slice, length } = column.values;
  if ($slice === 'i32' && length < 2 ** 22) return true;
  const magnitude = stateKernels(space.heap).sumMagnitudes(length, ...viewAddresses(doublesOf(space, column)));
  return magnitude <= Number.MAX_SAFE_INTEGER;
}

/** Gives undefined if a sum may overflow `total`, or 64 bits. */
function sumAsIntegers(
  space: Workspace,
  groups: Groups,
  column: Encoded<'plain'>,
  total: DataType,
): Slice<PlainEncoding> | undefined {
  if (staysExact(space, column)) return narrowLongs(space, sumAsDoubles(space, groups, column));
  if (total.kind === 'decimal' && !isWideDecimal(total)) return undefined;
  const { ids, count } = groups;
  const [sums, slice] = allocateZeros(space, 'i64', count);
  const longs = wordPairsOf(space, column, LONG);
  return stateKernels(space.heap).sumLongs(ids.length, ...viewAddresses(ids, longs, sums)) ? undefined : slice;
}

/** `total` is the type of the sums. A decimal one has the scale of the values. */
function sumColumn(space: Workspace, groups: Groups, input: TypedColumn, total: DataType): Column {
  const column = withoutHighPart(space, input.column);
  const sums =
    column &&
    (total.kind === 'double' ? sumAsDoubles(space, groups, column) : sumAsIntegers(space, groups, column, total));
  if (!sums) return sumOneByOne(space, groups, input, total);
  const nulls = groupsWithoutValue(space, groups, input.column);
  if (!isWideDecimal(total)) return plain(sums, nulls);
  const fields = [plain(allocateZeros(space, 'i32', groups.count)[1]), plain(sums)];
  return { encoding: 'struct', fields, ...(nulls && { nulls }) };
}

export const sum: Aggregator = {
  stateType: (call) => call.attribute.type,
  reduce: (space, groups, [value], call) => sumColumn(space, groups, value, call.attribute.type),
  merge: (space, groups, states) => sumColumn(space, groups, states, states.type),
};

export const countRows: Aggregator = {
  stateType: () => LONG,
  reduce: (space, groups, args) =>
    plain(
      countNonNull(
        space,
        groups,
        args.map(({ column }) => column),
      ),
    ),
  merge: (space, groups, states) => ({ ...sumColumn(space, groups, states, LONG), nulls: undefined }),
};
