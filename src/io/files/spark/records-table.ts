// A table whose tasks parse records as Spark does. Nothing is read before a query needs it.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Lazy } from '../../../engine/core/driver/dataset.ts';
import type { Job, Planner } from '../../../engine/core/driver/job.ts';
import { Remembered } from '../../../engine/core/driver/remembered.ts';
import { STRING } from '../../../engine/data/columns/data-types.ts';
import { withSource } from '../../../engine/data/columns/table-source.ts';
import type { Schema, Table } from '../../../engine/data/columns/types.ts';
import { readCsvRows } from './csv-rows.ts';
import { csvSchema, firstRowsOf } from './csv-schema.ts';
import type { JsonSplit } from './json-records.ts';
import { readJsonRows } from './json-rows.ts';
import { jsonSchema } from './json-schema.ts';
import { noticesOf, type SplitNotes, type SplitPlace } from './notes.ts';
import { csvOptionsOf, OPTION_READERS } from './options.ts';
import type { Reading } from './reading.ts';
import { checkSparkSchema } from './schema-checks.ts';
import { readTextRows } from './text-rows.ts';

export interface RecordSource {
  name: string;
  format: keyof typeof TASKS;
  reading: Reading;
  splits: Lazy<JsonSplit>[];
  places: SplitPlace[];
  /** Absent for an RDD. */
  bytes?: number;
}

export const TEXT_SCHEMA: Schema = [{ name: 'value', type: STRING }];

const TASKS = { csv: readCsvRows, json: readJsonRows, text: readTextRows };

/** A block is checked only as it is made, and a later run that finds it kept must tell the user the same. */
const knownNotes = new Remembered<(SplitNotes | undefined)[]>();

export async function inferSchema(job: Job, { name, format, reading, splits }: RecordSource): Promise<Schema> {
  return format === 'text' ? TEXT_SCHEMA : (format === 'csv' ? csvSchema : jsonSchema)(job, name, reading, splits);
}

function findCorruptColumn({ format, reading }: RecordSource, schema: Schema): number {
  if (format === 'text') return -1;
  const { corruptName } = OPTION_READERS[format](reading.options);
  const position = schema.findIndex(({ name }) => name === corruptName);
  if (position < 0 || schema[position].type.kind === 'string') return position;
  throw new KindlingError(`The column ${corruptName} takes the text of a malformed record, so it must be a string.`, {
    condition: 'INVALID_CORRUPT_RECORD_TYPE',
  });
}

function onlyCorruptColumn({ name }: RecordSource, schema: Schema, column: number): KindlingError {
  const advice =
    schema.length === 1
      ? 'No record could be read. If a record of JSON spans lines, pass multiLine=True.'
      : 'Call cache() on what was read first, or select another column too.';
  return new KindlingError(
    `${name}: as in Spark, a query cannot use only the column ${schema[column].name}. ${advice}`,
    {
      condition: 'UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN',
    },
  );
}

export async function recordsTable(job: Job, source: RecordSource, schema: Schema): Promise<Table> {
  const { name, format, reading, splits, places, bytes } = source;
  checkSparkSchema(format, schema, 'read');
  const corrupt = findCorruptColumn(source, schema);
  const repeatsHeader = bytes === undefined && format === 'csv' && csvOptionsOf(reading.options).hasHeader;
  const [repeatedHeader] = repeatsHeader ? await firstRowsOf(job, name, reading, splits) : [];
  const reports = knownNotes.get(fingerprint([format, reading, schema, splits]), () => []);
  const isCached = job.plan.cached;
  const select = (planner: Planner, kept: readonly number[]): Table['partitions'] => {
    const isRefused = kept.length === 1 && kept[0] === corrupt && bytes !== undefined && !isCached;
    return planner.dataset({
      name: `Parse ${name}`,
      task: TASKS[format],
      shared: { ...reading, schema, kept, repeatedHeader },
      partitions: splits,
      retention: 'kept',
      expectedBytes: bytes && (bytes * kept.length) / Math.max(1, schema.length),
      check(split, { report }) {
        if (isRefused) throw onlyCorruptColumn(source, schema, corrupt);
        const { lines, notes } = report as SplitNotes;
        reports[split] = { lines, notes: new Map([...(reports[split]?.notes ?? []), ...notes]) };
      },
    }).blocks;
  };
  job.onSuccess(() => noticesOf(name, places, reports).forEach((notice) => job.notifyOnce(notice)));
  const table = { schema, partitions: select(job, [...schema.keys()]) };
  // Spark parses every field of an RDD's strings.
  return bytes === undefined ? table : withSource(table, { select, isLazy: true });
}
