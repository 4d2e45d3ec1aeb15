import type { Job, Planner } from '../../../engine/core/driver/job.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { isFloating, isIntegral, LONG, sameType } from '../../../engine/data/columns/data-types.ts';
import { withSource, type ColumnBounds } from '../../../engine/data/columns/table-source.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, inFile } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { reportFaults } from '../rows/bad-rows.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { ParsedRows, Purpose } from '../rows/roles.ts';
import { planTypedRows, typedTable, type TypedColumn } from '../rows/typed-rows.ts';
import type { ColumnReading } from './columns/decode.ts';
import type { Footer } from './columns/statistics.ts';
import { mergeParts, type MergedColumn } from './merge-parts.ts';
import { readingsOf } from './readings.ts';
import { splitWork } from './split-work.ts';
import { splitFiles, type Split } from './splits.ts';
import { batchTask, footerTask, wholeNumbersTask } from './tasks.ts';

/** How the files have a column of the table, and how it is read from each. */
export interface ParquetColumn {
  merged: MergedColumn;
  readings: ColumnReading[];
}

export interface ParquetRows extends ParsedRows {
  parquet: ParquetColumn[];
}

const MAX_NAMES_LISTED = 5;

/** Ids that are stored as doubles or decimals are integers if they are all whole, which takes a look at them. */
async function withWholeIds(
  job: Job,
  input: Input,
  splits: Split[],
  merged: MergedColumn,
  column: TypedColumn,
): Promise<TypedColumn> {
  const { isRequired, role, isDeclared, type } = column;
  const mayBeWhole = isFloating(merged.type) || merged.type.kind === 'decimal';
  if (!isRequired || role === 'rating' || isDeclared || sameType(type, LONG) || !mayBeWhole) return column;
  const whole = { ...column, type: LONG };
  const readings = readingsOf(input.parts, merged, whole);
  const unknown = splits.filter(({ part }) => !isIntegral(readings[part].sourceType));
  const work = splitWork(job, input, unknown, [readings]);
  const checks = job.dataset({
    name: `Check the ids of ${input.name}`,
    task: wholeNumbersTask,
    shared: undefined,
    ...work,
  });
  return (await cachedMetadata(job, checks, 'isWhole')).every(Boolean) ? whole : column;
}

function noteMissingColumns(job: Job, { name, parts }: Input, columns: MergedColumn[]): void {
  const missing = columns.filter(({ inParts }) => inParts.includes(undefined));
  if (missing.length === 0) return;
  const listed = missing
    .slice(0, MAX_NAMES_LISTED)
    .map((column) => `${excerpt(column.name)} in ${parts[column.inParts.indexOf(undefined)].name}`);
  const more = missing.length > listed.length ? ', and more' : '';
  job.notify(`${name}: a column is null in the files that lack it: ${listed.join(', ')}${more}.`);
}

/** Statistics apply to a column that is read with the values that the file has. */
function boundsOfSplit(
  { part, pieces }: Split,
  merged: MergedColumn,
  reading: ColumnReading,
): ColumnBounds | undefined {
  const { node, index, obstacle, sourceType, type } = reading;
  const own = merged.inParts[part];
  if (obstacle || index) return undefined;
  if (!own || !node) return { ranges: [], mayHoldNulls: true };
  if (!sameType(own.type, sourceType) || !(sameType(sourceType, type) || (isIntegral(sourceType) && isIntegral(type))))
    return undefined;
  const bounds = pieces.map(({ group }) => group.bounds[own.position!]);
  if (!bounds.every((known) => known !== undefined)) return undefined;
  // A value that does not fit a narrower type may become null.
  const mayHoldNulls = !sameType(sourceType, type) || bounds.some((known) => known.mayHoldNulls);
  return { ranges: bounds.flatMap(({ ranges }) => ranges), mayHoldNulls };
}

function noteRounding(job: Job, { name }: Input, column: string): void {
  job.notify(
    `${name}: column ${excerpt(column)} has nanoseconds, which were rounded down to microseconds. ` +
      "With the option schema, read it as 'bigint' to get them all.",
  );
}

function footersOf(job: Job, { name, parts }: Input): Promise<Footer[]> {
  const partitions = parts.map(({ source }) => source);
  return cachedMetadata(
    job,
    job.dataset({ name: `Inspect ${name}`, task: footerTask, shared: undefined, partitions }),
    'footer',
  );
}

export async function parquetColumns(job: Job, input: Input): Promise<MergedColumn[]> {
  return mergeParts(input.parts, await footersOf(job, input));
}

/** Reads the footers alone, unless it has to count the bad rows that are to be skipped, or to look at ids. */
export async function readParquet(
  job: Job,
  input: Input,
  purpose: Purpose,
  settings: ReadSettings,
): Promise<ParquetRows> {
  const { name, parts } = input;
  const footers = await footersOf(job, input);
  const all = mergeParts(parts, footers);
  const splits = splitFiles(parts, footers);
  // Each file has types of its own, so `readingsOf` checks the conversions.
  const plan = inFile(name, () => planTypedRows(all, purpose, settings, (_, wanted) => wanted));
  const merged = plan.columns.map(({ field }) => all[field]);
  for (const [i, column] of plan.columns.entries())
    plan.columns[i] = { ...(await withWholeIds(job, input, splits, merged[i], column)), sourceType: merged[i].type };
  noteMissingColumns(job, input, merged);
  const readings = plan.columns.map((column, i) => readingsOf(parts, merged[i], column));

  const { mode = 'failfast' } = settings;
  const checksAtOnce = mode !== 'failfast' || Boolean(settings.scan?.isWhole);
  // A row is no edge or rating without its ids. Any other column that fails blocks only the queries that use it.
  const checked = [...plan.columns.keys()].filter((i) => {
    const { isRequired, isDeclared } = plan.columns[i];
    return (
      isRequired ||
      (checksAtOnce && isDeclared && readings[i].some(({ sourceType, type }) => !sameType(sourceType, type)))
    );
  });
  const batches = (planner: Planner, columns: readonly number[]) => {
    const decoded = [...new Set([...columns, ...checked])].map((column) => readings[column]);
    const work = splitWork(planner, input, splits, decoded);
    return planner.dataset({
      name: `Read ${name}`,
      task: batchTask,
      shared: { settings: plan.settings, wanted: columns.length },
      ...work,
      expectedBytes: sumOf(work.weights),
      retention: 'kept',
      check: (_, { rounded }) => rounded.forEach((column) => noteRounding(job, input, column)),
    });
  };
  const reports = checksAtOnce && checked.length > 0 ? await cachedMetadata(job, batches(job, checked), 'report') : [];
  const faults = reports.map((report, i) => ({
    name: parts[splits[i].part].name,
    firstLine: splits[i].firstRow + 1,
    faults: report.faults,
  }));
  const rows = splits.map((split, i) => reports[i]?.rows ?? split.rows);
  const table = withSource(typedTable(plan, batches(job, [...plan.columns.keys()]).blocks), {
    select: (planner, columns) => batches(planner, columns).blocks,
    boundsOf: (split, column) => boundsOfSplit(splits[split], merged[column], readings[column][splits[split].part]),
    rows: checksAtOnce || checked.length === 0 ? rows : undefined,
    isColumnar: true,
  });
  return {
    table,
    rows: sumOf(rows),
    badRows: reportFaults(job, name, faults, mode, 'row'),
    names: all.map((column) => column.name),
    assignments: plan.columns,
    partOfSplit: splits.map(({ part }) => part),
    parquet: merged.map((column, i) => ({ merged: column, readings: readings[i] })),
  };
}
