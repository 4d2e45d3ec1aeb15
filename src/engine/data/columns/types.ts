import type { Block } from '../../core/driver/dataset.ts';
import type { Slice } from '../../core/memory/slice.ts';

export interface DecimalType {
  kind: 'decimal';
  precision: number;
  scale: number;
}

export type YearMonthField = 'year' | 'month';
export type DayTimeField = 'day' | 'hour' | 'minute' | 'second';

export type DataType =
  | { kind: 'null' | 'boolean' | 'string' | 'binary' }
  | { kind: 'byte' | 'short' | 'int' | 'long' | 'float' | 'double' }
  | DecimalType
  | { kind: 'date' | 'timestamp' | 'timestamp_ntz' | 'calendar_interval' }
  | { kind: 'year_month_interval'; start: YearMonthField; end: YearMonthField }
  | { kind: 'day_time_interval'; start: DayTimeField; end: DayTimeField }
  | { kind: 'array'; element: DataType }
  | { kind: 'struct'; fields: Field[] }
  | { kind: 'map'; key: DataType; value: DataType }
  /** JavaScript values that fit no other type, such as a Set in a vertex's state. */
  | { kind: 'object' };

export interface Field {
  name: string;
  type: DataType;
}

export type Schema = readonly Field[];

export type PlainEncoding = 'u8' | 'i32' | 'f32' | 'f64' | 'i64';

/** Concatenated byte strings: entry i is `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`. */
export interface ByteRuns {
  offsets: Slice<'i32'>;
  bytes: Slice<'u8'>;
  /** Set where it is known that no two entries are equal, so that their codes can be compared instead. */
  isDistinct?: true;
}

/**
 * The values of one column in one partition. The encoding is the partition's own choice: a `long` column is `i32` where
 * that fits, `f64` where all its values are safe integers, and else `i64`. A `double` is `f64`, or `f32` where that is
 * exact. A `boolean` or `null` is `u8`. `storageType` says how the other types are held.
 */
export type Column = {
  /** One byte for each row, 1 where it is null; the row's value is then 0 or empty. Absent if there is no null. */
  nulls?: Slice<'u8'>;
} & (
  | { encoding: 'plain'; values: Slice<PlainEncoding> }
  /** Strings as UTF-8, or raw bytes. The dictionary may hold a string twice, or strings that no row uses. */
  | { encoding: 'dictionary'; codes: Slice<'i32'>; dictionary: ByteRuns }
  /** Row i has the elements `offsets[i]` up to `offsets[i + 1]`. A map's elements are structs of a key and a value. */
  | { encoding: 'list'; offsets: Slice<'i32'>; elements: Column }
  | { encoding: 'struct'; fields: Column[] }
  /** One encoded JavaScript value for each row. */
  | { encoding: 'serialized'; values: ByteRuns }
);

/** One partition of a table, with its columns in the schema's order. Batches may share slices. */
export interface Batch {
  rows: number;
  columns: Column[];
}

/** What every plan that stands for a DataFrame lowers to. Its rows are in order of partition, then of position. */
export interface Table {
  schema: Schema;
  partitions: readonly Block<Batch>[];
}
