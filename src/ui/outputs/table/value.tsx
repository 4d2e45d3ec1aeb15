import type { ReactNode } from 'react';
import type { TableCell } from '../../../api/outputs/output.ts';
import type { ColumnFormat } from './column-format.tsx';

export const LONGEST_SHOWN_TEXT = 1000;

export function Value({ value, format }: { value: TableCell; format: ColumnFormat }): ReactNode {
  return value == null ? <i className="muted">null</i> : format.shown(value).slice(0, LONGEST_SHOWN_TEXT);
}
