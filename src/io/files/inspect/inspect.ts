// Inspects a file for the import view. It reads the file exactly as a cell would, so the cell finds the results cached.
import { CancelledError, toErrorData, type ErrorData } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import { allocateZeros } from '../../../engine/data/columns/scratch.ts';
import type { Batch, Schema, Table } from '../../../engine/data/columns/types.ts';
import { indexIds } from '../../../engine/data/ids/id-index.ts';
import type { Structure } from '../../../engine/graph/graph.ts';
import { buildGraph } from '../../../engine/graph/operators/build.ts';
import { statisticsOf } from '../../../engine/graph/operators/tables.ts';
import type { EdgePartition } from '../../../engine/graph/partitions/edge-partition.ts';
import { shownReader } from '../../../engine/sql/browse/shown-values.ts';
import type { Layout } from '../delimited/layout.ts';
import { layoutOf } from '../delimited/read-delimited.ts';
import type { GraphRead } from '../graphs/graph-file.ts';
import { readGraphFile } from '../graphs/read-graph.ts';
import type { Format } from '../input/format.ts';
import { openInput, type Input } from '../input/open.ts';
import { isTableFormat, readRows, type Rows } from '../read-table.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Assignment, Purpose } from '../rows/roles.ts';
import { kindByLayout, kindByNames, type FileKind } from './guess-kind.ts';

interface Repeats {
  loops: number;
  /** Edges with the same source and target as an earlier one. */
  duplicates: number;
}

const countInPartition = defineTask('files.countRepeats', (task, _: undefined, partition: EdgePartition): Repeats => {
  const [sources, targets, offsets, localSources] = [
    partition.sources.vertices,
    partition.targets.vertices,
    partition.offsets,
    partition.localSources,
  ].map((slice) => task.heap.view(slice));
  // For each source, the last target that it had an edge to, plus 1.
  const [lastTarget] = allocateZeros(task, 'i32', sources.length);
  const repeats = { loops: 0, duplicates: 0 };
  for (let target = 0; target < targets.length; target++) {
    for (let edge = offsets[target]; edge < offsets[target + 1]; edge++) {
      const source = localSources[edge];
      if (sources[source] === targets[target]) repeats.loops++;
      if (lastTarget[source] === target + 1) repeats.duplicates++;
      lastTarget[source] = target + 1;
    }
  }
  task.rows = partition.edges;
  return repeats;
});

async function countRepeats(job: Job, { partitions }: Structure): Promise<Repeats> {
  const counts = await job.summarize(
    job.dataset({ name: 'Count loops and duplicates', task: countInPartition, shared: undefined, partitions }),
  );
  return {
    loops: sumOf(counts.map(({ loops }) => loops)),
    duplicates: sumOf(counts.map(({ duplicates }) => duplicates)),
  };
}

export interface InspectRequest extends GraphRead {
  /** Guessed if absent. */
  kind?: FileKind;
}

/** As much as could be learnt of a file before `problem`, if there is one. */
export interface Inspection {
  kind: FileKind;
  format?: Format;
  /** The file's own columns, and the roles that they were given. */
  names?: string[];
  assignments?: Assignment[];
  text?: { separator: string; hasHeader: boolean; firstRows: string[][] };
  preview?: { columns: { name: string; type: string }[]; rows: unknown[][]; totalRows: number };
  counts: Partial<
    Record<'rows' | 'edges' | 'vertices' | 'users' | 'items' | 'loops' | 'duplicates' | 'bad rows', number>
  >;
  directed?: boolean;
  /** A vertex column that is fit to show in place of the id. */
  label?: string;
  problem?: ErrorData;
}

const PREVIEW_ROWS = 6;
const PREVIEW_COLUMNS = 50;
const PURPOSES: Record<FileKind, Purpose> = { graph: 'edges', ratings: 'ratings', table: 'table' };

const takeFirstRows = defineTask('files.preview', (task, schema: Schema, batch: Batch): unknown[][] => {
  const length = Math.min(batch.rows, PREVIEW_ROWS);
  const readers = schema.map(({ type }, i) => shownReader(task.heap, batch.columns[i], type, undefined));
  return Array.from({ length }, (_, row) => readers.map((valueAt) => valueAt(row)));
});

async function preview(job: Job, table: Table, totalRows: number): Promise<Inspection['preview']> {
  const schema = table.schema.slice(0, PREVIEW_COLUMNS);
  const firstRows = job.dataset({
    name: 'Preview',
    task: takeFirstRows,
    shared: schema,
    partitions: table.partitions.slice(0, PREVIEW_ROWS),
  });
  const rows = (await job.summarize(firstRows)).flat().slice(0, PREVIEW_ROWS);
  return { columns: schema.map(({ name, type }) => ({ name, type: typeName(type) })), rows, totalRows };
}

/** Returns undefined if the file cannot be read for that purpose. The read itself reports why. */
function tryLayout(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<Layout | undefined> {
  return layoutOf(job, input, { settings, purpose }).catch(() => undefined);
}

async function guessKind(job: Job, input: Input, settings: ReadSettings): Promise<FileKind> {
  if (!isTableFormat(input.format)) return 'graph';
  if (input.format !== 'delimited')
    return kindByNames((await readRows(job, input, 'table', settings)).names) ?? 'table';
  const layout = await tryLayout(job, input, 'edges', settings);
  return layout ? kindByLayout(input.name, layout) : 'table';
}

/** Describes the guesses without the rows, so that the user can correct them even when the read fails. */
async function describeColumns(
  job: Job,
  input: Input,
  kind: FileKind,
  settings: ReadSettings,
): Promise<Partial<Inspection>> {
  if (!isTableFormat(input.format)) return {};
  if (input.format !== 'delimited') return { names: (await readRows(job, input, 'table', settings)).names };
  const layout =
    (await tryLayout(job, input, PURPOSES[kind], settings)) ?? (await tryLayout(job, input, 'table', settings));
  if (!layout) return {};
  const { names, columns, dialect, hasHeader, firstRows } = layout;
  return {
    names,
    assignments: columns,
    text: { separator: dialect.separator, hasHeader, firstRows: firstRows.slice(0, PREVIEW_ROWS) },
  };
}

function skippedIn(rows: Rows | undefined): Inspection['counts'] {
  return rows?.badRows ? { 'bad rows': rows.badRows } : {};
}

async function inspectGraph(job: Job, input: Input, read: GraphRead): Promise<Partial<Inspection>> {
  const { edges, vertices, directed, rows } = await readGraphFile(job, input, read);
  const graph = await buildGraph(job, { edges, vertices, directed });
  const facts = await statisticsOf(job, graph);
  const repeats = await countRepeats(job, graph.structure);
  const labels = facts.vertexColumns.filter(
    ({ name, type }) => /^(label|name|title)$/i.test(name) && type.kind === 'string',
  );
  return {
    assignments: rows?.assignments,
    preview: await preview(job, edges, facts.edges),
    counts: { edges: facts.edges, vertices: facts.vertices, ...repeats, ...skippedIn(rows) },
    directed,
    label: labels.at(0)?.name,
  };
}

async function countPairs(job: Job, table: Table): Promise<Inspection['counts']> {
  const distinct = async (name: string, column: number): Promise<number> =>
    (await job.summarize(indexIds(job, `Index the ${name} ids`, [{ table, column }]).index)).count;
  const ends = ['src', 'dst'].map((name, i) => ({ name, type: table.schema[i].type }));
  const pairs = await buildGraph(job, { edges: { schema: ends, partitions: table.partitions }, directed: true });
  const { duplicates } = await countRepeats(job, pairs.structure);
  return { users: await distinct('user', 0), items: await distinct('item', 1), duplicates };
}

async function inspectRows(
  job: Job,
  input: Input,
  kind: FileKind,
  settings: ReadSettings,
): Promise<Partial<Inspection>> {
  const rows = await readRows(job, input, PURPOSES[kind], settings);
  const pairs = kind === 'ratings' ? await countPairs(job, rows.table) : {};
  return {
    assignments: rows.assignments,
    preview: await preview(job, rows.table, rows.rows ?? rows.expectedRows!),
    counts: { rows: rows.rows, ...pairs, ...skippedIn(rows) },
  };
}

export const inspectFile = defineOperator(
  'inspect',
  async (job: Job, _: [], request: InspectRequest): Promise<Inspection> => {
    const { name, settings } = request;
    const found: Inspection = { kind: request.kind ?? 'table', counts: {} };
    try {
      const input = await openInput(job, name, settings);
      found.format = input.format;
      found.kind = request.kind ?? (await guessKind(job, input, settings));
      Object.assign(found, await describeColumns(job, input, found.kind, settings));
      const read =
        found.kind === 'graph' ? inspectGraph(job, input, request) : inspectRows(job, input, found.kind, settings);
      return { ...found, ...(await read) };
    } catch (error) {
      if (error instanceof CancelledError) throw error;
      return { ...found, problem: toErrorData(error) };
    }
  },
);
