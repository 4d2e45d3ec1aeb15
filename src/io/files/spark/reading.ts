import type { Batch, Schema } from '../../../engine/data/columns/types.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import type { SplitNotes } from './notes.ts';
import type { SparkOptions } from './options.ts';

/** What every task of one read is given. */
export interface Reading extends Zoned {
  options: SparkOptions;
  /** The day of the read, which Spark gives to a time that has no date. */
  today?: string;
}

export interface RowRequest extends Reading {
  schema: Schema;
  /** Positions in the schema, ascending. As in Spark, only these columns can make a record bad. */
  kept: readonly number[];
  /** A file's header is in its first split. In an RDD of CSV, every string that equals the first is one. */
  repeatedHeader?: string;
}

export type NotedBatch = Batch & { report: SplitNotes };
