import type { AsyncBuffer, FileMetaData, ParquetReadOptions } from 'hyparquet';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { countOf } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import type { DataType, Field } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { fileError, inFile, Unreadable } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { readBytes, type Source } from '../input/source.ts';
import { MIN_SPLITS, type Range } from '../input/splits.ts';
import { addBadRow, noFaults, reportFaults } from '../rows/bad-rows.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import { uniqueColumnNames, type ParsedRows, type Purpose } from '../rows/roles.ts';
import { buildTypedRows, planTypedRows, typedTable } from '../rows/typed-rows.ts';
import type { TypedColumn, TypedSplit, TypedPlan } from '../rows/typed-rows.ts';
import { withSparkTypes } from './spark-schema.ts';
import {
  isWholeDecimalAsText,
  signedInteger,
  stripAnnotations,
  textOfBytes,
  typeOfNode,
  valueOfParquet,
} from './types.ts';

const MAX_SPLIT_ROWS = 1_000_000;

/** Timestamps as microseconds and dates as days, where the library would make a Date and lose digits. */
const PARSERS = {
  timestampFromMilliseconds: (millis: bigint | null) => millis && millis * 1000n,
  timestampFromMicroseconds: (micros: bigint | null) => micros,
  timestampFromNanoseconds: (nanos: bigint | null) => nanos && (nanos - (((nanos % 1000n) + 1000n) % 1000n)) / 1000n,
  dateFromDays: (days: number | null) => days,
  stringFromBytes: (bytes: Uint8Array | null) => bytes && textOfBytes(bytes),
  jsonFromBytes: (bytes: Uint8Array | null) => bytes && textOfBytes(bytes),
} as ParquetReadOptions['parsers'];

/** Calls `read` with the library and the file's footer, and turns the library's errors into file errors. */
async function withParquet<T>(
  task: TaskContext,
  source: Source,
  read: (library: typeof import('hyparquet'), file: AsyncBuffer, metadata: FileMetaData) => T | Promise<T>,
): Promise<T> {
  const library = await import('hyparquet');
  const slice = async (start: number, end = source.size): Promise<ArrayBuffer> =>
    (await readBytes(task, source, start, end)).buffer as ArrayBuffer;
  const file = { byteLength: source.size, slice };
  try {
    return await read(library, file, await library.parquetMetadataAsync(file));
  } catch (error) {
    if (error instanceof KindlingError) throw error;
    if (error instanceof Unreadable) throw fileError(source.name, error.message);
    throw fileError(
      source.name,
      `this Parquet file is damaged, or uses a feature that is not supported (${(error as Error).message}). Export it again.`,
    );
  }
}

const readFooter = defineTask('files.parquetFooter', (task, _: undefined, source: Source) =>
  withParquet(task, source, ({ parquetSchema }, _file, metadata) => {
    const schema = parquetSchema(metadata).children.map((node): Field => ({
      name: node.element.name,
      type: typeOfNode(node),
    }));
    const groupRows = metadata.row_groups.map((group) => Number(group.num_rows));
    if (groupRows.some((rows) => !(rows >= 0)) || sumOf(groupRows) !== Number(metadata.num_rows))
      throw new Error('its row counts disagree');
    return { footer: { schema: withSparkTypes(schema, metadata.key_value_metadata), groupRows } };
  }),
);

const readSplit = defineTask(
  'files.parseParquet',
  (task, plan: TypedPlan, { source, from, to }: Range & { source: Source }): Promise<TypedSplit> =>
    withParquet(task, source, async ({ parquetRead, parquetSchema }, file, metadata) => {
      const { compressors } = await import('hyparquet-compressors');
      const tree = parquetSchema(metadata);
      const elements = tree.children.map((node) => node.element);
      const wholeDecimals = new Set(elements.filter(isWholeDecimalAsText));
      stripAnnotations(tree);

      async function valuesOf({ field, sourceType }: TypedColumn): Promise<Value[]> {
        const chunks: { rowStart: number; columnData: ArrayLike<unknown> }[] = [];
        const options = { file, metadata, compressors, parsers: PARSERS, utf8: false, rowStart: from, rowEnd: to };
        if (to > from)
          await parquetRead({ ...options, columns: [elements[field].name], onChunk: (chunk) => chunks.push(chunk) });
        const isDecimal = wholeDecimals.has(elements[field]);
        const values: Value[] = [];
        for (const { rowStart, columnData } of chunks.sort((a, b) => a.rowStart - b.rowStart)) {
          for (let i = Math.max(0, from - rowStart); i < Math.min(columnData.length, to - rowStart); i++) {
            const value = columnData[i];
            values.push(
              valueOfParquet(isDecimal && value instanceof Uint8Array ? signedInteger(value) : value, sourceType),
            );
          }
        }
        if (values.length !== to - from) throw new Error(`column ${elements[field].name} lacks some of its rows`);
        return values;
      }

      const { batch, causes } = await buildTypedRows(task, plan, to - from, valuesOf);
      const faults = noFaults();
      for (const [row, cause] of causes) addBadRow(faults, row, cause);
      return { ...batch, report: { rows: batch.rows, faults } };
    }),
);

/** Keeps small row groups whole, since a group is decoded again for each split that shares it. */
function splitRowGroups(groupRows: number[], minSplits: number): Range[] {
  const total = sumOf(groupRows);
  const splitRows = Math.max(1, Math.min(MAX_SPLIT_ROWS, Math.floor(total / minSplits)));
  const ends: number[] = [];
  let start = 0;
  for (const rows of groupRows) {
    const shares = Math.max(1, Math.floor(rows / splitRows));
    for (let share = 1; share <= shares; share++) {
      const end = start + Math.floor((rows * share) / shares);
      if (end - (ends.at(-1) ?? 0) >= splitRows / 2) ends.push(end);
    }
    start += rows;
  }
  while (ends.length < minSplits || ends.at(-1) !== total) ends.push(total);
  return ends.map((to, i) => ({ from: ends[i - 1] ?? 0, to }));
}

/** Text and binary are both stored as bytes, so either can be read as the other. */
function decodeAs(inferred: DataType, wanted: DataType): DataType {
  if (inferred.kind === 'array' && wanted.kind === 'array')
    return { kind: 'array', element: decodeAs(inferred.element, wanted.element) };
  if (inferred.kind === 'map' && wanted.kind === 'map')
    return { kind: 'map', key: decodeAs(inferred.key, wanted.key), value: decodeAs(inferred.value, wanted.value) };
  if (inferred.kind === 'struct' && wanted.kind === 'struct') {
    const types = new Map(wanted.fields.map(({ name, type }) => [name, type]));
    const fields = inferred.fields.map(({ name, type }) => ({ name, type: decodeAs(type, types.get(name) ?? type) }));
    return { kind: 'struct', fields };
  }
  return [inferred, wanted].every(({ kind }) => kind === 'string' || kind === 'binary') ? wanted : inferred;
}

export async function readParquet(
  job: Job,
  { name, parts }: Input,
  purpose: Purpose,
  settings: ReadSettings,
): Promise<ParsedRows> {
  const sources = parts.map((part) => part.source);
  const footers = await cachedMetadata(
    job,
    job.dataset({ name: `Inspect ${name}`, task: readFooter, shared: undefined, partitions: sources }),
    'footer',
  );
  const described = footers.map(({ schema }) => typeName({ kind: 'struct', fields: [...schema] }));
  const odd = described.findIndex((columns) => columns !== described[0]);
  if (odd >= 0)
    throw fileError(parts[odd].name, `its columns differ from those of ${parts[0].name}. Read them one by one.`);
  const names = uniqueColumnNames(footers[0].schema.map((field) => field.name));
  const schema = footers[0].schema.map(({ type }, i) => ({ name: names[i], type }));
  const plan = inFile(name, () => planTypedRows(schema, purpose, settings, decodeAs));
  const total = sumOf(footers.flatMap(({ groupRows }) => groupRows));
  if (total * Math.max(1, plan.columns.length) > job.memoryBudget) {
    throw fileError(
      name,
      `its ${countOf(total, 'row')} cannot fit in the memory budget. Read fewer columns with the option schema, or a part of the file.`,
    );
  }

  const minSplits = Math.ceil(MIN_SPLITS / parts.length);
  const splits = footers.flatMap(({ groupRows }, i) =>
    splitRowGroups(groupRows, minSplits).map((range) => ({ ...range, ...parts[i] })),
  );
  const weights = splits.map(({ from, to }) => to - from + 1);
  const parsed = job.dataset({
    name: `Parse ${name}`,
    task: readSplit,
    shared: plan,
    partitions: splits,
    weights,
    retention: 'kept',
  });
  const reports = await cachedMetadata(job, parsed, 'report');
  const faults = splits.map((split, i) => ({ name: split.name, firstLine: split.from + 1, faults: reports[i].faults }));
  return {
    table: typedTable(plan, parsed.blocks),
    rows: sumOf(reports.map(({ rows }) => rows)),
    badRows: reportFaults(job, name, faults, settings.mode, 'row'),
    names,
    assignments: plan.columns,
  };
}
