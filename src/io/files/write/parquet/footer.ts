import { deserializeTCompactProtocol, readVarInt, readZigZagBigInt } from 'hyparquet/src/thrift.js';
import type { SchemaElement } from 'hyparquet-writer';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import type { Schema } from '../../../../engine/data/columns/types.ts';
import { sparkSchemaEntry } from '../../parquet/spark-schema.ts';
import type { ColumnMetaData, FileMetaData } from './metadata.ts';
import type { RowGroup } from './row-groups.ts';
import { elementsOfTable } from './schema.ts';

const MAGIC = new TextEncoder().encode('PAR1');
const STRUCT_TYPE = 12;
/** Thrift's headers of the version, the schema, the count of rows and the row groups, each right after the one before. */
const FIELD_HEADERS = [0x15, 0x19, 0x16, 0x19];

function placed({ rows, columns }: RowGroup, offset: bigint): FileMetaData['row_groups'][number] {
  const total = (size: (column: ColumnMetaData) => bigint): bigint =>
    columns.reduce((sum, column) => sum + size(column), 0n);
  return {
    num_rows: BigInt(rows),
    total_byte_size: total((column) => column.total_uncompressed_size),
    total_compressed_size: total((column) => column.total_compressed_size),
    file_offset: offset + (columns[0].dictionary_page_offset ?? columns[0].data_page_offset),
    columns: columns.map((column) => ({
      file_offset: 0n,
      meta_data: {
        ...column,
        data_page_offset: offset + column.data_page_offset,
        dictionary_page_offset:
          column.dictionary_page_offset === undefined ? undefined : offset + column.dictionary_page_offset,
      },
    })),
  };
}

/** A footer's bytes around its row groups. */
interface FooterParts {
  before: Uint8Array;
  rows: bigint;
  groupCount: number;
  groups: Uint8Array;
  after: Uint8Array;
}

/** Undefined if its fields are in an unusual order. */
export function cutFooter(footer: Uint8Array): FooterParts | undefined {
  const reader = { view: new DataView(footer.buffer, footer.byteOffset, footer.length), offset: 0 };
  const isAt = (field: number): boolean => footer[reader.offset++] === FIELD_HEADERS[field];
  const listLength = (): number => {
    const length = footer[reader.offset++] >> 4;
    return length === 15 ? readVarInt(reader) : length;
  };
  const skipStructs = (count: number): void => {
    for (let i = 0; i < count; i++) deserializeTCompactProtocol(reader);
  };
  if (!isAt(0)) return undefined;
  readVarInt(reader);
  if (!isAt(1)) return undefined;
  skipStructs(listLength());
  if (!isAt(2)) return undefined;
  const before = footer.subarray(0, reader.offset);
  const rows = readZigZagBigInt(reader);
  if (!isAt(3)) return undefined;
  const groupCount = listLength();
  const start = reader.offset;
  skipStructs(groupCount);
  return {
    before,
    rows,
    groupCount,
    groups: footer.subarray(start, reader.offset),
    after: footer.subarray(reader.offset),
  };
}

/** Splices bytes, since parsing the old footer and writing it again would lose what the library does not keep exactly. */
function joinFooters(old: FooterParts, added: FooterParts): ByteWriter {
  const writer = new ByteWriter();
  const count = old.groupCount + added.groupCount;
  writer.appendBytes(old.before);
  writer.appendZigZag(old.rows + added.rows);
  writer.appendUint8(FIELD_HEADERS[3]);
  writer.appendUint8((Math.min(count, 15) << 4) | STRUCT_TYPE);
  if (count >= 15) writer.appendVarInt(count);
  for (const bytes of [old.groups, added.groups, old.after]) writer.appendBytes(bytes);
  writer.appendUint32(writer.offset);
  return writer;
}

/** Of the file that is being continued. */
export interface OldFooter {
  bytes: Uint8Array;
  elements: SchemaElement[];
}

/** The end of a file. */
export function footerOf(
  notes: { note: RowGroup[]; offset: number }[],
  schema: Schema,
  old?: OldFooter,
): Uint8Array<ArrayBuffer> {
  const row_groups = notes.flatMap(({ note, offset }) => note.map((group) => placed(group, BigInt(offset))));
  let writer = new ByteWriter();
  writeMetadata(
    writer,
    {
      version: 1,
      schema: old?.elements ?? elementsOfTable(schema),
      num_rows: row_groups.reduce((rows, group) => rows + group.num_rows, 0n),
      row_groups,
      key_value_metadata: [sparkSchemaEntry(schema)],
      created_by: 'Kindling',
      metadata_length: 0,
    },
    // The bounds were shortened on the executors.
    Infinity,
  );
  if (old) writer = joinFooters(cutFooter(old.bytes)!, cutFooter(writer.getBytes())!);
  writer.appendBytes(MAGIC);
  return new Uint8Array(writer.getBuffer());
}
