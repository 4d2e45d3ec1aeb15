import { gather, sliceColumn } from '../../data/columns/gather.ts';
import type { Batch, Column, DataType } from '../../data/columns/types.ts';
import type { Workspace } from './workspace.ts';

export interface LazyColumn {
  type: DataType;
  get(): Column;
}

export function lazyColumn(type: DataType, make: () => Column): LazyColumn {
  let column: Column | undefined;
  return { type, get: () => (column ??= make()) };
}

/** The rows that pass from one step of a task to the next. A column is made only when something reads it. */
export class Rows {
  constructor(
    readonly count: number,
    readonly columns: readonly LazyColumn[],
  ) {}

  static of({ rows, columns }: Batch, types: readonly DataType[]): Rows {
    return new Rows(
      rows,
      types.map((type, i) => lazyColumn(type, () => columns[i])),
    );
  }

  /** The rows at these positions, with a row of nulls for -1. */
  pick(space: Workspace, positions: Int32Array): Rows {
    const picked = this.columns.map((column) => lazyColumn(column.type, () => gather(space, column.get(), positions)));
    return new Rows(positions.length, picked);
  }

  slice(start: number, end: number): Rows {
    const [from, to] = [Math.min(start, this.count), Math.min(end, this.count)];
    return new Rows(
      to - from,
      this.columns.map((column) => lazyColumn(column.type, () => sliceColumn(column.get(), from, to))),
    );
  }

  with(columns: readonly LazyColumn[]): Rows {
    return new Rows(this.count, [...this.columns, ...columns]);
  }

  toBatch(): Batch {
    return { rows: this.count, columns: this.columns.map((column) => column.get()) };
  }
}
