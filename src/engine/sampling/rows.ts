// Table samplers that stream. Each preserves the order of the rows, and its blocks stay in memory after the job.
import type { Block } from '../core/driver/dataset.ts';
import { expectedBytesOf } from '../core/driver/flow.ts';
import type { Job } from '../core/driver/job.ts';
import type { Table } from '../data/columns/types.ts';
import type { Id } from '../data/ids/id-index.ts';
import { drawRows, noteSighting, type DrawnRows, type IdColumn, type RowDraw, type Sighting } from './draw-rows.ts';

export interface TableSampling {
  fraction: number;
  seed: number;
  /** Ids that are always kept, as text. */
  keep: readonly string[];
}

export interface SampledTable {
  table: Table;
  /** The ids of `keep` that occur in the table. */
  kept: Id[];
}

/** One pass over the table. A second is needed only if a named id occurs in no row that was drawn. */
async function sampleRows(
  job: Job,
  name: string,
  { schema, partitions }: Table,
  { fraction, seed, keep: ids }: TableSampling,
  columns: Pick<RowDraw, 'by' | 'idColumns'>,
): Promise<SampledTable> {
  const drawWith = (addedKeys: number[]): readonly Block<DrawnRows>[] =>
    job.dataset({
      name,
      task: drawRows,
      shared: { fraction, seed, ids, ...columns, addedKeys },
      partitions,
      retention: 'kept',
      expectedBytes: fraction * expectedBytesOf(partitions),
    }).blocks;
  const drawn = drawWith([]);
  const lowest = new Map<string, Sighting>();
  for (const { sightings } of ids.length > 0 && columns.idColumns.length > 0 ? await job.summarize(drawn) : []) {
    for (const sighting of sightings) noteSighting(lowest, sighting);
  }
  const sightings = [...lowest.values()].sort((a, b) => a.column - b.column);
  const missedKeys = sightings.filter(({ draw }) => draw >= fraction).map(({ key }) => key);
  return {
    table: { schema, partitions: missedKeys.length > 0 ? drawWith(missedKeys) : drawn },
    kept: sightings.map(({ id }) => id),
  };
}

function idColumn({ schema }: Table, column: number, keepsRows: boolean): IdColumn {
  return { column, type: schema[column].type, keepsRows };
}

/** Samples rows independently, and also keeps every row with an id of `keep` in one of `columns`. */
export function sampleByRow(job: Job, table: Table, sampling: TableSampling, columns: number[]): Promise<SampledTable> {
  const idColumns = columns.map((column) => idColumn(table, column, true));
  return sampleRows(job, 'Sample the rows', table, sampling, { by: [], idColumns });
}

/** Samples whole users. A user in `keep` is kept, and for an item in `keep` so is one user who rated it. */
export function sampleByUser(
  job: Job,
  table: Table,
  sampling: TableSampling,
  [user, item]: number[],
): Promise<SampledTable> {
  const idColumns = [idColumn(table, user, true), idColumn(table, item, false)];
  return sampleRows(job, 'Sample the users', table, sampling, { by: [idColumns[0]], idColumns });
}

/** Samples pairs of ends, with all the edges between them in either direction. A vertex in `keep` keeps an edge. */
export function sampleByEdge(job: Job, table: Table, sampling: TableSampling, ends: number[]): Promise<SampledTable> {
  const idColumns = ends.map((end) => idColumn(table, end, false));
  return sampleRows(job, 'Sample the edges', table, sampling, { by: idColumns, idColumns });
}
