// Table samplers. Each preserves the order of the rows, and its blocks stay in memory after the job.
import type { Job } from '../core/driver/job.ts';
import { defineTask, type TaskContext } from '../core/executor/task.ts';
import { buildColumn } from '../data/columns/build.ts';
import { gather } from '../data/columns/gather.ts';
import type { Batch, DataType, Table } from '../data/columns/types.ts';
import type { Id, IdIndex } from '../data/ids/id-index.ts';
import { integerWrittenAs, lookUpIds } from '../data/ids/lookup.ts';
import { buildGraph, countRows } from '../graph/operators/build.ts';
import type { Flags } from '../graph/operators/induced-subgraph.ts';
import { startsOf } from '../graph/partitions/edge-partition.ts';
import { uniformAt } from '../sql/functions/maths.ts';
import { hashRows } from '../sql/vectors/hash.ts';
import { newInts, workspaceOf } from '../sql/vectors/workspace.ts';
import { presentVertices, selectSample } from './graph.ts';

export interface TableSampling {
  fraction: number;
  seed: number;
  /** Ids that are always kept, as text. */
  keep: readonly string[];
}

interface SampledTable {
  table: Table;
  /** The ids of `keep` that occur in the table. */
  kept: Id[];
}

interface KeyColumn {
  column: number;
  type: DataType;
}

function rowsWhere(task: TaskContext, { rows, columns }: Batch, isChosen: (row: number) => unknown): Batch {
  const positions = newInts(task, rows);
  let count = 0;
  for (let row = 0; row < rows; row++) if (isChosen(row)) positions[count++] = row;
  task.rows = rows;
  return { rows: count, columns: columns.map((column) => gather(task, column, positions.subarray(0, count))) };
}

function hashesOf(task: TaskContext, batch: Batch, { column, type }: KeyColumn): Int32Array {
  return hashRows(workspaceOf(task), [{ column: batch.columns[column], type }], batch.rows);
}

/** Matches the draw of `DataFrame.sample` with the option `by`. */
function drawOfKey(seed: number, hash: number): number {
  return uniformAt(seed, -1, hash);
}

/** An id to keep that occurs in the table, and the hash of the key whose rows must be kept to include it. */
interface Match {
  id: string;
  hash: number;
}

interface IdSearch {
  ids: readonly string[];
  seed: number;
  within: KeyColumn;
  /** The column that is sampled by. Among the rows with an id, the key with the lowest draw is chosen. */
  keptBy: KeyColumn;
}

const findIds = defineTask(
  'sample.findRows',
  (task, { ids, seed, within, keptBy }: IdSearch, batch: Batch): Match[] => {
    const isText = within.type.kind === 'string';
    const possible = ids.filter((id) => isText || integerWrittenAs(id) !== undefined);
    const column = buildColumn(task, within.type, isText ? possible : possible.map(BigInt));
    const named = hashesOf(task, { rows: possible.length, columns: [column] }, { ...within, column: 0 });
    const idByHash = new Map(possible.map((id, i) => [named[i], id]));
    const [hashes, keys] = [hashesOf(task, batch, within), hashesOf(task, batch, keptBy)];
    const matches = new Map<string, Match>();
    for (let row = 0; row < batch.rows; row++) {
      const id = idByHash.get(hashes[row]);
      if (id !== undefined) keepLowestDraw(matches, { id, hash: keys[row] }, seed);
    }
    task.rows = batch.rows;
    return [...matches.values()];
  },
);

function keepLowestDraw(matches: Map<string, Match>, match: Match, seed: number): void {
  const earlier = matches.get(match.id);
  if (!earlier || drawOfKey(seed, match.hash) < drawOfKey(seed, earlier.hash)) matches.set(match.id, match);
}

async function searchIds(job: Job, { partitions }: Table, shared: IdSearch): Promise<Match[]> {
  if (shared.ids.length === 0) return [];
  const found = job.dataset({ name: 'Look for named ids', task: findIds, shared, partitions, retention: 'kept' });
  const matches = new Map<string, Match>();
  for (const match of (await job.summarize(found)).flat()) keepLowestDraw(matches, match, shared.seed);
  return [...matches.values()];
}

interface Selection {
  fraction: number;
  seed: number;
  /** Without it, a row is drawn by its position in the whole table. */
  by: KeyColumn | undefined;
  kept: (KeyColumn & { hashes: number[] })[];
}

const chooseRows = defineTask(
  'sample.rows',
  (task, { fraction, seed, by, kept }: Selection, { batch, firstRow }: { batch: Batch; firstRow: number }): Batch => {
    const keys = by && hashesOf(task, batch, by);
    const named = kept.map((key) => ({ hashes: hashesOf(task, batch, key), wanted: new Set(key.hashes) }));
    function isNamed(row: number): boolean {
      for (const { hashes, wanted } of named) if (wanted.has(hashes[row])) return true;
      return false;
    }
    return rowsWhere(
      task,
      batch,
      (row) => drawOfKey(seed, keys ? keys[row] : firstRow + row) < fraction || isNamed(row),
    );
  },
);

async function chosenRows(job: Job, table: Table, name: string, selection: Selection): Promise<Table> {
  const firstRows = selection.by
    ? []
    : startsOf(await job.summarize(job.procedure('Count the rows', countRows, table.partitions)));
  const { blocks } = job.dataset({
    name,
    task: chooseRows,
    shared: { ...selection, kept: selection.kept.filter(({ hashes }) => hashes.length > 0) },
    partitions: table.partitions.map((batch, p) => ({ batch, firstRow: firstRows[p] ?? 0 })),
    retention: 'kept',
  });
  return { schema: table.schema, partitions: blocks };
}

function keyColumn({ schema }: Table, column: number): KeyColumn {
  return { column, type: schema[column].type };
}

function hashesIn(matches: Match[]): number[] {
  return [...new Set(matches.map(({ hash }) => hash))].sort((a, b) => a - b);
}

/** Samples rows independently, and also keeps every row with an id of `keep` in one of `idColumns`. */
export async function sampleByRow(
  job: Job,
  table: Table,
  sampling: TableSampling,
  idColumns: number[],
): Promise<SampledTable> {
  const { fraction, seed, keep: ids } = sampling;
  const keys = idColumns.map((column) => keyColumn(table, column));
  const matches = await Promise.all(keys.map((key) => searchIds(job, table, { ids, seed, within: key, keptBy: key })));
  const kept = keys.map((key, i) => ({ ...key, hashes: hashesIn(matches[i]) }));
  return {
    table: await chosenRows(job, table, 'Sample the rows', { fraction, seed, by: undefined, kept }),
    kept: matches.flat().map(({ id }) => id),
  };
}

/** Samples whole users. A user in `keep` is kept, and for an item in `keep` so is one user who rated it. */
export async function sampleByUser(
  job: Job,
  table: Table,
  sampling: TableSampling,
  columns: number[],
): Promise<SampledTable> {
  const { fraction, seed, keep: ids } = sampling;
  const keys = columns.map((column) => keyColumn(table, column));
  const [by] = keys;
  const matches = (
    await Promise.all(keys.map((within) => searchIds(job, table, { ids, seed, within, keptBy: by })))
  ).flat();
  const hashes = hashesIn(matches).filter((hash) => drawOfKey(seed, hash) >= fraction);
  return {
    table: await chosenRows(job, table, 'Sample the users', { fraction, seed, by, kept: [{ ...by, hashes }] }),
    kept: matches.map(({ id }) => id),
  };
}

const listEnds = defineTask('sample.listEnds', (task, ends: number[], { rows, columns }: Batch): Batch => {
  const batch = { rows, columns: ends.map((end) => columns[end]) };
  const nulls = batch.columns.flatMap((column) => (column.nulls ? [task.heap.view(column.nulls)] : []));
  return nulls.length > 0 ? rowsWhere(task, batch, (row) => nulls.every((flags) => !flags[row])) : batch;
});

const chooseEdgeRows = defineTask(
  'sample.edgeRows',
  (task, { index, ends, vertices }: { index: IdIndex; ends: number[]; vertices: Flags }, batch: Batch): Batch => {
    const flags = task.heap.view(vertices);
    const [sources, targets] = ends.map((end) => task.heap.view(lookUpIds(task, index, batch.columns[end])));
    return rowsWhere(task, batch, (row) => flags[sources[row]] && flags[targets[row]]);
  },
);

/** Treats the columns `ends` as a graph's edges, and keeps the rows of a forest-fire sample of that graph. */
export async function sampleAsEdges(
  job: Job,
  table: Table,
  sampling: TableSampling,
  ends: number[],
): Promise<SampledTable> {
  const { schema, partitions } = table;
  const edges = {
    schema: ['src', 'dst'].map((name, i) => ({ name, type: schema[ends[i]].type })),
    partitions: job.dataset({ name: 'List the ends', task: listEnds, shared: ends, partitions }).blocks,
  };
  const { structure } = await buildGraph(job, { edges, directed: true });
  const { vertices } = await selectSample(job, structure, { ...sampling, method: 'forest-fire' });
  const { blocks } = job.dataset({
    name: 'Keep the sampled edges',
    task: chooseEdgeRows,
    shared: { index: structure.vertices.index, ends, vertices: vertices![0] },
    partitions,
    retention: 'kept',
  });
  return { table: { schema, partitions: blocks }, kept: (await presentVertices(job, structure, sampling.keep)).ids };
}
