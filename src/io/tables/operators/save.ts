import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import { expectedBytesOf } from '../../../engine/core/driver/flow.ts';
import type { Job, Procedure } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { evenRanges } from '../../../engine/data/columns/partitioning.ts';
import type { Batch, Schema, Table } from '../../../engine/data/columns/types.ts';
import { inSessionZone, timeZoneOf, type Zoned } from '../../../engine/sql/values/session-zone.ts';
import { titleOf, type Segment, type StoredTable, type Unit } from '../catalog/entry.ts';
import { randomId } from '../catalog/file-names.ts';
import { unreadableError } from '../catalog/reader.ts';
import type { Change } from '../catalog/table-store.ts';
import { joinArrays, storedBytesOf, layOutBatch, checkStorable } from '../segments/layout.ts';
import { MAX_BLOCK_BYTES, writeSegment, type SegmentTarget } from '../segments/segment.ts';
import { runOnce, storeOf, withChange } from './client.ts';
import { fitBatch, matchColumns, type ColumnSources } from '../../../engine/sql/operators/fit-columns.ts';

export const TABLE_KIND = 'table';

/** With smaller segments, files and catalog entries would take more space than the data. */
const MIN_SEGMENT_BYTES = 2 ** 20;
const TARGET_SEGMENT_COUNT = 4;

/** A table larger than this share of the memory budget is written in parts, each of the second share. */
const MAX_HELD_SHARE = 1 / 4;
const PART_SHARE = 1 / 8;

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
  (task, { schema, sources, timeZone }: { schema: Schema; sources: ColumnSources } & Zoned, batch: Batch): LaidOut => {
    task.rows = batch.rows;
    checkStorable(task.heap, schema, batch);
    return {
      rows: batch.rows,
      arrays: layOutBatch(
        task,
        inSessionZone(timeZone, () => fitBatch(task, batch, sources)),
      ),
    };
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

function writeSegments(procedure: Procedure, target: SegmentTarget, partitions: LaidOut[]): Promise<Segment[]> {
  const groups = groupPartitions(partitions);
  return procedure.stage({
    name: `Write replicas of the ${target.title}`,
    task: write,
    shared: target,
    partitions: groups,
    weights: groups.map((group) => storedBytesOf(group.flatMap(({ arrays }) => arrays))),
  });
}

function isWrittenInParts({ memoryBudget }: Procedure, { partitions }: Table): boolean {
  return expectedBytesOf(partitions) > MAX_HELD_SHARE * memoryBudget;
}

/** Writes the partitions as they come, a few at a time, so that the table need not fit in memory. */
async function writeInParts(
  procedure: Procedure,
  target: SegmentTarget,
  blocks: readonly Block<LaidOut>[],
): Promise<Segment[]> {
  const segments: Segment[] = [];
  const pending: LaidOut[] = [];
  let [bytes, left] = [0, blocks.length];
  function keep(partition: LaidOut): void {
    procedure.retain(partition);
    pending.push(partition);
    bytes += storedBytesOf(partition.arrays);
    left--;
  }
  await procedure.forEachInOrder(blocks, keep, async () => {
    if (bytes < PART_SHARE * procedure.memoryBudget && left > 0) return;
    segments.push(...(await writeSegments(procedure, target, pending)));
    procedure.free(pending.splice(0));
    bytes = 0;
  });
  return segments;
}

/** `base` is the saved table that the rows are added to, if any. */
async function writeTable(
  procedure: Procedure,
  target: SegmentTarget,
  { name, table, base, timeZone }: { name: string; table: Table; base: StoredTable | undefined } & Zoned,
): Promise<StoredTable> {
  const { schema, partitions } = table;
  const sources = matchColumns(target.title, base?.schema ?? schema, schema);
  const layingOut = { name: 'Lay out the columns', task: layOut, shared: { schema, sources, timeZone }, partitions };
  const segments = isWrittenInParts(procedure, table)
    ? await writeInParts(procedure, target, procedure.dataset({ ...layingOut, retention: 'once' }).blocks)
    : await writeSegments(procedure, target, await procedure.stage(layingOut));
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
    { condition: 'TABLE_OR_VIEW_ALREADY_EXISTS' },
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
    // Rows that fit are computed before the lock is taken, so that other writers do not wait for that.
    const held = Object.values(tables).filter((table) => !isWrittenInParts(procedure, table));
    await procedure.hold(held.map(({ partitions }) => partitions));
    await withChange(job, name, async (change) => {
      if (!shouldSave(change, { name, kind }, mode)) return;
      const { id, key, sequence, nodes, current } = change;
      const target = { title: titleOf({ name, kind }), destination: { key, sequence, nodes } };
      const bases = mode === 'append' && typeof current !== 'string' ? current.unit.tables : [];
      const stored: StoredTable[] = [];
      for (const [part, table] of Object.entries(tables)) {
        const base = bases.find((saved) => saved.name === part);
        stored.push(await writeTable(procedure, target, { name: part, table, base, timeZone: timeZoneOf(job.plan) }));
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
  (job, [input]: [Plan<Table>], { name, mode }: { name: string; mode: SaveMode } & Zoned) =>
    saveUnit(job, { name, kind: TABLE_KIND, mode }, async () => ({
      description: null,
      tables: { rows: await job.lower(input) },
    })),
);
