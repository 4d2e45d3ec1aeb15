import { KindlingError, suggest } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { withSource } from '../../../engine/data/columns/table-source.ts';
import type { Batch, Table } from '../../../engine/data/columns/types.ts';
import { errorAt, type Place } from '../../../engine/sql/syntax/place.ts';
import { blocksOf, titleOf, type StoredTable } from '../catalog/entry.ts';
import { UNKNOWN_NAME } from '../catalog/reader.ts';
import { NO_STORAGE } from '../nodes/storage-host.ts';
import { splitArrays, batchesOf } from '../segments/layout.ts';
import { readSegment, sourcesOf, type SegmentSource } from '../segments/segment.ts';
import { storeOf } from './client.ts';
import { TABLE_KIND, type UnitContents } from './save.ts';

const read = defineTask('storage.read', async (task, _: undefined, source: SegmentSource) => {
  const batches = batchesOf(task.heap, splitArrays(task.heap, await readSegment(task, source)));
  task.rows = sumOf(batches.map(({ rows }) => rows));
  return batches;
});

const pick = defineTask(
  'storage.pick',
  (task, _: undefined, { batches, index }: { batches: Batch[]; index: number }) => {
    task.rows = batches[index].rows;
    return batches[index];
  },
);

function lowerTable(job: Job, title: string, { schema, segments }: StoredTable, sources: SegmentSource[]): Table {
  const weights = sources.map((source) => sumOf(source.blocks.map(({ bytes }) => bytes)));
  const { blocks } = job.dataset({
    name: `Read the ${title}`,
    task: read,
    shared: undefined,
    partitions: sources,
    weights,
    expectedBytes: sumOf(weights),
    retention: 'kept',
  });
  const partitions = segments.flatMap(({ partitions: length }, i) =>
    Array.from({ length }, (_, index) => ({ batches: blocks[i], index })),
  );
  const split = job.dataset({
    name: 'Split into partitions',
    task: pick,
    shared: undefined,
    partitions,
    expectedBytes: sumOf(weights),
  });
  return withSource({ schema, partitions: split.blocks }, { expectedRows: sumOf(segments.map(({ rows }) => rows)) });
}

/** What `saveUnit` stored under a name, as it is now. No shard is read until a table's partition is needed. */
export async function openUnit(job: Job, name: string, kind: string): Promise<UnitContents> {
  const found = await storeOf(job).open(name);
  const { unit } = found;
  const title = titleOf(unit);
  if (unit.kind !== kind) throw new KindlingError(`"${unit.name}" is a saved ${unit.kind}, not a ${kind}.`);
  if (blocksOf(unit).some(({ pieces }) => pieces.some(({ at }) => !at))) {
    job.notify(
      `Pieces of the ${title} are missing, and the others stand in for them. spark.storage.repair() replaces them.`,
    );
  }
  const sources = sourcesOf(found);
  const tables = unit.tables.map((table, i) => [table.name, lowerTable(job, title, table, sources[i])]);
  return { description: JSON.parse(unit.description), tables: Object.fromEntries(tables) };
}

interface TableReference {
  name: string;
  /** The names of the temporary views, to suggest if no saved table has the name either. */
  views: string[];
  place: Place | undefined;
}

export async function savedTableNames(job: Job): Promise<string[]> {
  return (await storeOf(job).list()).filter(({ unit }) => unit.kind === TABLE_KIND).map(({ unit }) => unit.name);
}

async function unknownTable(job: Job, { name, views, place }: TableReference, cause: Error): Promise<KindlingError> {
  const known = [...views, ...(cause.name === NO_STORAGE ? [] : await savedTableNames(job))];
  const advice =
    known.length > 0 ? suggest(name, known) : 'Make one with df.createOrReplaceTempView or df.write.saveAsTable.';
  const message = `There is no view or saved table "${name}". ${advice}`;
  return errorAt(place, cause.name === NO_STORAGE ? `${message} ${cause.message}` : message, {
    condition: 'TABLE_OR_VIEW_NOT_FOUND',
  });
}

export const openTable = defineOperator('table', async (job, _: [], reference: TableReference) => {
  const { tables } = await openUnit(job, reference.name, TABLE_KIND).catch(async (error: Error) => {
    throw [UNKNOWN_NAME, NO_STORAGE].includes(error.name) ? await unknownTable(job, reference, error) : error;
  });
  return tables.rows;
});
