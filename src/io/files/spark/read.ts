// `spark.read` with Spark's own defaults and results, for programs that must mean the same in both places.
import { toErrorData } from '../../../engine/core/common/errors.ts';
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { shortName } from '../../../engine/core/host/file-names.ts';
import { NO_DATA_FILES } from '../../../engine/core/host/file-tree.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { withFileNames } from '../../../engine/data/columns/table-source.ts';
import type { Schema, Table } from '../../../engine/data/columns/types.ts';
import { emptyTable } from '../../../engine/sql/physical/local-table.ts';
import { isSameName, withKeyColumns } from '../folders/key-columns.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { chooseFiles, type ChosenFile } from '../input/choose-files.ts';
import { fileError } from '../input/errors.ts';
import { FORMAT_NAMES } from '../input/format.ts';
import { MAX_DOCUMENT_BYTES } from '../input/limits.ts';
import { openChosen, type Input, type OpenOptions } from '../input/open.ts';
import { fixedRanges, MAX_SPLIT_BYTES, MIN_SPLITS, splitRanges, type Range } from '../input/splits.ts';
import type { ScanSettings } from '../rows/read-options.ts';
import { isLarge } from '../scan/split-reader.ts';
import { alignCsv } from './csv-records.ts';
import { alignJson } from './json-records.ts';
import { sparkKeyColumns } from './keys.ts';
import { csvOptionsOf, parquetOptionsOf, textOptionsOf, type SparkFormat } from './options.ts';
import { readSparkParquet } from './parquet.ts';
import type { Reading } from './reading.ts';
import { inferSchema, recordsTable, TEXT_SCHEMA, type RecordSource } from './records-table.ts';

export interface SparkRead extends Reading {
  name: string;
  format: SparkFormat;
  settings: OpenOptions & { scan?: ScanSettings };
  /** The user's, which may list the keys of folders too. */
  schema?: Schema;
  /** The files' own columns, as they were when the DataFrame was made. */
  inferred?: Schema;
  /** Gives only the files' own columns. */
  isInferring?: boolean;
  /** The fingerprints of a folder's files when the DataFrame was made. The sample dial may have another name read. */
  listed?: { name: string; files: string[] };
}

/** Spark leaves a file of up to this size in one partition, on which the ids of `monotonically_increasing_id` depend. */
const MAX_UNSPLIT_BYTES = 4 * 2 ** 20;

/** Spark lists a folder once, so a DataFrame does not see what is appended later, even by itself. */
async function amongListed(job: Job, found: ChosenFile[], { name, listed }: SparkRead): Promise<ChosenFile[]> {
  if (listed?.name !== name) return found;
  const before = new Set(listed.files);
  const { parts = [] } = await job.openFile(name);
  if (parts.filter(({ $fingerprint }) => before.has($fingerprint)).length < before.size) {
    job.notifyOnce(
      `${shortName(name)}: its files were replaced after this DataFrame was made, and it now reads the new ones. ` +
        'On Spark that may fail, so read it again.',
    );
    return found;
  }
  const kept = found.filter(({ file }) => before.has(file.$fingerprint));
  return kept.length > 0 ? kept : found;
}

async function openFiles(job: Job, read: SparkRead): Promise<Input> {
  const { name, format, settings } = read;
  const options = { ...settings, likeSpark: true };
  // Spark reads the largest file first.
  const chosen = (await amongListed(job, await chooseFiles(job, name, options), read)).toSorted(
    (a, b) => b.file.size - a.file.size,
  );
  const input = await openChosen(job, name, chosen, options);
  const odd = input.parts.find(
    (part) => part.format === 'excel' || (part.format === 'parquet') !== (format === 'parquet'),
  );
  if (!odd) return input;
  const reader = odd.format === 'parquet' || odd.format === 'json' ? odd.format : 'csv';
  const advice =
    odd.format === 'excel'
      ? 'Save the sheet as CSV.'
      : `Read it with spark.read.${reader}, or choose files with the option pathGlobFilter.`;
  const error = fileError(
    odd.name,
    `this is ${FORMAT_NAMES[odd.format]}, so it cannot be read as ${format}. ${advice}`,
  );
  // In Spark it is a task that finds this.
  error.details.category = 'task';
  throw error;
}

function rangesOf(input: Input, part: number, { format, options, settings }: SparkRead): Range[] {
  const { name, size } = input.parts[part];
  const isWhole = format === 'text' && textOptionsOf(options).isWhole;
  if (isWhole && size > MAX_DOCUMENT_BYTES)
    throw fileError(
      name,
      `it is over the limit of ${formatBytes(MAX_DOCUMENT_BYTES)} for wholetext. Read it by lines.`,
    );
  const splitBytes = settings.scan?.splitBytes;
  if (isWhole || size <= (splitBytes ?? MAX_UNSPLIT_BYTES)) return [{ from: 0, to: size }];
  if (isLarge(input, settings)) return fixedRanges(0, size, splitBytes ?? MAX_SPLIT_BYTES, part === 0);
  return splitRanges(0, size, Math.min(MIN_SPLITS, Math.ceil(size / MAX_UNSPLIT_BYTES)));
}

async function splitFiles(job: Job, input: Input, read: SparkRead): Promise<RecordSource & { partOfSplit: number[] }> {
  const { name, parts } = input;
  const { options, timeZone, today } = read;
  const [format, reading] = [read.format as RecordSource['format'], { options, timeZone, today }];
  const ranges = parts.map((_, part) => rangesOf(input, part, read));
  const mayHaveLongRecords = format === 'json' || (format === 'csv' && csvOptionsOf(options).isMultiLine);
  const cut = mayHaveLongRecords ? [...parts.keys()].filter((part) => ranges[part].length > 1) : [];
  if (cut.length > 0) {
    const partitions = cut.map((part) => ({ source: parts[part].source, ranges: ranges[part] }));
    const task = format === 'csv' ? alignCsv : alignJson;
    const aligned = job.dataset({ name: `Find the records of ${name}`, task, shared: reading, partitions });
    (await cachedMetadata(job, aligned, 'ranges')).forEach((found, i) => (ranges[cut[i]] = found));
  }
  return {
    name,
    format,
    reading,
    splits: ranges.flatMap((own, part) => own.map((range) => ({ ...range, source: parts[part].source }))),
    places: ranges.flatMap((own, part) => own.map((_, i) => ({ file: parts[part].name, isFirst: i === 0 }))),
    partOfSplit: ranges.flatMap((own, part) => own.map(() => part)),
    bytes: sumOf(parts.map(({ size }) => size)),
  };
}

async function readOwnColumns(
  job: Job,
  input: Input,
  read: SparkRead,
  schema: Schema | undefined,
): Promise<{ table: Table; partOfSplit: number[] }> {
  const { format, options, timeZone } = read;
  if (format === 'parquet')
    return readSparkParquet(job, input, { schema, timeZone, merges: parquetOptionsOf(options).mergesSchemas });
  const { partOfSplit, ...source } = await splitFiles(job, input, read);
  return { table: await recordsTable(job, source, schema ?? (await inferSchema(job, source))), partOfSplit };
}

export const readLikeSpark = defineOperator(
  'read.likeSpark',
  async (job: Job, _: [], read: SparkRead): Promise<Table> => {
    const known = read.schema ?? (read.format === 'text' ? TEXT_SCHEMA : undefined);
    const input = await openFiles(job, read).catch((error: unknown) => {
      if (!known || toErrorData(error).details.condition !== NO_DATA_FILES.condition) throw error;
      job.notifyOnce(toErrorData(error).message);
    });
    if (!input) return job.lower(emptyTable([], known!));
    const keys = read.isInferring ? [] : sparkKeyColumns(job, input, read.schema, read.timeZone);
    const own = read.inferred ?? read.schema?.filter(({ name }) => !keys.some((key) => isSameName(key.name, name)));
    const { table, partOfSplit } = await readOwnColumns(job, input, read, own);
    const keyed = keys.length === 0 ? table : withKeyColumns(job, input.name, table, partOfSplit, keys);
    return withFileNames(
      keyed,
      partOfSplit.map((part) => input.parts[part].name),
    );
  },
);

/** Each row of a table of one column is a record. */
export const parseStrings = defineOperator(
  'read.strings',
  async (
    job,
    [strings]: [Plan<Table>],
    read: Reading & { format: 'csv' | 'json'; schema?: Schema },
  ): Promise<Table> => {
    const { format, schema, ...reading } = read;
    const { partitions } = await job.lower(strings);
    const splits = partitions.map((block) => ({ strings: block }));
    const source = { name: 'The RDD', format, reading, splits, places: splits.map((_, i) => ({ isFirst: i === 0 })) };
    return recordsTable(job, source, schema ?? (await inferSchema(job, source)));
  },
);
