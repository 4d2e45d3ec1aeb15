// Reads what planning needs from a file's footer: its columns, and where each row group keeps them.
import { parquetMetadata, parquetSchema, type ColumnChunk, type FileMetaData } from 'hyparquet';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import { sumOf } from '../../../../engine/data/columns/concat.ts';
import type { DataType } from '../../../../engine/data/columns/types.ts';
import { Unreadable } from '../../input/errors.ts';
import { MAX_COLUMNS } from '../../input/limits.ts';
import { readBytes, type Source } from '../../input/source.ts';
import { columnsOf, leavesOf, typeOfNode, type Leaf, type NamedNode, type RangeIndex } from './schema.ts';
import { withSparkTypes } from './spark-types.ts';
import { applyWriterNotes, rangeIndexOf } from './writer-notes.ts';

/** The pages of one leaf in one row group. */
export interface Chunk {
  start: number;
  end: number;
  codec: string;
  /** Its values, nulls and empty lists. */
  values: number;
  /** Why it cannot be read, as the rest of a sentence about its column. */
  obstacle?: string;
}

/** The least and greatest value are as they are stored, and absent unless their order can be trusted. */
export interface StoredStatistics {
  extremes?: [min: Uint8Array, max: Uint8Array];
  nulls?: number;
  nans?: number;
}

export interface StoredGroup {
  rows: number;
  chunks: Chunk[];
  /** Roughly what each leaf takes once it is decoded. */
  bytes: number[];
  statistics: StoredStatistics[];
}

export interface FileColumn extends NamedNode {
  type: DataType;
}

export interface StoredFooter {
  columns: FileColumn[];
  groups: StoredGroup[];
  index?: RangeIndex;
}

const TRAILER_BYTES = 8;
const MAX_FOOTER_BYTES = 2 ** 28;

/** Thrift's structs, whose fields the format knows by their numbers. */
interface Struct {
  [field: `field_${number}`]: Struct & Struct[];
}

async function readFooterBytes(task: TaskContext, source: Source): Promise<Uint8Array> {
  const trailer = await readBytes(task, source, Math.max(0, source.size - TRAILER_BYTES), source.size);
  const magic = String.fromCharCode(...trailer.subarray(4));
  if (magic === 'PARE') throw new Unreadable('this Parquet file is encrypted. Export it again without encryption.');
  if (magic !== 'PAR1') throw new Error('it has no footer, as when it is cut short');
  const length = new DataView(trailer.buffer, trailer.byteOffset).getUint32(0, true) + TRAILER_BYTES;
  if (length > Math.min(source.size, MAX_FOOTER_BYTES)) throw new Error('its footer has a wrong length');
  return readBytes(task, source, source.size - length, source.size);
}

function chunkOf(column: ColumnChunk, leaf: Leaf, rows: number, fileSize: number): Chunk {
  const { meta_data: meta, file_path, crypto_metadata } = column;
  const blocked = (obstacle: string): Chunk => ({ start: 0, end: 0, codec: '', values: 0, obstacle });
  if (!meta || crypto_metadata) return blocked('is encrypted. Export it again without encryption.');
  if (file_path) return blocked('is kept in another file. Read the folder of the parts.');
  const [dictionary, data] = [Number(meta.dictionary_page_offset), Number(meta.data_page_offset)];
  const start = dictionary > 0 && dictionary < data ? dictionary : data;
  const [end, values] = [start + Number(meta.total_compressed_size), Number(meta.num_values)];
  const holdsRows = leaf.repetition === 0 ? values === rows : values >= rows;
  if (meta.type !== leaf.physical || !holdsRows || !(start >= 0 && start <= end && end <= fileSize))
    return blocked('is damaged (the footer contradicts itself). Export the file again.');
  return { start, end, codec: meta.codec ?? 'an unknown codec', values };
}

function decodedBytes({ meta_data: meta }: ColumnChunk, { values }: Chunk, { width }: Leaf): number {
  const stored = Number(meta?.total_uncompressed_size);
  return width > 0 ? values * Math.max(4, width) : 4 * values + (stored > 0 ? stored : 0);
}

/**
 * The fields `min` and `max` were compared as signed, whatever the type. Their successors have the type's own order if
 * the footer says so, though Arrow before version 4 compared the bytes of decimals wrongly.
 */
function statisticsOf(raw: Struct | undefined, leaf: Leaf, hasTypeOrder: boolean, writer = ''): StoredStatistics {
  const count = (field: unknown): number | undefined =>
    typeof field === 'bigint' && field >= 0 ? Number(field) : undefined;
  const { physical, meaning, width } = leaf;
  const isSigned = !physical.endsWith('BYTE_ARRAY') && meaning.kind !== 'unsigned';
  const isMisordered = meaning.kind === 'decimal' && /^parquet-cpp(-arrow)? version [0-3]\./.test(writer);
  const extremes: unknown[] =
    raw?.field_6 && (isSigned || (hasTypeOrder && !isMisordered))
      ? [raw.field_6, raw.field_5]
      : isSigned
        ? [raw?.field_2, raw?.field_1]
        : [undefined];
  const isWhole = (value: unknown): value is Uint8Array =>
    value instanceof Uint8Array && (!width || value.length === width);
  return {
    extremes: physical !== 'INT96' && extremes.every(isWhole) ? [extremes[0], extremes[1]] : undefined,
    nulls: count(raw?.field_3),
    nans: count(raw?.field_9),
  };
}

/** The library rounds statistics and leaves out their order, so those come from the footer's own fields. */
function groupsOf(metadata: FileMetaData, raw: Struct, leaves: Leaf[], fileSize: number): StoredGroup[] {
  const groups = metadata.row_groups.map(({ num_rows, columns }, group): StoredGroup => {
    const rows = Number(num_rows);
    if (columns.length !== leaves.length) throw new Error('a row group has other columns than the file');
    const chunks = leaves.map((leaf, i) => chunkOf(columns[i], leaf, rows, fileSize));
    const statistics = leaves.map((leaf, i) => {
      const own = chunks[i].obstacle ? undefined : raw.field_4[group].field_1[i].field_3.field_12;
      return statisticsOf(own, leaf, Boolean(raw.field_7?.[i]?.field_1), metadata.created_by);
    });
    return { rows, chunks, statistics, bytes: leaves.map((leaf, i) => decodedBytes(columns[i], chunks[i], leaf)) };
  });
  const counts = groups.map(({ rows }) => rows);
  if (!counts.every((rows) => Number.isSafeInteger(rows) && rows >= 0) || sumOf(counts) !== Number(metadata.num_rows))
    throw new Error('its row counts disagree');
  return groups.filter(({ rows }) => rows > 0);
}

/** An unsigned 64-bit column is a `bigint` if its statistics show that none of its values uses the highest bit. */
function narrowUnsigned(leaf: Leaf, groups: StoredGroup[]): void {
  if (leaf.meaning.kind !== 'unsigned' || leaf.meaning.fitsLong) return;
  leaf.meaning.fitsLong = groups.every(({ statistics, chunks }) => {
    const { extremes, nulls } = statistics[leaf.position];
    return extremes ? extremes.every((value) => value[7] < 0x80) : nulls === chunks[leaf.position].values;
  });
}

export async function readFooter(task: TaskContext, source: Source): Promise<StoredFooter> {
  const bytes = await readFooterBytes(task, source);
  const metadata = parquetMetadata(bytes);
  const nodes = columnsOf(parquetSchema(metadata));
  if (nodes.length > MAX_COLUMNS) throw new Unreadable(`it has more than the limit of ${MAX_COLUMNS} columns.`);
  const leaves = nodes.flatMap(({ node }) => leavesOf(node));
  const raw = deserializeTCompactProtocol({
    view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
    offset: 0,
  }) as Struct;
  const groups = groupsOf(metadata, raw, leaves, source.size);
  applyWriterNotes(nodes, metadata);
  for (const leaf of leaves) narrowUnsigned(leaf, groups);
  const schema = nodes.map(({ name, node }) => ({ name, type: typeOfNode(node) }));
  const columns = withSparkTypes(schema, metadata.key_value_metadata).map(({ type }, i) => ({ ...nodes[i], type }));
  return { columns, groups, index: rangeIndexOf(metadata) };
}
