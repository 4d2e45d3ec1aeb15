import type { Cell, CellValue, Sheet } from 'hucre/xlsx';
import { MILLIS_PER_DAY } from '../../../engine/data/columns/values.ts';
import type { DecimalMark } from '../fields/numbers.ts';

const EPOCH_1904 = Date.UTC(1904, 0, 1);
const EPOCH_1900 = Date.UTC(1899, 11, 30);

/** Excel counts a 29 February 1900, which never was, as day 60. */
const FALSE_LEAP_DAY = 60 * MILLIS_PER_DAY;

/** A cell's name as Excel shows it, such as C4, from positions that count from 0. */
export function cellName(row: number, column: number): string {
  return `${columnName(column)}${row + 1}`;
}

export function columnName(column: number): string {
  return (column < 26 ? '' : columnName(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
}

/** Hours, minutes and seconds. The hours of a duration may pass 24. */
function clockText(millis: number): string {
  if (millis < 0) return `-${clockText(-millis)}`;
  const rest = new Date(millis).toISOString().slice(13, -1).replace('.000', '');
  return String(Math.floor(millis / 3_600_000)).padStart(2, '0') + rest;
}

/** A sheet's cells, by row and column from 0. Those that are no part of the table are cleared from it. */
export class Grid {
  readonly rows: CellValue[][];

  constructor(
    readonly sheet: Sheet,
    private readonly is1904: boolean,
    private readonly decimalMark: DecimalMark = '.',
  ) {
    this.rows = sheet.rows;
    for (const row of this.rows) {
      row.forEach((value, column) => {
        if (typeof value === 'string' && value.trim() === '') row[column] = null;
      });
    }
  }

  /** The formula and style of a cell that has either. */
  details(row: number, column: number): Cell | undefined {
    return this.sheet.cells?.get(`${row},${column}`);
  }

  *detailedCells(): Generator<{ row: number; column: number; cell: Cell }> {
    for (const [key, cell] of this.sheet.cells ?? []) {
      const comma = key.indexOf(',');
      yield { row: Number(key.slice(0, comma)), column: Number(key.slice(comma + 1)), cell };
    }
  }

  filledColumns(row: number): number[] {
    const columns: number[] = [];
    this.rows[row]?.forEach((value, column) => value === null || columns.push(column));
    return columns;
  }

  filledRows(): number[] {
    return [...this.rows.keys()].filter((row) => this.rows[row].some((value) => value !== null));
  }

  clearRow(row: number): void {
    this.rows[row].forEach((_, column) => this.sheet.cells?.delete(`${row},${column}`));
    this.rows[row].fill(null);
  }

  /** A cell's whole value, however its format rounds it, spelled so that it can be read in only one way. */
  text(row: number, column: number): string {
    const value = this.rows[row][column];
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return String(value ?? '');
    const format = this.details(row, column)?.style?.numFmt ?? '';
    if (value instanceof Date) return this.timeText(value.getTime() - EPOCH_1904, format);
    // A format such as 00000 is how a code keeps its leading zeros.
    if (/^00+$/.test(format) && Number.isInteger(value) && value >= 0) return `${value}`.padStart(format.length, '0');
    return String(value).replace('.', this.decimalMark);
  }

  /** Dates, times of day and durations are all numbers of days, which only their format tells apart. */
  private timeText(millis: number, format: string): string {
    const letters = format.replace(/"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]/gi, '');
    const showsTime = /[hs]/i.test(letters);
    const showsDate = /[dy]/i.test(letters) || !showsTime;
    if (letters.includes('[') || (!showsDate && millis < 366 * MILLIS_PER_DAY)) return clockText(millis);
    const epoch = this.is1904 ? EPOCH_1904 : EPOCH_1900 + (millis > 0 && millis < FALSE_LEAP_DAY ? MILLIS_PER_DAY : 0);
    const date = new Date(epoch + millis);
    // Excel shows ##### for a number that is formatted as a date but is none.
    if (!(date.getUTCFullYear() >= 1 && date.getUTCFullYear() <= 9999)) return String(millis / MILLIS_PER_DAY);
    const [day, time] = date.toISOString().slice(0, -1).split('T');
    return showsTime || millis % MILLIS_PER_DAY !== 0 ? `${day} ${time.replace('.000', '')}` : day;
  }
}
