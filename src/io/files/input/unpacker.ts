import type { TaskContext } from '../../../engine/core/executor/task.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { decodeValue, encodeValue } from '../../../engine/data/values/codec.ts';
import { SPACE } from './bytes.ts';
import { fileError, notInEncoding, RECORD_TOO_LONG } from './errors.ts';
import { Gunzip, STEP_BYTES, type GunzipState } from './gunzip.ts';
import { MAX_RECORD_BYTES } from './limits.ts';

/** A file that gives its bytes only in order: gzip, text in another encoding than UTF-8, or both. */
export interface Packed {
  file: FileRef;
  isGzip: boolean;
  /** Its name in the Encoding Standard. Absent for UTF-8. */
  encoding?: string;
}

/** A place in the unpacked bytes from which an `Unpacker` can go on. */
export interface RestartPoint {
  position: number;
  state: Uint8Array;
}

interface SavedState {
  offset: number;
  gunzip: GunzipState | undefined;
  undecoded: Uint8Array;
}

const ESCAPE = 27;
const DIGIT_ZERO = 48;

/** How many of the bytes surely end with a whole character, and leave a decoder as it started. */
function decodableLength(bytes: Uint8Array, encoding: string): number {
  if (encoding.startsWith('utf-16')) {
    const end = bytes.length & ~1;
    const isHighSurrogate = (bytes[end - (encoding === 'utf-16le' ? 1 : 2)] & 0xfc) === 0xd8;
    return isHighSurrogate ? end - 2 : end;
  }
  // No encoding has these bytes within a longer character. ISO-2022-JP is back in ASCII only at a space or a line's end.
  const limit = encoding === 'iso-2022-jp' ? SPACE + 1 : DIGIT_ZERO;
  return bytes.findLastIndex((byte) => byte < limit && byte !== ESCAPE) + 1;
}

function concat(first: Uint8Array, second: Uint8Array): Uint8Array {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** Reads a packed file as UTF-8, in steps. */
export class Unpacker {
  private readonly decoder: TextDecoder | undefined;
  private plainOffset: number;
  private undecoded: Uint8Array;

  static async open(task: TaskContext, packed: Packed, point?: RestartPoint): Promise<Unpacker> {
    const saved = point && (decodeValue((await import('pako')).inflateRaw(point.state)) as SavedState);
    const gunzip = packed.isGzip ? await Gunzip.open(task, packed.file, saved?.gunzip) : undefined;
    return new Unpacker(task, packed, gunzip, point?.position ?? 0, saved);
  }

  private constructor(
    private readonly task: TaskContext,
    private readonly packed: Packed,
    private readonly gunzip: Gunzip | undefined,
    /** How many bytes lie before the next step's. */
    public position: number,
    saved: SavedState | undefined,
  ) {
    this.decoder = packed.encoding ? new TextDecoder(packed.encoding, { fatal: true, ignoreBOM: true }) : undefined;
    this.plainOffset = saved?.offset ?? 0;
    this.undecoded = saved?.undecoded ?? new Uint8Array(0);
  }

  /** How much of the file has been read. */
  get offset(): number {
    return this.gunzip?.offset ?? this.plainOffset;
  }

  async save(): Promise<RestartPoint> {
    const saved: SavedState = { offset: this.offset, gunzip: this.gunzip?.save(), undecoded: this.undecoded };
    const state = encodeValue(saved);
    return { position: this.position, state: (await import('pako')).deflateRaw(state, { level: 1 }) };
  }

  /** Empty at the end of the file. */
  async next(): Promise<Uint8Array> {
    this.task.checkCancelled();
    const bytes = await (this.decoder ? this.nextDecoded(this.decoder) : this.nextRaw());
    this.position += bytes.length;
    return bytes;
  }

  private async nextRaw(): Promise<Uint8Array> {
    if (this.gunzip) return this.gunzip.next();
    const { file } = this.packed;
    const start = this.plainOffset;
    this.plainOffset = Math.min(file.size, start + STEP_BYTES);
    return start < file.size ? this.task.readFile(file, start, this.plainOffset) : new Uint8Array(0);
  }

  private async nextDecoded(decoder: TextDecoder): Promise<Uint8Array> {
    const { name } = this.packed.file;
    for (;;) {
      const raw = await this.nextRaw();
      const bytes = concat(this.undecoded, raw);
      const length = raw.length === 0 ? bytes.length : decodableLength(bytes, decoder.encoding);
      this.undecoded = bytes.slice(length);
      if (this.undecoded.length > MAX_RECORD_BYTES) throw fileError(name, RECORD_TOO_LONG);
      if (length === 0 && raw.length > 0) continue;
      try {
        // Unless it streams, Node 20 takes Windows-1252 for Latin-1, which lacks the euro sign and curly quotes.
        return new TextEncoder().encode(decoder.decode(bytes.subarray(0, length), { stream: true }) + decoder.decode());
      } catch {
        throw fileError(name, notInEncoding(decoder.encoding));
      }
    }
  }
}
