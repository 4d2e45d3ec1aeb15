import { compareDecimalTexts } from '../../data/columns/decimals.ts';

const MAX_TOP_VALUES = 4;
const MAX_BINS = 20;

interface ValueCount {
  value: unknown;
  count: number;
}

/** Bins of equal width, the first of which begins at `start`. Times are in milliseconds. */
export interface Bins {
  start: number;
  width: number;
  length: number;
}

export interface ColumnSummary {
  nulls: number;
  /** The number of distinct non-null values. It is absent if the request skipped the grouping. */
  distinct?: number;
  /** The distinct values did not fit in memory, so they were not counted. */
  hasTooManyValues?: boolean;
  /** The commonest values, commonest first. */
  top: ValueCount[];
  /** Statistics of the finite values, for a column of numbers or times. */
  range?: { min: unknown; max: unknown; mean: number; start: number; width: number; counts: number[] };
}

/** Distinct values, each with the number of rows that have it. */
export interface ValueCounts {
  length: number;
  valueAt(position: number): unknown;
  countAt(position: number): number;
  isNullAt(position: number): boolean;
}

/** A decimal is its text. */
type Quantity = number | bigint | Date | string;

function isLess(a: Quantity, b: Quantity): boolean {
  return typeof a === 'string' ? compareDecimalTexts(a, b as string) < 0 : a < b;
}

/** The summary of one partition of the value counts. No value may be in two partitions. */
export interface PartialSummary extends Omit<ColumnSummary, 'range'> {
  distinct: number;
  finite?: { min: Quantity; max: Quantity; sum: number; count: number; isWhole: boolean };
}

export function partialSummary(values: ValueCounts, isQuantity: boolean): PartialSummary {
  const result: PartialSummary = { nulls: 0, distinct: 0, top: [] };
  const { top } = result;
  for (let i = 0; i < values.length; i++) {
    const count = values.countAt(i);
    if (values.isNullAt(i)) {
      result.nulls += count;
      continue;
    }
    result.distinct++;
    if (top.length < MAX_TOP_VALUES || count > top[MAX_TOP_VALUES - 1].count) {
      top.splice(top.findLastIndex((other) => other.count >= count) + 1, 0, { value: values.valueAt(i), count });
      top.splice(MAX_TOP_VALUES);
    }
    if (isQuantity) addQuantity(result, values.valueAt(i) as Quantity, count);
  }
  return result;
}

function addQuantity(result: PartialSummary, value: Quantity, count: number): void {
  const number = Number(value);
  if (!Number.isFinite(number)) return;
  const finite = (result.finite ??= { min: value, max: value, sum: 0, count: 0, isWhole: true });
  if (isLess(value, finite.min)) finite.min = value;
  if (isLess(finite.max, value)) finite.max = value;
  finite.sum += number * count;
  finite.count += count;
  finite.isWhole &&= Number.isInteger(number);
}

export function mergeSummaries(a: PartialSummary, b: PartialSummary): PartialSummary {
  const finite = a.finite &&
    b.finite && {
      min: isLess(b.finite.min, a.finite.min) ? b.finite.min : a.finite.min,
      max: isLess(a.finite.max, b.finite.max) ? b.finite.max : a.finite.max,
      sum: a.finite.sum + b.finite.sum,
      count: a.finite.count + b.finite.count,
      isWhole: a.finite.isWhole && b.finite.isWhole,
    };
  return {
    nulls: a.nulls + b.nulls,
    distinct: a.distinct + b.distinct,
    top: [...a.top, ...b.top].sort((x, y) => y.count - x.count).slice(0, MAX_TOP_VALUES),
    finite: finite ?? a.finite ?? b.finite,
  };
}

/** Integers get bins of an integer width, or some bins would cover more possible values than others. */
export function binsFor({ finite }: PartialSummary): Bins | undefined {
  if (!finite) return undefined;
  const start = Number(finite.min);
  const span = Number(finite.max) - start;
  if (span === 0 || span === Infinity) return { start, width: span, length: 1 };
  if (!finite.isWhole) return { start, width: span / MAX_BINS, length: MAX_BINS };
  const width = Math.ceil((span + 1) / MAX_BINS);
  return { start, width, length: Math.ceil((span + 1) / width) };
}

export function countInBins(values: ValueCounts, { start, width, length }: Bins): number[] {
  const counts = Array.from({ length }, () => 0);
  for (let i = 0; i < values.length; i++) {
    const number = values.isNullAt(i) ? NaN : Number(values.valueAt(i));
    if (!Number.isFinite(number)) continue;
    counts[Math.min(length - 1, Math.floor((number - start) / width) || 0)] += values.countAt(i);
  }
  return counts;
}

/** `binned` has each partition's counts in the bins of `total`. */
export function toSummary(total: PartialSummary, binned: number[][]): ColumnSummary {
  const { finite, ...summary } = total;
  if (!finite) return summary;
  const { start, width, length } = binsFor(total)!;
  const counts = Array.from({ length }, (_, bin) => binned.reduce((sum, part) => sum + part[bin], 0));
  return {
    ...summary,
    range: { min: finite.min, max: finite.max, mean: finite.sum / finite.count, start, width, counts },
  };
}
