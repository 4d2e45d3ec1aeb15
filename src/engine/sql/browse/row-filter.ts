// Which rows of a displayed table pass its filter. The user's text is only ever compared, never parsed as SQL or a pattern.
import { foldText } from '../../core/common/fold-text.ts';
import { compareNumbers, compareText } from '../../data/columns/compare.ts';
import { compareDecimalTexts } from '../../data/columns/decimals.ts';
import type { Long } from '../../data/columns/values.ts';
import { intervalParser, parseUnits } from '../values/interval-text.ts';
import { microsIn, type AnsiInterval } from '../values/intervals.ts';
import { cellText } from './cell-text.ts';
import { holdsDecimals, intervalTypeOf } from './shown-types.ts';

export type FilterOperator = 'contains' | '=' | '!=' | '<' | '<=' | '>' | '>=';

export interface Condition {
  /** A position among the table's columns. Without it, any column may meet the condition. */
  column?: number;
  operator: FilterOperator;
  /** Null goes only with `=` and `!=`, and asks whether the value is missing. */
  text: string | null;
}

/** A row passes if it meets every condition. */
export type RowFilter = readonly Condition[];

type CellTest = (cell: unknown) => boolean;

const ACCEPTS_ORDER: Record<Exclude<FilterOperator, 'contains'>, (order: number) => boolean> = {
  '=': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const NUMBER = /^[+-]?((\d+|\d{1,3}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const PART_OF_NUMBER = /^[\d.e+-]*$/;

export function isNumber(cell: unknown): cell is number | bigint {
  return typeof cell === 'number' || typeof cell === 'bigint';
}

/** An integer keeps all its digits, however long it is. */
function numberIn(text: string): number | bigint | undefined {
  if (!NUMBER.test(text)) return undefined;
  const digits = text.replaceAll(',', '');
  return /[.e]/i.test(digits) || Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

function containsTest(text: string): CellTest {
  const [part, number] = [foldText(text), numberIn(text)];
  const mayBeInNumber = PART_OF_NUMBER.test(part);
  return (cell) => {
    if (!Number.isFinite(cell)) return foldText(cellText(cell)).includes(part);
    // A column shows 4 as "4.0" if other values have decimals. Writing out a number is slow, and a word is in none.
    return cell === number || (mayBeInNumber && String(cell).includes(part));
  };
}

/** How a value compares with the text, or NaN if it cannot be compared. */
function orderAgainst(text: string, isEquality: boolean): (cell: unknown) => number {
  const [folded, number] = [foldText(text), numberIn(text)];
  return (cell) => {
    // A time is compared only as far as the text goes, so that "2024-03" stands for the whole month.
    if (cell instanceof Date) return compareText(cellText(cell).slice(0, text.length), text.replace('T', ' '));
    if (number !== undefined && isNumber(cell)) return Number.isNaN(cell) ? NaN : compareNumbers(cell, number);
    const own = foldText(cellText(cell));
    if (isEquality) return own === folded ? 0 : NaN;
    if (number === undefined) return isNumber(cell) ? NaN : compareText(own, folded);
    const ownNumber = numberIn(own);
    return ownNumber === undefined ? compareText(own, folded) : compareNumbers(ownNumber, number);
  };
}

/** A decimal's cell is its text, and is compared by all its digits. */
function decimalTest(operator: FilterOperator, text: string): CellTest {
  const digits = NUMBER.test(text) ? text.replaceAll(',', '') : 'NaN';
  const orderOf = (cell: unknown): number => compareDecimalTexts(cell as string, digits);
  if (operator === 'contains')
    return (cell) => cell != null && ((cell as string).includes(text) || orderOf(cell) === 0);
  return (cell) => cell != null && ACCEPTS_ORDER[operator](orderOf(cell));
}

/** The months or microseconds of text such as `90 minutes`, if an interval of this type can be compared with it. */
function lengthIn(text: string, type: AnsiInterval): Long | undefined {
  const interval = parseUnits(text)?.interval;
  if (!interval) return intervalParser(type)(text);
  const [months, days, micros] = interval;
  if (type.kind === 'year_month_interval') return days === 0 && micros === 0 ? months : undefined;
  return months === 0 ? microsIn(interval) : undefined;
}

/** An interval's cell is its text too, and is compared by its length. */
function intervalTest(accepts: (order: number) => boolean, text: string, type: AnsiInterval): CellTest {
  const [parse, length] = [intervalParser(type), lengthIn(text, type)];
  return (cell) => cell != null && accepts(length === undefined ? NaN : compareNumbers(parse(cell as string)!, length));
}

function cellTest({ operator, text }: Condition, column: { type: string }): CellTest {
  if (text === null) return (cell) => (cell == null) === (operator === '=');
  if (holdsDecimals(column)) return decimalTest(operator, text);
  if (operator === 'contains') {
    const contains = containsTest(text);
    return (cell) => cell != null && contains(cell);
  }
  const interval = intervalTypeOf(column);
  if (interval) return intervalTest(ACCEPTS_ORDER[operator], text, interval);
  const [orderOf, accepts] = [
    orderAgainst(text, operator.endsWith('=') && !/[<>]/.test(operator)),
    ACCEPTS_ORDER[operator],
  ];
  return (cell) => cell != null && accepts(orderOf(cell));
}

/** Tests rows by number, given a reader for each column. */
export function rowTest(
  filter: RowFilter,
  readers: ((row: number) => unknown)[],
  columns: readonly { type: string }[],
): (row: number) => boolean {
  const tests = filter.map((condition) =>
    (condition.column === undefined ? [...readers.keys()] : [condition.column]).map((column) => ({
      passes: cellTest(condition, columns[column]),
      valueAt: readers[column],
    })),
  );
  return (row) => tests.every((searched) => searched.some(({ passes, valueAt }) => passes(valueAt(row))));
}
