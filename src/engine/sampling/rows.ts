// The ways to sample a table. Each gives kept blocks, with the rows in their order.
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

export interface Drawing {
  fraction: number;
  seed: number;
  /** Ids to keep whatever the draw, as text. */
  keep: readonly string[];
}

export interface SampledTable {
  table: Table;
  /** Those of `keep` that the table has. */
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

/** The same draw as that of `sample` with `by`. */
function drawOfKey(seed: number, hash: number): number {
  return uniformAt(seed, -1, hash);
}

/** A named id that was found, and the key that must be kept for it to stay. */
interface Find {
  id: string;
  hash: number;
}

interface Search {
  ids: readonly string[];
  seed: number;
  within: KeyColumn;
  /** Of the rows with an id, the one whose key here is drawn first is found. */
  keptBy: KeyColumn;
}

const findIds = defineTask('sample.findRows', (task, { ids, seed, within, keptBy }: Search, batch: Batch): Find[] => {
  const isText = within.type.kind === 'string';
  const possible = ids.filter((id) => isText || integerWrittenAs(id) !== undefined);
  const column = buildColumn(task, within.type, isText ? possible : possible.map(BigInt));
  const named = hashesOf(task, { rows: possible.length, columns: [column] }, { ...within, column: 0 });
  const idByHash = new Map(possible.map((id, i) => [named[i], id]));
  const [hashes, keys] = [hashesOf(task, batch, within), hashesOf(task, batch, keptBy)];
  const finds = new Map<string, Find>();
  for (let row = 0; row < batch.rows; row++) {
    const id = idByHash.get(hashes[row]);
    if (id !== undefined) noteFind(finds, { id, hash: keys[row] }, seed);
  }
  task.rows = batch.rows;
  return [...finds.values()];
});

function noteFind(finds: Map<string, Find>, find: Find, seed: number): void {
  const rival = finds.get(find.id);
  if (!rival || drawOfKey(seed, find.hash) < drawOfKey(seed, rival.hash)) finds.set(find.id, find);
}

async function search(job: Job, { partitions }: Table, shared: Search): Promise<Find[]> {
  if (shared.ids.length === 0) return [];
  const found = job.dataset({ name: 'Look for named ids', task: findIds, shared, partitions, retention: 'kept' });
  const finds = new Map<string, Find>();
  for (const find of (await job.summarize(found)).flat()) noteFind(finds, find, shared.seed);
  return [...finds.values()];
}

interface RowChoice {
  fraction: number;
  seed: number;
  /** Without it, a row is drawn by its position in the whole table. */
  by: KeyColumn | undefined;
  kept: (KeyColumn & { hashes: number[] })[];
}

const chooseRows = defineTask(
  'sample.rows',
  (task, { fraction, seed, by, kept }: RowChoice, { batch, firstRow }: { batch: Batch; firstRow: number }): Batch => {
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

async function chosenRows(job: Job, table: Table, name: string, choice: RowChoice): Promise<Table> {
  const firstRows = choice.by
    ? []
    : startsOf(await job.summarize(job.procedure('Count the rows', countRows, table.partitions)));
  const { blocks } = job.dataset({
    name,
    task: chooseRows,
    shared: { ...choice, kept: choice.kept.filter(({ hashes }) => hashes.length > 0) },
    partitions: table.partitions.map((batch, p) => ({ batch, firstRow: firstRows[p] ?? 0 })),
    retention: 'kept',
  });
  return { schema: table.schema, partitions: blocks };
}

function keyColumn({ schema }: Table, column: number): KeyColumn {
  return { column, type: schema[column].type };
}

function hashesIn(finds: Find[]): number[] {
  return [...new Set(finds.map(({ hash }) => hash))].sort((a, b) => a - b);
}

/** Also keeps every row that has a named id in one of `idColumns`. */
export async function sampleByRow(
  job: Job,
  table: Table,
  drawing: Drawing,
  idColumns: number[],
): Promise<SampledTable> {
  const { fraction, seed, keep: ids } = drawing;
  const keys = idColumns.map((column) => keyColumn(table, column));
  const finds = await Promise.all(keys.map((key) => search(job, table, { ids, seed, within: key, keptBy: key })));
  const kept = keys.map((key, i) => ({ ...key, hashes: hashesIn(finds[i]) }));
  return {
    table: await chosenRows(job, table, 'Sample the rows', { fraction, seed, by: undefined, kept }),
    kept: finds.flat().map(({ id }) => id),
  };
}

/** Whole users. A named user is kept, and for a named item so is one user who rated it. */
export async function sampleByUser(job: Job, table: Table, drawing: Drawing, columns: number[]): Promise<SampledTable> {
  const { fraction, seed, keep: ids } = drawing;
  const keys = columns.map((column) => keyColumn(table, column));
  const [by] = keys;
  const finds = (await Promise.all(keys.map((within) => search(job, table, { ids, seed, within, keptBy: by })))).flat();
  const hashes = hashesIn(finds).filter((hash) => drawOfKey(seed, hash) >= fraction);
  return {
    table: await chosenRows(job, table, 'Sample the users', { fraction, seed, by, kept: [{ ...by, hashes }] }),
    kept: finds.map(({ id }) => id),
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

/** The rows that are edges of a forest-fire sample of the graph that the columns `ends` make. */
export async function sampleAsEdges(job: Job, table: Table, drawing: Drawing, ends: number[]): Promise<SampledTable> {
  const { schema, partitions } = table;
  const edges = {
    schema: ['src', 'dst'].map((name, i) => ({ name, type: schema[ends[i]].type })),
    partitions: job.dataset({ name: 'List the ends', task: listEnds, shared: ends, partitions }).blocks,
  };
  const { structure } = await buildGraph(job, { edges, directed: true });
  const { vertices } = await selectSample(job, structure, { ...drawing, method: 'forest-fire' });
  const { blocks } = job.dataset({
    name: 'Keep the sampled edges',
    task: chooseEdgeRows,
    shared: { index: structure.vertices.index, ends, vertices: vertices![0] },
    partitions,
    retention: 'kept',
  });
  return { table: { schema, partitions: blocks }, kept: (await presentVertices(job, structure, drawing.keep)).ids };
}
