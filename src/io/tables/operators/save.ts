import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Job, Procedure } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { packColumn } from '../../../engine/data/columns/build.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import {
  elementType,
  fieldsOf,
  isFloating,
  isNumeric,
  sameType,
  typeName,
} from '../../../engine/data/columns/data-types.ts';
import { evenRanges } from '../../../engine/data/columns/partitioning.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, DataType, Schema, Table } from '../../../engine/data/columns/types.ts';
import { caster } from '../../../engine/sql/functions/casts.ts';
import { titleOf, type Segment, type StoredTable, type Unit } from '../catalog/entry.ts';
import { randomId } from '../catalog/file-names.ts';
import { unreadableError } from '../catalog/reader.ts';
import type { Change } from '../catalog/table-store.ts';
import { joinArrays, storedBytesOf, layOutBatch, checkStorable } from '../segments/layout.ts';
import { MAX_BLOCK_BYTES, writeSegment, type SegmentTarget } from '../segments/segment.ts';
import { runOnce, storeOf, withChange } from './client.ts';

export const TABLE_KIND = 'table';

/** With smaller segments, files and catalog entries would take more space than the data. */
const MIN_SEGMENT_BYTES = 2 ** 20;
const TARGET_SEGMENT_COUNT = 4;

/** For each stored column, where its values are among the new rows' columns, and their type there and in the table. */
type ColumnSources = { position: number; from: DataType; to: DataType }[];

/** Whether a cast keeps the digits after the point. A number that is too large is an error when it is cast. */
function keepsFraction(from: DataType, to: DataType): boolean {
  if (isFloating(to)) return to.kind === 'double' || from.kind !== 'double';
  const [given, kept] = [from, to].map((type) => (type.kind === 'decimal' ? type.scale : 0));
  return !isFloating(from) && given <= kept;
}

/**
 * Lenient, since inferred types depend on the rows: 2 is inferred as a `bigint`, and null or an empty list fits any
 * type.
 */
function fitsInto(from: DataType, to: DataType): boolean {
  if (from.kind === 'null') return true;
  if (isNumeric(from) && isNumeric(to)) return keepsFraction(from, to);
  if (from.kind !== to.kind) return false;
  if (from.kind !== 'struct') return fitsInto(elementType(from), elementType(to));
  const fields = fieldsOf(to);
  return (
    from.fields.length === fields.length &&
    from.fields.every(({ name, type }, i) => name === fields[i].name && fitsInto(type, fields[i].type))
  );
}

function positionOf(schema: Schema, name: string, expected: number): number {
  if (schema[expected]?.name === name) return expected;
  const exact = schema.findIndex((field) => field.name === name);
  return exact >= 0 ? exact : schema.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
}

/** Finds the saved table's columns in `schema` by name. */
function matchColumns(title: string, saved: Schema, schema: Schema): ColumnSources {
  const order = saved.map(({ name }, i) => positionOf(schema, name, i));
  const isMatch = (position: number, i: number): boolean =>
    position >= 0 && fitsInto(schema[position].type, saved[i].type);
  if (saved.length === schema.length && new Set(order).size === schema.length && order.every(isMatch)) {
    return order.map((position, i) => ({ position, from: schema[position].type, to: saved[i].type }));
  }
  const spell = (fields: Schema): string => fields.map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
  throw new KindlingError(
    `Rows with the columns (${spell(schema)}) cannot be appended to the ${title}, which has (${spell(saved)}). ` +
      'Select and cast the columns to match.',
  );
}

/** The batch with the saved table's columns, in its order and of its types. */
function fitBatch(task: TaskContext, batch: Batch, sources: ColumnSources): Batch {
  const columns = sources.map(({ position, from, to }) => {
    if (sameType(from, to)) return batch.columns[position];
    const [valueAt, cast] = [valueReader(task.heap, batch.columns[position], from), caster(from, to, false)];
    const values = Array.from({ length: batch.rows }, (_, row) => {
      const value = valueAt(row);
      return value === null ? null : cast(value);
    });
    return packColumn(task, to, values);
  });
  return { rows: batch.rows, columns };
}

export type SaveMode = 'error' | 'overwrite' | 'append' | 'ignore';

/** The contents of a unit: a DataFrame is one table, and a model is several with a description. */
export interface UnitContents {
  /** Must be small, and serializable as JSON. */
  description: unknown;
  tables: Record<string, Table>;
}

interface LaidOut {
  rows: number;
  arrays: Slice[];
}

const layOut = defineTask(
  'storage.layOut',
  (task, { schema, sources }: { schema: Schema; sources: ColumnSources }, batch: Batch): LaidOut => {
    task.rows = batch.rows;
    checkStorable(task.heap, schema, batch);
    return { rows: batch.rows, arrays: layOutBatch(task, fitBatch(task, batch, sources)) };
  },
);

const write = defineTask(
  'storage.write',
  async (task, target: SegmentTarget, partitions: LaidOut[]): Promise<Segment> => {
    const segment = joinArrays(
      task,
      partitions.flatMap(({ arrays }) => arrays),
    );
    const ranges = evenRanges(segment.length, Math.ceil(segment.length / MAX_BLOCK_BYTES));
    const blocks = await writeSegment(
      task,
      target,
      segment,
      ranges.map(({ start, end }) => end - start),
    );
    task.rows = sumOf(partitions.map(({ rows }) => rows));
    return { partitions: partitions.length, rows: task.rows, blocks };
  },
);

/** Groups adjacent small partitions into segments, so that many partitions do not make many files. */
function groupPartitions(partitions: LaidOut[]): LaidOut[][] {
  const sizes = partitions.map(({ arrays }) => storedBytesOf(arrays));
  const wanted = Math.min(MAX_BLOCK_BYTES, Math.max(MIN_SEGMENT_BYTES, sumOf(sizes) / TARGET_SEGMENT_COUNT));
  const groups: LaidOut[][] = [];
  let filled = Infinity;
  for (const [i, partition] of partitions.entries()) {
    if (filled + sizes[i] / 2 > wanted) {
      groups.push([]);
      filled = 0;
    }
    groups.at(-1)!.push(partition);
    filled += sizes[i];
  }
  return groups;
}

/** `base` is the saved table that the rows are added to, if any. */
async function writeTable(
  procedure: Procedure,
  target: SegmentTarget,
  { name, table, base }: { name: string; table: Table; base: StoredTable | undefined },
): Promise<StoredTable> {
  const { schema, partitions } = table;
  const sources = matchColumns(target.title, base?.schema ?? schema, schema);
  const laidOut = await procedure.stage({
    name: 'Lay out the columns',
    task: layOut,
    shared: { schema, sources },
    partitions,
  });
  const groups = groupPartitions(laidOut);
  const segments = await procedure.stage({
    name: `Write replicas of the ${target.title}`,
    task: write,
    shared: target,
    partitions: groups,
    weights: groups.map((group) => storedBytesOf(group.flatMap(({ arrays }) => arrays))),
  });
  return { name, schema: base?.schema ?? [...schema], segments: [...(base?.segments ?? []), ...segments] };
}

/** Applies the save mode to what is now saved under the name. Throws if the mode forbids saving. */
function shouldSave(
  { current }: Pick<Change, 'current'>,
  { name, kind }: Pick<Unit, 'name' | 'kind'>,
  mode: SaveMode,
): boolean {
  if (current === 'absent' || (current === 'unreadable' && mode === 'overwrite')) return true;
  if (current === 'unreadable') throw unreadableError(name);
  const title = titleOf(current.unit);
  if (current.unit.kind !== kind)
    throw new KindlingError(`That name belongs to the ${title}. Choose another, or drop it first.`);
  if (mode !== 'error') return mode !== 'ignore';
  throw new KindlingError(
    `The ${title} already exists. Choose another name, or pass { mode: 'overwrite' } to replace it.` +
      (kind === TABLE_KIND ? ' In SQL, write CREATE OR REPLACE TABLE.' : ''),
  );
}

/** Saves atomically. `lowerContents` is not called if the name is taken and the mode says to stop. */
export async function saveUnit(
  job: Job,
  { name, kind, mode }: { name: string; kind: string; mode: SaveMode },
  lowerContents: () => Promise<UnitContents>,
): Promise<void> {
  if (!shouldSave({ current: await storeOf(job).peek(name) }, { name, kind }, mode)) return;
  const { description, tables } = await lowerContents();
  await runOnce(job, `Save the ${titleOf({ name, kind })}`, async (procedure) => {
    // Compute the rows before taking the lock, so that other writers do not wait for that.
    await procedure.hold(Object.values(tables).map(({ partitions }) => partitions));
    await withChange(job, name, async (change) => {
      if (!shouldSave(change, { name, kind }, mode)) return;
      const { id, key, sequence, nodes, current } = change;
      const target = { title: titleOf({ name, kind }), destination: { key, sequence, nodes } };
      const bases = mode === 'append' && typeof current !== 'string' ? current.unit.tables : [];
      const stored: StoredTable[] = [];
      for (const [part, table] of Object.entries(tables)) {
        stored.push(
          await writeTable(procedure, target, { name: part, table, base: bases.find((base) => base.name === part) }),
        );
      }
      await storeOf(job).commit(id, newUnit({ name, kind, description: JSON.stringify(description), tables: stored }));
    });
  });
}

export function newUnit(contents: Pick<Unit, 'name' | 'kind' | 'description' | 'tables'>): Unit {
  return { ...contents, version: randomId() + randomId(), savedAt: Date.now(), settledAt: Date.now() };
}

export const saveTable = defineOperator(
  'saveAsTable',
  (job, [input]: [Plan<Table>], { name, mode }: { name: string; mode: SaveMode }) =>
    saveUnit(job, { name, kind: TABLE_KIND, mode }, async () => ({
      description: null,
      tables: { rows: await job.lower(input) },
    })),
);
