// The driver's side of a write. It orders pieces by their addresses and sizes, and makes only the start and end of each file.
import { DRAFT_SERVICE, type Addition, type DraftRequest } from '../../../engine/core/cluster/open-drafts.ts';
import { fromErrorData, type ErrorData } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { deflatePiece, GZIP_HEADER, gzipTrailer, joinChecksums, type Checksum } from './gzip.ts';
import type { Piece } from './pieces.ts';

export async function changeDraft(job: Job, request: DraftRequest): Promise<void> {
  const error = (await job.callService(DRAFT_SERVICE, request)) as ErrorData | undefined;
  if (error) throw fromErrorData(error);
}

/** The part of an existing file that an append keeps. */
export interface Kept {
  bytes: number;
  /** Of a gzipped file. */
  checksum?: Checksum;
}

/** One file of a draft. Each method gives what must be added to it next. */
export class DraftFile<Note = unknown> {
  /** The notes of its pieces, and where each piece starts. */
  readonly notes: { note: Note; offset: number }[] = [];
  private size: number;
  private checksum: Checksum;
  private pending: Addition['chunks'];

  constructor(
    private readonly path: string,
    private readonly isGzipped: boolean,
    kept?: Kept,
  ) {
    this.size = kept?.bytes ?? 0;
    this.checksum = kept?.checksum ?? { crc: 0, size: 0 };
    this.pending = isGzipped && !kept ? [GZIP_HEADER] : [];
  }

  /** It goes out with the next piece, or with the end. */
  async addLiteral(content: string | Uint8Array<ArrayBuffer>): Promise<void> {
    const bytes = typeof content === 'string' ? new TextEncoder().encode(content) : content;
    this.size += bytes.length;
    if (!this.isGzipped) return void this.pending.push(bytes);
    this.checksum = joinChecksums(
      this.checksum,
      await deflatePiece([bytes], (packed) => this.pending.push(packed.slice())),
    );
  }

  addPiece({ chunks, size, checksum, note }: Piece<Note>): Addition {
    if (note !== undefined) this.notes.push({ note, offset: this.size });
    this.size += size;
    if (checksum) this.checksum = joinChecksums(this.checksum, checksum);
    return { path: this.path, chunks: [...this.pending.splice(0), ...chunks] };
  }

  async end(content: string | Uint8Array<ArrayBuffer> = ''): Promise<Addition> {
    await this.addLiteral(content);
    return { path: this.path, chunks: [...this.pending, ...(this.isGzipped ? [gzipTrailer(this.checksum)] : [])] };
  }
}
