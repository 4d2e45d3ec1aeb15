import { countOf } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { fileError } from '../input/errors.ts';
import type { BadRowMode } from './read-options.ts';

/** What one split could not read. Line numbers count from 0 at the split's first line. */
export interface SplitFaults {
  /** The number of line breaks in the split. */
  lines: number;
  badRowCount: number;
  /** The first `MAX_ROWS_LISTED` bad rows. */
  badRows: { line: number; cause: string }[];
  /** A fault that ends the read in every mode. */
  fatal?: { line: number; cause: string };
}

const MAX_ROWS_LISTED = 1000;
const MAX_CAUSES_LISTED = 10;

export function noFaults(): SplitFaults {
  return { lines: 0, badRowCount: 0, badRows: [] };
}

export function addBadRow(faults: SplitFaults, line: number, cause: string): void {
  if (faults.badRowCount++ < MAX_ROWS_LISTED) faults.badRows.push({ line, cause });
}

/** Keeps only the bad rows that can still be listed after so many others. */
export function trimFaults(faults: SplitFaults, badRowsBefore: number): SplitFaults {
  return { ...faults, badRows: faults.badRows.slice(0, Math.max(0, MAX_ROWS_LISTED - badRowsBefore)) };
}

/** A split's faults, with the file and line at which the split starts. */
export interface LocatedFaults {
  name: string;
  firstLine: number;
  faults: SplitFaults;
}

export const SKIP_ADVICE = "skip bad rows with { mode: 'dropmalformed' }";

/**
 * Throws at the first bad row, or tells the user which rows were bad, as `mode` says. Returns their number. With
 * `isPartial`, these are only some of the file's splits.
 */
export function reportFaults(
  job: Pick<Job, 'notify'>,
  name: string,
  splits: LocatedFaults[],
  mode: BadRowMode = 'failfast',
  unit: 'line' | 'row' = 'line',
  isPartial = false,
): number {
  const count = splits.reduce((total, { faults }) => total + faults.badRowCount, 0);
  const listed: { place: string; cause: string }[] = [];
  for (const { name: part, firstLine, faults } of splits) {
    const [first] = faults.badRows;
    if (first && mode === 'failfast') {
      const others =
        count > 1 ? ` The file has ${isPartial ? 'at least ' : ''}${countOf(count - 1, 'more bad row')}.` : '';
      const [message, line] = [`${first.cause} Correct it, or ${SKIP_ADVICE}.${others}`, firstLine + first.line];
      throw unit === 'line' ? fileError(part, message, line) : fileError(part, `in row ${line}, ${message}`);
    }
    if (faults.fatal) throw fileError(part, faults.fatal.cause, firstLine + faults.fatal.line);
    for (const { line, cause } of faults.badRows.slice(0, MAX_ROWS_LISTED - listed.length)) {
      listed.push({ place: `${firstLine + line}${part === name ? '' : ` of ${part}`}`, cause });
    }
  }
  if (count === 0) return 0;
  const fate = mode === 'permissive' ? 'filled in with nulls where possible, and else skipped' : 'skipped';
  const lines = [
    `${name}: ${countOf(count, 'bad row was', 'bad rows were')} ${fate}${isPartial ? ', in the part that has been read' : ''}.`,
  ];
  for (const { place, cause } of listed.slice(0, MAX_CAUSES_LISTED))
    lines.push(`${unit === 'line' ? 'Line' : 'Row'} ${place}: ${cause}`);
  const rest = listed.slice(MAX_CAUSES_LISTED).map(({ place }) => place);
  const unlisted = count > listed.length ? `, and ${countOf(count - listed.length, 'more', 'more')}` : '';
  if (rest.length > 0) lines.push(`Also ${unit}s ${rest.join(', ')}${unlisted}.`);
  job.notify(lines.join('\n'));
  return count;
}
