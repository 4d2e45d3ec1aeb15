import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Lazy } from '../../../engine/core/driver/dataset.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { trimFaults, type LocatedFaults } from '../rows/bad-rows.ts';
import type { Columns, Scan, Split, SplitInput, SplitReader, SplitReport } from './split-reader.ts';

/** A split that is known to have started on a record. */
export interface ConfirmedSplit<Facts> extends LocatedFaults {
  next: number;
  rows: number;
  facts: Facts;
  /** The bad rows that are known to come before it. */
  badRowsBefore: number;
  /** The types that it was parsed by, on which its bad rows can depend. */
  typesKey: string;
}

/** The progress of checking one set of columns. */
export interface Pass<Found, Facts> {
  columns: Columns;
  /** The splits whose evidence has been merged. */
  done: Set<number>;
  /** Reports that came before that of the split in front of them. */
  waiting: Map<number, { report: SplitReport<Found, Facts>; typesKey: string }>;
}

/**
 * What the splits' reports have shown of one file. A report counts only once the split before it is known to have ended
 * where this one started, so by induction the rows never depend on the split boundaries.
 */
export class Findings<Evidence, Types, Found, Facts, Shared> {
  readonly splits: Split[];
  readonly confirmed: (ConfirmedSplit<Facts> | undefined)[];
  evidence: Evidence;
  /** The types that splits are parsed by. They follow the evidence only at `adoptTypes`. */
  types: Types;
  typesKey: string;
  /** The number of splits whose guessed start was wrong. */
  corrections = 0;
  reportCount = 0;
  /** Called with each report that counts, once it is merged. */
  onConfirmed?: (split: number, known: Evidence, found: Found) => void;
  readonly passes = new Map<string, Pass<Found, Facts>>();

  constructor(readonly reader: SplitReader<Evidence, Types, Found, Facts, Shared>) {
    this.splits = [...reader.splits];
    this.confirmed = this.splits.map(() => undefined);
    this.evidence = reader.evidence;
    this.types = reader.typesFor(this.evidence);
    this.typesKey = fingerprint(this.types);
  }

  passFor(columns: Columns): Pass<Found, Facts> {
    const key = columns?.join() ?? 'all';
    if (!this.passes.has(key)) this.passes.set(key, { columns, done: new Set(), waiting: new Map() });
    return this.passes.get(key)!;
  }

  /** Whether every value of the column has been seen, or with none, of every column. */
  isChecked(column?: number): boolean {
    return [...this.passes.values()].some(
      ({ columns, done }) => done.size === this.splits.length && (!columns || columns.includes(column!)),
    );
  }

  inputOf(split: number): Lazy<SplitInput> {
    const { part, from, to, start, form } = this.splits[split];
    return { source: this.reader.input.parts[part].source, from, to, start, form };
  }

  add(pass: Pass<Found, Facts>, split: number, report: SplitReport<Found, Facts>, typesKey: string): void {
    this.reportCount++;
    pass.waiting.set(split, { report, typesKey });
    for (let i = split; pass.waiting.has(i) && this.confirm(pass, i); i++);
  }

  adoptTypes(): void {
    this.types = this.reader.typesFor(this.evidence);
    this.typesKey = fingerprint(this.types);
  }

  /** Whether the split's rows and bad rows are known for the present types. */
  isCurrent(split: number): boolean {
    return this.confirmed[split]?.typesKey === this.typesKey;
  }

  /** A fault that ends the read does so whatever the types are. */
  faults(): ConfirmedSplit<Facts>[] {
    return this.confirmed.flatMap((split, i) => (split && (this.isCurrent(i) || split.faults.fatal) ? split : []));
  }

  whole(): Scan<Evidence, Types, Facts>['whole'] {
    if (!this.splits.every((_, split) => this.isCurrent(split))) return undefined;
    const all = this.confirmed as ConfirmedSplit<Facts>[];
    return {
      rows: sumOf(all.map(({ rows }) => rows)),
      badRows: sumOf(all.map(({ faults }) => faults.badRowCount)),
      facts: all.map(({ facts }) => facts),
    };
  }

  private confirm(pass: Pass<Found, Facts>, i: number): boolean {
    const split = this.splits[i];
    const before = this.confirmed[i - 1];
    const isFirst = split.startLine !== undefined;
    // Evidence is merged in the file's order, so that its examples are the first. After a fatal fault no start is known.
    if (!isFirst && (!pass.done.has(i - 1) || before!.faults.fatal)) return false;
    const { report, typesKey } = pass.waiting.get(i)!;
    pass.waiting.delete(i);
    if (!isFirst && report.start !== before!.next) {
      if (split.start !== before!.next) this.corrections++;
      this.splits[i] = { ...split, start: before!.next };
      return false;
    }
    const { next, rows, facts, faults, found } = report;
    const firstLine = split.startLine ?? before!.firstLine + before!.faults.lines;
    if (typesKey === this.typesKey || !this.confirmed[i]) {
      const { name } = this.reader.input.parts[split.part];
      const badRowsBefore = before?.typesKey === typesKey ? before.badRowsBefore + before.faults.badRowCount : 0;
      const kept = trimFaults(faults, badRowsBefore);
      this.confirmed[i] = { name, firstLine, faults: kept, next, rows, facts, badRowsBefore, typesKey };
    }
    const known = this.evidence;
    this.evidence = this.reader.merge(known, found, firstLine);
    pass.done.add(i);
    this.onConfirmed?.(i, known, found);
    return true;
  }
}
