// Text as its lines: a table for `spark.read.text`, and an RDD for `textFile`.
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { STRING } from '../../../engine/data/columns/data-types.ts';
import { RunsBuilder } from '../../../engine/data/columns/dictionary.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import { withFileNames } from '../../../engine/data/columns/table-source.ts';
import type { Batch, Field, Table } from '../../../engine/data/columns/types.ts';
import { defineRdd, fromSource } from '../../../engine/rdd/lowered.ts';
import { defineFileFormat } from '../../../engine/rdd/pipeline.ts';
import { keyColumnsOf, withKeyColumns, withoutKeys } from '../folders/key-columns.ts';
import { decodeText } from '../input/bytes.ts';
import { fileError } from '../input/errors.ts';
import { FORMAT_NAMES } from '../input/format.ts';
import { MAX_DOCUMENT_BYTES } from '../input/limits.ts';
import { openInput, type Input, type OpenOptions, type Part } from '../input/open.ts';
import { MAX_SPLIT_BYTES, type Range } from '../input/splits.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import { planSplits } from '../scan/split-reader.ts';
import { readLines, readSeparated, readWhole, type TextLines, type TextSplit } from './lines.ts';

type PartSplit = Range & Pick<Part, 'source'> & { part: number };

export interface TextRead {
  name: string;
  settings: ReadSettings;
  wholetext?: boolean;
  lineSep?: string;
}

export async function openText(job: Job, name: string, options: OpenOptions): Promise<Input> {
  const input = await openInput(job, name, options);
  const binary = input.parts.find(({ format }) => format === 'parquet' || format === 'excel');
  if (!binary) return input;
  throw fileError(
    binary.name,
    `this is ${FORMAT_NAMES[binary.format]}, not text. Read it with spark.read.${binary.format}.`,
  );
}

function splitText(input: Input, settings: ReadSettings, minSplits?: number): PartSplit[] {
  const bodies = input.parts.map(() => ({ start: 0, line: 1 }));
  const splits = planSplits(input, settings, bodies, minSplits);
  return splits.map(({ part, from, to }) => ({ source: input.parts[part].source, part, from, to }));
}

/** A file's last split may be this much longer than the others. */
const SPLIT_SLACK = 1.1;

/** Spark's splits, on which the order of a shuffle's results depends. Undefined if they would be too long. */
function hadoopSplits({ parts }: Input, minSplits: number): PartSplit[] | undefined {
  const length = Math.max(1, Math.floor(sumOf(parts.map(({ size }) => size)) / minSplits));
  if (parts.some(({ size, isGzip }) => (isGzip ? size : Math.min(size, length)) > MAX_SPLIT_BYTES)) return undefined;
  return parts.flatMap(({ source, size, isGzip }, part) => {
    const count = isGzip ? 1 : Math.max(1, Math.ceil(size / length - SPLIT_SLACK) + 1);
    // There, a line that starts right at a boundary belongs to the split before it.
    const boundary = (i: number): number => (i === count ? size : i && Math.min(size, i * length + 1));
    return Array.from({ length: count }, (_, i) => ({ source, part, from: boundary(i), to: boundary(i + 1) }));
  });
}

function* decodeLines({ bytes, bounds }: TextLines): Generator<string> {
  const text = bounds.length > 0 ? decodeText(bytes, bounds[0], bounds.at(-1)) : undefined;
  if (text !== undefined) yield* text.split(/\r\n?|\n/);
}

const textSource = defineFileFormat('text', async (task, split: TextSplit) => {
  const lines = await readLines(task, split);
  if (lines.hasReplacements) {
    task.printout.notify(
      `${split.source.name} has bytes that are not UTF-8, which become "\uFFFD" as in Spark. To keep them, read it ` +
        'with spark.read.csv and the option encoding, or with sc.binaryFiles.',
    );
  }
  return decodeLines(lines);
});

interface LinesRead {
  name: string;
  minSplits?: number;
  encoding?: string;
  /** For Python: takes any text, and cuts a small input where Spark does. `isDefault` is said of `minSplits`. */
  likeSpark?: { isDefault: boolean };
}

export const textFile = defineRdd(
  'textFile',
  async (job, _: [], { name, minSplits, encoding, likeSpark }: LinesRead) => {
    const isWhole = minSplits !== undefined && !likeSpark?.isDefault;
    const input = await openText(job, name, { encoding, ignoresKeys: true, likeSpark: !!likeSpark, scan: { isWhole } });
    // A large file's splits have a fixed length, whose count would not follow `minPartitions`.
    const settings = isWhole ? { scan: { largeBytes: Infinity } } : {};
    const files = (likeSpark && hadoopSplits(input, minSplits!)) ?? splitText(input, settings, minSplits);
    const splits = files.map((file, index) => ({
      index,
      file: { ...file, isLenient: !!likeSpark },
      fileBytes: file.to - file.from,
    }));
    return fromSource(job, textSource, splits);
  },
);

export function batchOfLines(task: TaskContext, { bytes, bounds }: TextLines): Batch {
  const rows = (task.rows = bounds.length / 2);
  const [positions, codes] = allocateArray(task, 'i32', rows);
  const lines = new RunsBuilder(task);
  for (let row = 0; row < rows; row++) positions[row] = lines.append(bytes, bounds[2 * row], bounds[2 * row + 1]);
  return { rows, columns: [{ encoding: 'dictionary', codes, dictionary: lines.finish() }] };
}

const parseText = defineTask(
  'files.parseText',
  async (task, { wholetext, lineSep }: Pick<TextRead, 'wholetext' | 'lineSep'>, split: TextSplit) => {
    if (!wholetext)
      return batchOfLines(task, await (lineSep ? readSeparated(task, split, lineSep) : readLines(task, split)));
    // As in Spark, an empty file gives no row.
    const isEmpty = split.source.size === 0;
    return batchOfLines(task, isEmpty ? { bytes: new Uint8Array(0), bounds: [] } : await readWhole(task, split.source));
  },
);

/** As in Spark, a schema may rename the one column. */
export function lineField({ name }: Input, { schema }: ReadSettings): Field {
  const [field = { name: 'value', type: STRING }, ...others] = schema?.fields ?? [];
  if (others.length === 0 && field.type.kind === 'string' && (schema?.isComplete || field.name === 'value'))
    return field;
  throw fileError(name, 'text has one column, of strings, so its schema can only be one such as "line STRING".');
}

export function textTable(job: Job, input: Input, { settings, wholetext, lineSep }: TextRead): Table {
  const large = wholetext && input.parts.find(({ size }) => size > MAX_DOCUMENT_BYTES);
  if (large)
    throw fileError(
      large.name,
      `it is over the limit of ${formatBytes(MAX_DOCUMENT_BYTES)} for wholetext. Read it by lines.`,
    );
  const splits = wholetext
    ? input.parts.map(({ source, size }, part) => ({ source, part, from: 0, to: size }))
    : splitText(input, settings);
  const { blocks } = job.dataset({
    name: `Read ${input.name}`,
    task: parseText,
    shared: { wholetext, lineSep },
    partitions: splits,
    weights: splits.map(({ from, to }) => to - from + 1),
    retention: 'kept',
    expectedBytes: sumOf(input.parts.map(({ size }) => size)),
  });
  const keys = keyColumnsOf(input, settings);
  const table = { schema: [lineField(input, withoutKeys(settings, keys))], partitions: blocks };
  const partOfSplit = splits.map(({ part }) => part);
  const keyed = keys.length === 0 ? table : withKeyColumns(job, input.name, table, partOfSplit, keys);
  return withFileNames(
    keyed,
    partOfSplit.map((part) => input.parts[part].name),
  );
}

export const readText = defineOperator('read.text', async (job: Job, _: [], read: TextRead) =>
  textTable(job, await openText(job, read.name, read.settings), read),
);
