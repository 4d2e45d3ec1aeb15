import type { Job } from '../../../engine/core/driver/job.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { Batch, Schema } from '../../../engine/data/columns/types.ts';
import type { ColumnSources } from '../../../engine/sql/operators/fit-columns.ts';
import type { DraftFile } from './draft-files.ts';
import type { Chunks } from './encode.ts';
import type { OldFile } from './old-file.ts';

type Bytes = string | Uint8Array<ArrayBuffer>;

/** How new rows join an old file, or the folder that it is in. */
export interface Sequel<Options> {
  /** Absent if the columns are written as they are. */
  sources?: ColumnSources;
  /** Those that must be as the old file has them. */
  options?: Partial<Options>;
  /** For a single file: the bytes to drop from its end, and what goes between the rest and the new rows. */
  dropped?: number;
  joint?: string;
}

export interface TableFormat<Options, Note> {
  /** For the monitor. */
  stage: string;
  extension(options: Options): string;
  /** Other programs read no folder of such files that are gzipped whole. */
  isCompressedWithin?: boolean;
  /** Refuses columns that the format cannot hold. */
  check(schema: Schema): void;
  /** Refuses an old file that the rows cannot join. Without it, only a folder is added to, and unchecked. */
  follow?(job: Job, old: OldFile, schema: Schema, options: Options): Promise<Sequel<Options>>;
  /** Runs on an executor, and gives the function that encodes the rows of one file. */
  encoder(task: TaskContext, schema: Schema, options: Options): Promise<Encode<Note>> | Encode<Note>;
  /** `first` is the note of the file's first piece. */
  start?(schema: Schema, options: Options, first?: Note): Bytes;
  end?(notes: DraftFile<Note>['notes'], schema: Schema, options: Options): Promise<Bytes>;
  /** Gives a notice for the user about a piece, if there is one. */
  notice?(note: Note): string | undefined;
}

export type Encode<Note> = (rows: Batch) => { chunks: Chunks; note?: Note };
