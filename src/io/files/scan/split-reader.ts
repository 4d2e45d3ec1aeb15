// What a text format supplies so that its files can be parsed in parallel, before their types are certain.
import type { Job } from '../../../engine/core/driver/job.ts';
import type { Task } from '../../../engine/core/executor/task.ts';
import type { Batch, Table } from '../../../engine/data/columns/types.ts';
import type { Input } from '../input/open.ts';
import type { Source } from '../input/source.ts';
import { fixedRanges, splitRanges, MAX_SPLIT_BYTES, MIN_SPLITS, type Range } from '../input/splits.ts';
import type { SplitFaults } from '../rows/bad-rows.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';

/** Text up to this size is checked whole before its first row is shown, which takes about half a second. */
const MAX_SMALL_BYTES = 64 * 2 ** 20;

export interface Split extends Range {
  /** Its position among the input's parts. */
  part: number;
  /** Where its first record starts. If absent, the task guesses. */
  start?: number;
  /** Set only for a part's first split. */
  startLine?: number;
  /** How its part is written, in a format whose parts may differ. */
  form?: string;
}

export type SplitInput = Range & Pick<Split, 'start' | 'form'> & { source: Source };

export interface SplitReport<Found, Facts> {
  /** Where the split's first record starts, and where the record after its last one starts. */
  start: number;
  next: number;
  rows: number;
  faults: SplitFaults;
  /** Set if the task saw that the types do not hold, and so returns no rows. */
  isRefused?: boolean;
  /** What its values say about the columns' types. */
  found: Found;
  /** What else the format wants to know of each split. */
  facts: Facts;
}

export type ParsedSplit<Found, Facts> = Batch & { report: SplitReport<Found, Facts> };

/** Positions in the table's schema, in ascending order. Undefined stands for all. */
export type Columns = readonly number[] | undefined;

export interface ParseRequest {
  /** The columns to return. */
  kept?: Columns;
  /** The columns whose values are checked against their types. They include `kept`. */
  checked?: Columns;
  /** Whether the types are known to hold in these splits, so that nothing need be found. */
  areTypesKnown?: boolean;
}

/** A column as the user knows it. */
export interface ColumnState {
  name: string;
  type: string;
  /** How its values are spelled, if there is a choice, as in "with the day first". */
  reading?: string;
  /** Whether no later row can change its type. */
  isFinal: boolean;
}

/**
 * `Evidence` is what the rows so far say about the types, and only accumulates. `Types` is the plain data that tasks
 * parse by. A reader is remembered across jobs, so it must not refer to one.
 */
export interface SplitReader<Evidence, Types, Found, Facts, Shared> {
  input: Input;
  purpose: Purpose;
  settings: ReadSettings;
  splits: readonly Split[];
  /** The evidence of the file's first lines. */
  evidence: Evidence;
  /** Changes neither argument. The split's line numbers count from `firstLine`. */
  merge(known: Evidence, found: Found, firstLine: number): Evidence;
  typesFor(evidence: Evidence): Types;
  /** Its rows may be anything if `found` changes the types. */
  task: Task<Shared, SplitInput, ParsedSplit<Found, Facts>>;
  sharedFor(types: Types, request: ParseRequest): Shared;
  /** Throws if the evidence leaves the file unreadable, and else gives the notices about its types. */
  review(job: Pick<Job, 'notify'>, evidence: Evidence, types: Types): void;
  /** Gives the notices that need all of the file. */
  reviewWhole?(job: Pick<Job, 'notify'>, facts: Facts[]): void;
  columnsOf(evidence: Evidence, types: Types): ColumnState[];
  /** Whether a later row may bring a new column. */
  gainsColumns: boolean;
  /** The columns that must be checked for `kept` to be right, and for the same rows to be bad as among all columns. */
  columnsToCheck(evidence: Evidence, kept: readonly number[]): Columns;
  /** The line of a split, from 0, that gave a column the type that it has once `found` is merged. */
  lineOfChange(known: Evidence, found: Found, column: number): number | undefined;
}

/** A file's rows, and what is known of them so far. */
export interface Scan<Evidence, Types, Facts> {
  types: Types;
  /** That of the rows which have been read by now. */
  evidence: () => Evidence;
  /** Gives the table, with what lets a query read less of it. */
  tableOf: (schema: Table['schema']) => Table;
  /** Absent while some of a large file is unread. */
  whole?: { rows: number; badRows: number; facts: Facts[] };
  expectedRows: number;
}

/** It depends on the size alone, since the splits decide what a seeded sample holds. */
export function isLarge({ parts }: Input, { scan }: ReadSettings): boolean {
  return parts.reduce((total, { size }) => total + size, 0) > (scan?.largeBytes ?? MAX_SMALL_BYTES);
}

/** `bodies` say where each part's first row starts. */
export function planSplits(
  input: Input,
  settings: ReadSettings,
  bodies: readonly { start: number; line: number; form?: string }[],
  minSplits = MIN_SPLITS,
): Split[] {
  const isFixed = isLarge(input, settings);
  return input.parts.flatMap(({ size }, part) => {
    const { start, line, form } = bodies[part];
    const ranges = isFixed
      ? fixedRanges(start, size, settings.scan?.splitBytes ?? MAX_SPLIT_BYTES, part === 0)
      : splitRanges(start, size, Math.ceil(minSplits / input.parts.length));
    return ranges.map((range, i) => ({ ...range, part, form, ...(i === 0 && { start, startLine: line }) }));
  });
}
