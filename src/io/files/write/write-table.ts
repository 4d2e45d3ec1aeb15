// What the formats of tables share: one file or a folder, `partitionBy`, gzip and appending.
import type { Addition, OpenDraft } from '../../../engine/core/cluster/open-drafts.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator, type Operator } from '../../../engine/core/driver/operator.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Batch, Schema, Table } from '../../../engine/data/columns/types.ts';
import { fitBatch, type ColumnSources } from '../../../engine/sql/operators/fit-columns.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import { changeDraft, DraftFile, type Kept } from './draft-files.ts';
import type { Chunks } from './encode.ts';
import { findOldFile, type OldFile } from './old-file.ts';
import { findPartitionColumns, MAX_FOLDERS, PartitionFolders, tooManyFolders } from './partition-folders.ts';
import { packChunks, type Piece } from './pieces.ts';
import { splitBatch, type Split } from './split-batch.ts';
import type { Drafted } from './write-parts.ts';

export interface TableOptions extends Zoned, Drafted {
  partitionBy: string[];
  isFolder: boolean;
  isGzipped: boolean;
}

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
  /** Refuses columns that the format cannot hold. */
  check(schema: Schema): void;
  /** Refuses an old file that the rows cannot join. */
  follow(job: Job, old: OldFile, schema: Schema, options: Options): Promise<Sequel<Options>>;
  /** Runs on an executor, and gives the function that encodes the rows of one file. */
  encoder(task: TaskContext, schema: Schema, options: Options): Promise<Encode<Note>> | Encode<Note>;
  start?(schema: Schema, options: Options): Bytes;
  end?(notes: DraftFile<Note>['notes'], schema: Schema, options: Options): Promise<Bytes>;
  /** Gives a notice for the user about a piece, if there is one. */
  notice?(note: Note): string | undefined;
}

export type Encode<Note> = (rows: Batch) => { chunks: Chunks; note?: Note };

interface Encoding<Options> extends Split {
  /** The columns in the files. */
  stored: Schema;
  sources: ColumnSources | undefined;
  isGzipped: boolean;
  options: Options;
}

/** A folder's files are ended, and new ones begun, once their footers wait for this many pieces times columns. */
const MAX_PENDING_NOTES = 200_000;

function nextPartNumber(files: readonly string[]): number {
  return files.reduce(
    (next, path) => Math.max(next, Number(/(?:^|\/)part-(\d{1,9})[^/]*$/.exec(path)?.[1] ?? -1) + 1),
    0,
  );
}

/** The files of one write, as the driver fills them. */
class TableFiles<Options, Note> {
  private readonly open = new Map<string, DraftFile<Note>>();
  private readonly subfolders = new Set<string>();
  private readonly folders: PartitionFolders;
  private readonly columns: string[];
  private part: number;
  private pendingNotes = 0;

  constructor(
    private readonly job: Job,
    private readonly draft: OpenDraft,
    private readonly format: TableFormat<Options, Note>,
    private readonly encoding: Encoding<Options>,
    private readonly isFolder: boolean,
  ) {
    const present = draft.existing?.files ?? [];
    this.columns = encoding.keys.map((position) => encoding.schema[position].name);
    this.folders = new PartitionFolders(this.columns, present);
    this.part = nextPartNumber(present);
  }

  async start(old?: { kept: Kept; joint: string }): Promise<void> {
    await changeDraft(this.job, {
      id: this.draft.id,
      start: { isFolder: this.isFolder, keptBytes: old?.kept.bytes ?? 0 },
    });
    if (!old) return;
    const file = new DraftFile<Note>('', this.encoding.isGzipped, old.kept);
    this.open.set('', file);
    this.subfolders.add('');
    await file.addLiteral(old.joint);
  }

  async add(pieces: Piece<Note>[]): Promise<void> {
    const additions: Addition[] = [];
    for (const piece of pieces) {
      additions.push((await this.fileOf(piece.key)).addPiece(piece));
      if (piece.note === undefined) continue;
      this.pendingNotes += this.encoding.stored.length;
      const notice = this.format.notice?.(piece.note);
      if (notice) this.job.notify(notice);
    }
    await changeDraft(this.job, { id: this.draft.id, additions });
    if (this.isFolder && this.pendingNotes > MAX_PENDING_NOTES) await this.endFiles();
  }

  /** A table with no rows still gets a file, for its columns. As in Spark, one with `key=value` folders gets none. */
  async end(): Promise<void> {
    const isBare = this.subfolders.size === 0 && !this.draft.existing?.files?.length;
    if (isBare && this.columns.length === 0) await this.fileOf([]);
    await this.endFiles();
  }

  private async fileOf(key: Piece['key']): Promise<DraftFile<Note>> {
    const { stored, options, isGzipped } = this.encoding;
    const subfolder = this.folders.subfolderOf(key);
    if (this.subfolders.add(subfolder).size > MAX_FOLDERS) throw tooManyFolders(this.columns);
    if (!this.open.has(subfolder)) {
      const name = `part-${String(this.part).padStart(5, '0')}${this.format.extension(options)}${isGzipped ? '.gz' : ''}`;
      const file = new DraftFile<Note>(this.isFolder ? subfolder + name : '', isGzipped);
      this.open.set(subfolder, file);
      await file.addLiteral(this.format.start?.(stored, options) ?? '');
    }
    return this.open.get(subfolder)!;
  }

  private async endFiles(): Promise<void> {
    const { stored, options } = this.encoding;
    const additions: Addition[] = [];
    for (const file of this.open.values())
      additions.push(await file.end(await this.format.end?.(file.notes, stored, options)));
    await changeDraft(this.job, { id: this.draft.id, additions });
    this.open.clear();
    this.pendingNotes = 0;
    this.part++;
  }
}

/** Declares the operator `write.<name>`. */
export function defineTableWriter<Options extends Zoned, Note = never>(
  name: string,
  format: TableFormat<Options, Note>,
): Operator<[Plan<Table>], Options & TableOptions, void> {
  const encode = defineTask(`files.encode.${name}`, async (task, encoding: Encoding<Options>, batch: Batch) => {
    const { stored, sources, isGzipped, options } = encoding;
    const encodeRows = await format.encoder(task, stored, options);
    const pieces: Piece<Note>[] = [];
    for (const { key, rows } of splitBatch(task, encoding, batch)) {
      const { chunks, note } = encodeRows(sources ? fitBatch(task, rows, sources) : rows);
      pieces.push({ key, note, ...(await packChunks(task, chunks, isGzipped, (chunk) => task.free(chunk))) });
    }
    task.rows = batch.rows;
    return pieces;
  });

  return defineOperator(`write.${name}`, async (job, [input]: [Plan<Table>], given: Options & TableOptions) => {
    const { draft, partitionBy, isFolder: wantsFolder, isGzipped: wantsGzip, ...own } = given;
    const { schema, partitions } = await job.lower(input);
    const keys = findPartitionColumns(schema, partitionBy);
    const data = schema.filter((_, position) => !keys.includes(position));
    format.check(data);
    const isFolder = wantsFolder || draft!.existing?.files !== undefined;
    if (wantsFolder && draft!.existing && !draft!.existing.files)
      throw new KindlingError(
        `"${draft!.name}" is a single file, so no folder's files can join it. Write to another name.`,
      );

    const old = await findOldFile(
      job,
      draft!,
      keys.map((position) => schema[position].name),
    );
    const sequel = old && (await format.follow(job, old, data, own as unknown as Options));
    const kept = old && !isFolder ? old.keep(sequel?.dropped ?? 0) : undefined;
    const encoding: Encoding<Options> = {
      schema,
      keys,
      timeZone: given.timeZone,
      stored: sequel?.sources?.map((source) => ({ name: source.name, type: source.to })) ?? data,
      sources: sequel?.sources,
      isGzipped: kept ? kept.checksum !== undefined : wantsGzip,
      options: { ...own, ...sequel?.options } as unknown as Options,
    };
    const files = new TableFiles(job, draft!, format, encoding, isFolder);
    await files.start(kept && { kept, joint: sequel?.joint ?? '' });
    const pieces = job.dataset({ name: format.stage, task: encode, shared: encoding, partitions, retention: 'once' });
    await job.forEachInOrder(pieces.blocks, (ofPartition) => files.add(ofPartition));
    await files.end();
  });
}
