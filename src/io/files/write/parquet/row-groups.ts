// Encodes row groups on an executor. Nothing in them says where they lie in the file, so they can be made in any order.
import type { CompressionCodec } from 'hyparquet';
import type { SchemaElement } from 'hyparquet-writer';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import { unconvertMinMax } from 'hyparquet-writer/src/unconvert.js';
import { snappyCompressor } from 'hysnappy';
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import { allocateCopy } from '../../../../engine/core/memory/heap.ts';
import type { Slice } from '../../../../engine/core/memory/slice.ts';
import { evenRanges } from '../../../../engine/data/columns/partitioning.ts';
import type { Batch, Schema } from '../../../../engine/data/columns/types.ts';
import { leavesOf, rowLevels, type Leaf, type Levels } from './levels.ts';
import type { ColumnMetaData, PageHeader } from './metadata.ts';
import { leafReader, type LeafValues } from './values.ts';

/** Its offsets count from the start of its piece. */
export interface RowGroup {
  rows: number;
  columns: ColumnMetaData[];
}

const MAX_GROUP_ROWS = 131_072;
const PAGE_ENTRIES = 32_768;
const MAX_BOUND_BYTES = 64;

type Compress = (bytes: Uint8Array) => Uint8Array;

const snappyCompress = snappyCompressor();

async function compressorOf(codec: CompressionCodec): Promise<Compress> {
  if (codec === 'ZSTD') {
    const zstd = await (await import('@hpcc-js/wasm-zstd')).Zstd.load();
    return (bytes) => zstd.compress(bytes, zstd.defaultCLevel());
  }
  if (codec === 'GZIP') return (await import('pako')).gzip;
  return codec === 'SNAPPY' ? snappyCompress : (bytes) => bytes;
}

function bitsFor(greatest: number): number {
  return 32 - Math.clz32(greatest);
}

function writeLevels(page: ByteWriter, levels: Uint8Array, greatest: number): void {
  const start = page.index;
  page.appendUint32(0);
  const length = writeRleBitPackedHybrid(page, levels, bitsFor(greatest));
  page.view.setUint32(start, length, true);
}

/** Each page's header and bytes, before compression. A page holds whole rows. */
function* pagesOf(levels: Levels, values: LeafValues): Generator<[Partial<PageHeader>, Uint8Array]> {
  const { definitions, maxDefinition, repetitions, maxRepetition } = levels;
  const { dictionary } = values;
  if (dictionary) {
    const header = { num_values: dictionary.size, encoding: 'PLAIN' } as const;
    yield [{ type: 'DICTIONARY_PAGE', dictionary_page_header: header }, values.plain(0, dictionary.size)];
  }
  for (let start = 0, first = 0; start < definitions.length;) {
    let end = Math.min(definitions.length, start + PAGE_ENTRIES);
    if (repetitions) while (repetitions[end] > 0) end++;
    let last = first;
    if (levels.positions.length === definitions.length) last = end;
    else for (let i = start; i < end; i++) if (definitions[i] === maxDefinition) last++;

    const page = new ByteWriter();
    if (repetitions) writeLevels(page, repetitions.subarray(start, end), maxRepetition);
    if (maxDefinition > 0) writeLevels(page, definitions.subarray(start, end), maxDefinition);
    if (dictionary) {
      const bits = Math.max(1, bitsFor(dictionary.size - 1));
      page.appendUint8(bits);
      writeRleBitPackedHybrid(page, dictionary.codes.subarray(first, last), bits);
    } else page.appendBytes(values.plain(first, last));
    const header = {
      num_values: end - start,
      encoding: dictionary ? 'RLE_DICTIONARY' : 'PLAIN',
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    } as const;
    yield [{ type: 'DATA_PAGE', data_page_header: header }, page.getBytes()];
    [start, first] = [end, last];
  }
}

function statisticsOf({ levels, element }: Leaf, { bounds, nanCount }: LeafValues): ColumnMetaData['statistics'] {
  const [min, max] = (bounds ?? []).map((bound, i) => {
    // The library would scale a decimal that is a number.
    if (element.converted_type === 'DECIMAL') return { value: BigInt(bound as number), isExact: true };
    if (!(bound instanceof Uint8Array) || bound.length <= MAX_BOUND_BYTES) return { value: bound, isExact: true };
    return { value: unconvertMinMax(bound, element, i === 1, MAX_BOUND_BYTES)!.slice(), isExact: false };
  });
  return {
    null_count: BigInt(levels.definitions.length - levels.positions.length),
    ...(nanCount !== undefined && { nan_count: BigInt(nanCount) }),
    ...(bounds && {
      min_value: min.value,
      max_value: max.value,
      is_min_value_exact: min.isExact,
      is_max_value_exact: max.isExact,
    }),
  } as ColumnMetaData['statistics'];
}

export async function rowGroupEncoder(
  task: TaskContext,
  schema: Schema,
  elements: readonly SchemaElement[],
  codec: CompressionCodec,
): Promise<(batch: Batch) => { chunks: Slice<'u8'>[]; note: RowGroup[] }> {
  const compress = await compressorOf(codec);
  const valuesOf = leafReader(task);

  function writeColumn(output: ByteWriter, leaf: Leaf): ColumnMetaData {
    const { element } = leaf;
    const values = valuesOf(leaf, element.type!);
    const pageOffsets: bigint[] = [];
    const start = output.offset;
    let saved = 0;
    for (const [header, bytes] of pagesOf(leaf.levels, values)) {
      task.checkCancelled();
      const packed = compress(bytes);
      pageOffsets.push(BigInt(output.offset));
      writePageHeader(output, {
        ...header,
        uncompressed_page_size: bytes.length,
        compressed_page_size: packed.length,
      } as PageHeader);
      output.appendBytes(packed);
      saved += bytes.length - packed.length;
    }
    return {
      type: element.type!,
      encodings: values.dictionary ? ['PLAIN', 'RLE', 'RLE_DICTIONARY'] : ['PLAIN', 'RLE'],
      path_in_schema: leaf.path,
      codec,
      num_values: BigInt(leaf.levels.definitions.length),
      total_compressed_size: BigInt(output.offset - start),
      total_uncompressed_size: BigInt(output.offset - start + saved),
      dictionary_page_offset: values.dictionary && pageOffsets[0],
      data_page_offset: pageOffsets[values.dictionary ? 1 : 0],
      statistics: statisticsOf(leaf, values),
    };
  }

  const output = new ByteWriter();
  return (batch) => {
    const chunks: Slice<'u8'>[] = [];
    output.offset = 0;
    const note = evenRanges(batch.rows, Math.ceil(batch.rows / MAX_GROUP_ROWS)).map(({ start, end }) => {
      const levels = rowLevels(start, end);
      const columns: ColumnMetaData[] = [];
      let next = 1;
      for (const [i, { type }] of schema.entries()) {
        for (const leaf of leavesOf(
          task.heap,
          { path: [], type, column: batch.columns[i], levels },
          () => elements[next++],
        ))
          columns.push(writeColumn(output, leaf));
      }
      chunks.push(allocateCopy(task, 'u8', output.getBytes()));
      // The offset goes on counting while the buffer is reused.
      output.index = 0;
      return { rows: end - start, columns };
    });
    return { chunks, note };
  };
}
