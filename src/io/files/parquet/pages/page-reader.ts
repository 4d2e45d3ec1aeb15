// Walks the pages of a column chunk. A header is a Thrift struct, whose fields the format knows by their numbers.
import crc32 from 'crc-32';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { fingerprint } from '../../../../engine/core/common/fingerprint.ts';
import { readBytes } from '../../input/source.ts';
import type { Range } from '../../input/splits.ts';
import type { Chunk } from '../footer/footer.ts';
import type { Leaf } from '../footer/schema.ts';
import { Cursor, decodeHybrid, decodeLegacyLevels, isOneRun, viewOf } from './bit-packing.ts';
import type { Decompress } from './codecs.ts';
import { decodePlain, decodeValues, MAX_PAGE_BYTES, type StoredValues } from './encodings.ts';
import type { FileBytes, Span } from './file-bytes.ts';
import { LARGE_PAGE_BYTES } from './large-pages.ts';

const READ_AHEAD_BYTES = 2 ** 20;
/** A header is short, unless it has the statistics of long texts. */
const HEADER_BYTES = [256, 2 ** 14, 2 ** 24];
const MAX_PAGE_VALUES = 2 ** 28;
const LEGACY_LEVELS = 4;

type Struct = Record<`field_${number}`, number>;

export interface PageHeader {
  kind: 'dictionary' | 'data' | 'other';
  /** Where the header, the page's body and the next page start in the file. */
  start: number;
  body: number;
  end: number;
  size: number;
  checksum: number | undefined;
  /** Its values, nulls and empty lists. */
  count: number;
  encoding: number;
  v1?: { definitionEncoding: number; repetitionEncoding: number };
  v2?: { rows: number; definitionBytes: number; repetitionBytes: number; isCompressed: boolean };
}

/** Levels are absent where nothing repeats, or where every value is present. */
export interface Levels {
  count: number;
  repetitions?: Int32Array;
  definitions?: Int32Array;
}

export interface DataPage extends Levels {
  /** Those that are present, or their positions in the dictionary. */
  values: StoredValues | Int32Array;
}

function parseHeader(bytes: Uint8Array, start: number): PageHeader {
  const reader = { view: viewOf(bytes), offset: 0 };
  const fields = deserializeTCompactProtocol(reader);
  const { field_1: type, field_2: size, field_3: storedSize, field_4: checksum } = fields as Struct;
  const [v1, dictionary, v2] = [fields.field_5, fields.field_7, fields.field_8] as (Struct | undefined)[];
  const own = [v1, { field_1: 0 } as Struct, dictionary, v2][type];
  const isWithin = (value: number, limit: number): boolean => Number.isInteger(value) && value >= 0 && value <= limit;
  if (!own || !isWithin(own.field_1, MAX_PAGE_VALUES) || ![size, storedSize].every((n) => isWithin(n, MAX_PAGE_BYTES)))
    throw new Error('the header of a page is wrong');
  const body = start + reader.offset;
  const header = { start, body, end: body + storedSize, size, checksum, count: own.field_1, encoding: own.field_2 };
  if (own === v1)
    return { ...header, kind: 'data', v1: { definitionEncoding: own.field_3, repetitionEncoding: own.field_4 } };
  if (own !== v2) return { ...header, kind: own === dictionary ? 'dictionary' : 'other' };
  const { field_3: rows, field_4: encoding, field_5: definitionBytes, field_6: repetitionBytes } = own;
  const isCompressed = (own.field_7 as unknown) !== false;
  return { ...header, kind: 'data', encoding, v2: { rows, definitionBytes, repetitionBytes, isCompressed } };
}

function widthOf(maxLevel: number): number {
  return 32 - Math.clz32(maxLevel);
}

function checked(levels: Int32Array, max: number): Int32Array {
  let outside = 0;
  for (let i = 0; i < levels.length; i++) outside |= max - levels[i];
  if (outside < 0) throw new Error('a level is out of range');
  return levels;
}

export function countEqual(levels: Int32Array, level: number, from = 0, to = levels.length): number {
  let count = 0;
  for (let i = from; i < to; i++) count += levels[i] === level ? 1 : 0;
  return count;
}

/** The bytes to read in advance for a chunk. A share of a large one needs only some of its pages. */
export function rangesToPreload({ start, end, obstacle }: Chunk, isWhole: boolean): Range[] {
  return !obstacle && (isWhole || end - start <= READ_AHEAD_BYTES) ? [{ from: start, to: end + HEADER_BYTES[0] }] : [];
}

function holds(span: Span, start: number, end: number): boolean {
  return start >= span.start && end <= span.start + span.bytes.length;
}

export class PageReader {
  private span: Span;

  constructor(
    private readonly file: FileBytes,
    private readonly chunk: Chunk,
    private readonly leaf: Leaf,
    private readonly decompress: Decompress,
  ) {
    this.span = file.preloaded.find((span) => holds(span, chunk.start, chunk.end)) ?? {
      start: 0,
      bytes: new Uint8Array(0),
    };
  }

  async headerAt(start: number): Promise<PageHeader> {
    this.file.task.checkCancelled();
    for (const length of HEADER_BYTES.slice(0, -1)) {
      const bytes = await this.read(start, start + length);
      try {
        return parseHeader(bytes, start);
      } catch {
        // It may be longer than this.
      }
    }
    return parseHeader(await this.read(start, start + HEADER_BYTES.at(-1)!), start);
  }

  async dictionary(header: PageHeader): Promise<StoredValues> {
    return decodePlain(new Cursor(this.decompress(await this.body(header), header.size)), header.count, this.leaf);
  }

  /** The rows that start in a data page. Only one of version 1 with lists has to be decompressed for this. */
  async rowsIn(header: PageHeader): Promise<number> {
    if (this.leaf.repetition === 0) return header.count;
    return header.v2?.rows ?? countEqual((await this.levels(header))[0].repetitions!, 0);
  }

  async data(header: PageHeader): Promise<DataPage> {
    const { source, largePages } = this.file;
    if (header.size < LARGE_PAGE_BYTES || !('file' in source)) return this.decode(header);
    return largePages.get(fingerprint([source, header.start]), header.size, () => this.decode(header));
  }

  private async decode(header: PageHeader): Promise<DataPage> {
    const [levels, cursor] = await this.levels(header);
    const present = levels.definitions ? countEqual(levels.definitions, this.leaf.definition) : levels.count;
    return { ...levels, values: decodeValues(cursor, header.encoding, present, this.leaf) };
  }

  /** Also gives the place where the values start. */
  private async levels(header: PageHeader): Promise<[Levels, Cursor]> {
    const { count, size, v1, v2 } = header;
    const { repetition, definition } = this.leaf;
    const body = await this.body(header);
    const cursor = new Cursor(v1 ? this.decompress(body, size) : body);
    const read = (max: number, encoding?: number, length?: number, mayOmit = false): Int32Array | undefined => {
      if (max > 0 && encoding === LEGACY_LEVELS) return checked(decodeLegacyLevels(cursor, widthOf(max), count), max);
      const bytes = v2 ? cursor.take(length!) : max > 0 ? cursor.takePrefixed() : undefined;
      if (max === 0 || (mayOmit && count > 0 && isOneRun(bytes!, max, count))) return undefined;
      return checked(decodeHybrid(bytes!, widthOf(max), count), max);
    };
    const repetitions = read(repetition, v1?.repetitionEncoding, v2?.repetitionBytes);
    const definitions = read(definition, v1?.definitionEncoding, v2?.definitionBytes, repetition === 0);
    const levels = { count, repetitions, definitions };
    if (!v2?.isCompressed) return [levels, cursor];
    const valuesSize = size - cursor.position;
    return [levels, new Cursor(this.decompress(cursor.rest(), valuesSize))];
  }

  private async body({ body, end, checksum }: PageHeader): Promise<Uint8Array> {
    if (end > this.file.source.size) throw new Error('a page is cut short');
    const bytes = await this.read(body, end);
    if (checksum !== undefined && crc32.buf(bytes) !== checksum) throw new Error('a page fails its checksum');
    return bytes;
  }

  private async read(start: number, wantedEnd: number): Promise<Uint8Array> {
    const { task, source } = this.file;
    const end = Math.min(wantedEnd, source.size);
    if (!holds(this.span, start, end)) {
      const ahead = Math.min(start + READ_AHEAD_BYTES, this.chunk.end);
      this.span = { start, bytes: await readBytes(task, source, start, Math.max(end, ahead) + HEADER_BYTES[0]) };
    }
    return this.span.bytes.subarray(start - this.span.start, end - this.span.start);
  }
}
