import { countOf, formatBytes } from '../../../engine/core/common/format.ts';

/** For example "1,000 records · 12 KiB". Empty if nothing was counted. */
export function describeInput({ rows, bytesRead }: { rows: number; bytesRead?: number }): string {
  return [rows > 0 && countOf(rows, 'record'), bytesRead && formatBytes(bytesRead)].filter(Boolean).join(' · ');
}
