import type { ZStream } from 'pako';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { fileError } from './errors.ts';

type Pako = typeof import('pako');

/** The most that one step gives. */
export const STEP_BYTES = 2 ** 16;
const READ_BYTES = 2 ** 18;
/** zlib's way to ask for a window of 32 KiB and gzip's header. */
const GZIP_WINDOW_BITS = 15 + 16;

/** All that it takes to go on from somewhere in a gzip file. */
export interface GunzipState {
  offset: number;
  isBetweenMembers: boolean;
  /** The inflater's tables, window and checksum, as zlib's `inflateCopy` would copy them. */
  inflater: object;
}

/**
 * Unpacks the members of a gzip file in turn, and verifies the checksum of each. Unlike `DecompressionStream`, it can be
 * saved and resumed, and takes more than one member.
 */
export class Gunzip {
  private readonly stream: ZStream;
  /** How much of the file has been handed to the stream. */
  private fetched = 0;
  private isBetweenMembers = false;

  static async open(task: TaskContext, file: FileRef, saved?: GunzipState): Promise<Gunzip> {
    return new Gunzip(await import('pako'), task, file, saved);
  }

  private constructor(
    private readonly pako: Pako,
    private readonly task: TaskContext,
    private readonly file: FileRef,
    saved: GunzipState | undefined,
  ) {
    this.stream = new pako.ZStream();
    pako.zlibInflateInit2(this.stream, GZIP_WINDOW_BITS);
    if (!saved) return;
    Object.assign(this.inflater, saved.inflater, { strm: this.stream });
    this.fetched = saved.offset;
    this.isBetweenMembers = saved.isBetweenMembers;
  }

  /** How much of the file has been unpacked. */
  get offset(): number {
    return this.fetched - this.stream.avail_in;
  }

  private get inflater(): object {
    return (this.stream as unknown as { state: object }).state;
  }

  /** It shares arrays with the inflater, so encode it before the next step. */
  save(): GunzipState {
    const { offset, isBetweenMembers } = this;
    return { offset, isBetweenMembers, inflater: { ...this.inflater, strm: null } };
  }

  /** Empty at the end of the file. */
  async next(): Promise<Uint8Array> {
    const { stream, pako } = this;
    const output = new Uint8Array(STEP_BYTES);
    Object.assign(stream, { output, next_out: 0, avail_out: STEP_BYTES });
    while (stream.avail_out > 0) {
      if (stream.avail_in === 0) await this.fetch();
      if (this.isBetweenMembers) {
        if (stream.avail_in === 0) break;
        this.startMember();
        continue;
      }
      const status = pako.zlibInflate(stream, pako.Z_NO_FLUSH);
      this.isBetweenMembers = status === pako.Z_STREAM_END;
      if (status !== pako.Z_OK && status !== pako.Z_STREAM_END)
        throw fileError(
          this.file.name,
          'this gzip file is damaged or cut short. Download it again, or unpack it first.',
        );
    }
    return output.subarray(0, stream.next_out);
  }

  private async fetch(): Promise<void> {
    this.task.checkCancelled();
    const end = Math.min(this.file.size, this.fetched + READ_BYTES);
    if (end === this.fetched) return;
    const input = await this.task.readFile(this.file, this.fetched, end);
    Object.assign(this.stream, { input, next_in: 0, avail_in: input.length });
    this.fetched = end;
  }

  /** Archivers pad a file with zeros. */
  private startMember(): void {
    const { stream } = this;
    for (; stream.avail_in > 0 && stream.input[stream.next_in] === 0; stream.avail_in--) stream.next_in++;
    if (stream.avail_in === 0) return;
    this.pako.zlibInflateReset(stream);
    this.isBetweenMembers = false;
  }
}
