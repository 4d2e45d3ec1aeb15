import type { ReactNode } from 'react';
import type { TableCell } from '../../../api/outputs/output.ts';
import { cellText } from '../../../engine/sql/browse/cell-text.ts';
import { holdsDecimals } from '../../../engine/sql/browse/shown-types.ts';

interface ColumnFormat {
  isNumeric: boolean;
  shown: (value: TableCell) => string;
  exact: (value: TableCell) => string;
}

export const MAX_SHOWN_CHARS = 1000;
const SIGNIFICANT_DIGITS = 4;
const DAY_MS = 86_400_000;

/** Chooses one format for a whole column, so that its decimal points line up. */
export function columnFormat(values: TableCell[], column = { type: '' }): ColumnFormat {
  const present = values.filter((value) => value != null);
  const isNumeric =
    present.length > 0 &&
    (holdsDecimals(column) || present.every((value) => ['number', 'bigint'].includes(typeof value)));
  const onlyDays = present.every((value) => value instanceof Date && value.getTime() % DAY_MS === 0);
  const decimals = present.reduce<number>((max, value) => Math.max(max, decimalsNeeded(value)), 0);
  const shown = (value: TableCell): string => {
    if (typeof value === 'number') return isExtreme(value) ? roundedText(value) : value.toFixed(decimals);
    return onlyDays ? cellText(value).split(' ')[0] : cellText(value);
  };
  return { isNumeric, shown, exact: cellText };
}

function isExtreme(value: number): boolean {
  return !Number.isFinite(value) || (value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16));
}

function roundedText(value: number): string {
  return Number(value.toPrecision(SIGNIFICANT_DIGITS)).toExponential();
}

function decimalsNeeded(value: TableCell): number {
  if (typeof value !== 'number' || isExtreme(value)) return 0;
  const wanted = Math.max(2, SIGNIFICANT_DIGITS - 1 - Math.floor(Math.log10(Math.abs(value) || 1)));
  return String(Number(value.toFixed(wanted))).split('.')[1]?.length ?? 0;
}

export function Value({ value, format }: { value: TableCell; format: ColumnFormat }): ReactNode {
  return value == null ? <i className="muted">null</i> : format.shown(value).slice(0, MAX_SHOWN_CHARS);
}
