import type { CompressionCodec } from 'hyparquet';
import type { SchemaElement } from 'hyparquet-writer';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { holdsKind } from '../../../engine/data/columns/data-types.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { matchColumns } from '../../../engine/sql/operators/fit-columns.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import { sparkSchemaEntry } from '../parquet/spark-schema.ts';
import { checkColumns } from './encode.ts';
import { cannotAppend, openOldFile, type OldFile } from './old-file.ts';
import type { OldFooter } from './parquet/footer.ts';
import type { RowGroup } from './parquet/row-groups.ts';
import { elementsOfTable, layoutOf, storedSchema } from './parquet/schema.ts';
import type { Sequel, TableFormat } from './table-format.ts';
import { defineTableWriter } from './write-table.ts';

export interface ParquetOptions extends Zoned {
  codec: Extract<CompressionCodec, 'UNCOMPRESSED' | 'SNAPPY' | 'GZIP' | 'ZSTD'>;
  oldFooter?: OldFooter;
}

const MAGIC = 'PAR1';
/** The footer's length, and the magic. */
const TAIL_BYTES = 8;
const EXTENSIONS = { UNCOMPRESSED: '.parquet', SNAPPY: '.snappy.parquet', GZIP: '.gz.parquet', ZSTD: '.zstd.parquet' };

/** Gives undefined if the file does not end as Parquet does. */
const readFooter = defineTask('files.readOldFooter', async (task, file: FileRef) => {
  const { parquetMetadata } = await import('hyparquet');
  const { cutFooter } = await import('./parquet/footer.ts');
  const tail = await task.readFile(file, Math.max(0, file.size - TAIL_BYTES), file.size);
  if (new TextDecoder().decode(tail.subarray(4)) !== MAGIC) return undefined;
  try {
    const length = new DataView(tail.buffer, tail.byteOffset).getUint32(0, true);
    if (length > file.size - TAIL_BYTES) return undefined;
    const bytes = (await task.readFile(file, file.size - TAIL_BYTES - length, file.size)).slice();
    const { schema: elements, key_value_metadata: entries = [] } = parquetMetadata(bytes.buffer);
    const footer = bytes.slice(0, length);
    return cutFooter(footer) && { footer, elements: elements as SchemaElement[], entries };
  } catch {
    return undefined;
  }
});

async function follow(job: Job, old: OldFile, schema: Schema): Promise<Sequel<ParquetOptions>> {
  await openOldFile(job, old, 'parquet');
  const [found] = await job.summarize(
    job.dataset({ name: `Open ${old.name}`, task: readFooter, shared: old.file, partitions: 1 }),
  );
  if (!found) throw cannotAppend(old, 'it is gzipped, encrypted or damaged');
  const { footer, elements, entries } = found;
  // Only Spark's note tells an interval from an integer.
  const own = sparkSchemaEntry(schema);
  const note = entries.find(({ key }) => key === own.key)?.value;
  if (note !== own.value && note?.includes('ype":"interval '))
    throw cannotAppend(old, 'it has intervals, so the new columns must have just its names, types and order');
  const stored = note === own.value ? schema : storedSchema(elements);
  const foreign = stored.find(({ type }) => holdsKind(type, 'object'));
  if (foreign) throw cannotAppend(old, `its column "${foreign.name}" has a type that Kindling does not write`);
  const sources = matchColumns(`${old.isInFolder ? 'folder' : 'file'} "${old.name}"`, stored, schema);
  if (old.isInFolder) return { sources };
  const other = elementsOfTable(stored).findIndex(
    (element, i) => i > 0 && (!elements[i] || layoutOf(element) !== layoutOf(elements[i])),
  );
  if (other > 0)
    throw cannotAppend(old, `another program stored "${elements[other]?.name}" in a way that Kindling does not write`);
  return { sources, options: { oldFooter: { bytes: footer, elements } }, dropped: footer.length + TAIL_BYTES };
}

export const PARQUET: TableFormat<ParquetOptions, RowGroup[]> = {
  stage: 'Write Parquet',
  extension: ({ codec }) => EXTENSIONS[codec],
  isCompressedWithin: true,
  check(schema) {
    checkColumns(schema, 'Parquet', { allowsNesting: true });
    elementsOfTable(schema);
  },
  follow,
  encoder: async (task, schema, { codec, oldFooter }) =>
    (await import('./parquet/row-groups.ts')).rowGroupEncoder(
      task,
      schema,
      oldFooter?.elements ?? elementsOfTable(schema),
      codec,
    ),
  start: () => MAGIC,
  end: async (notes, schema, { oldFooter }) => (await import('./parquet/footer.ts')).footerOf(notes, schema, oldFooter),
};

export const writeParquet = defineTableWriter('parquet', PARQUET);
