import type { Addition, OpenDraft } from '../../../engine/core/cluster/open-drafts.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import type { ColumnSources } from '../../../engine/sql/operators/fit-columns.ts';
import { changeDraft, DraftFile, type Kept } from './draft-files.ts';
import { MAX_FOLDERS, PartitionFolders, tooManyFolders } from './partition-folders.ts';
import type { Piece } from './pieces.ts';
import type { Split } from './split-batch.ts';
import type { TableFormat } from './table-format.ts';

export interface Encoding<Options> extends Split {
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
export class TableFiles<Options, Note> {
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
    this.folders = new PartitionFolders(
      encoding.keys.map((position) => encoding.schema[position]),
      present,
    );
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
      additions.push((await this.fileOf(piece.key, piece.note)).addPiece(piece));
      if (piece.note === undefined) continue;
      if (this.format.end) this.pendingNotes += this.encoding.stored.length;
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

  /** Spark reads no folder named `city=`, so it takes empty text for null. One that pyarrow or DuckDB made is used. */
  private storable(key: Piece['key']): Piece['key'] {
    if (!key.includes('') || this.folders.has(key)) return key;
    for (const column of this.columns.filter((_, i) => key[i] === '')) {
      this.job.notify(
        `Column "${column}" has empty text, which no folder's name can hold. As in Spark, it is written as null.`,
      );
    }
    return key.map((value) => value || null);
  }

  private async fileOf(key: Piece['key'], note?: Note): Promise<DraftFile<Note>> {
    const { stored, options, isGzipped } = this.encoding;
    const subfolder = this.folders.subfolderOf(this.storable(key));
    if (this.subfolders.add(subfolder).size > MAX_FOLDERS) throw tooManyFolders(this.columns);
    if (!this.open.has(subfolder)) {
      const name = `part-${String(this.part).padStart(5, '0')}${this.format.extension(options)}${isGzipped ? '.gz' : ''}`;
      const file = new DraftFile<Note>(this.isFolder ? subfolder + name : '', isGzipped);
      this.open.set(subfolder, file);
      await file.addLiteral(this.format.start?.(stored, options, note) ?? '');
    }
    return this.open.get(subfolder)!;
  }

  async endFiles(): Promise<void> {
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
