import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { withPlainNumbers } from '../../../engine/data/columns/plain-numbers.ts';
import { buildGraph, type GraphTables } from '../../../engine/graph/operators/build.ts';
import { fileError } from '../input/errors.ts';
import { FORMAT_NAMES } from '../input/format.ts';
import { openInput, type Input } from '../input/open.ts';
import { isTableFormat, readRows } from '../read-table.ts';
import { reportRoles } from '../rows/roles.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import { checkIdsAgree } from './check-edge-list.ts';
import { readEdgeList } from './edge-list.ts';
import type { GraphFile, GraphRead } from './graph-file.ts';
import { readMatrixMarket } from './matrix-market.ts';
import { readDocument } from './read-document.ts';

function readFormat(job: Job, input: Input, read: GraphRead): Promise<GraphFile> {
  const { format } = input;
  if (isTableFormat(format)) return readEdgeList(job, input, read);
  if (input.parts.length > 1)
    throw fileError(
      input.name,
      `these are several files, and one in ${FORMAT_NAMES[format]} is a whole graph. Name one of them.`,
    );
  return format === 'matrix-market' ? readMatrixMarket(job, input, read) : readDocument(job, input, format, read);
}

/** `basePath` is a folder above the edges, which says nothing of where the vertices are. */
export function verticesChoice({ basePath: _basePath, ...settings }: ReadSettings): ReadSettings {
  return settings;
}

export async function readGraphFile(job: Job, input: Input, read: GraphRead): Promise<GraphFile> {
  const file = await readFormat(job, input, read);
  if (read.vertices === undefined) return file;
  if (!file.rows) {
    throw fileError(
      input.name,
      `${FORMAT_NAMES[input.format]} lists its own vertices. Leave out the option vertices, and add columns with outerJoinVertices.`,
    );
  }
  // The two files share how values are written, but each has its own layout.
  const { encoding, mode, decimal, units, dateOrder, twoDigitYearStart, timeZone, nullValues, id, scan } =
    read.settings;
  const headerIfUnclear = file.rows.layout?.hasHeader ?? true;
  const settings = {
    encoding,
    mode,
    decimal,
    units,
    dateOrder,
    twoDigitYearStart,
    timeZone,
    scan,
    nullValues,
    id,
    headerIfUnclear,
    sheet: read.settings.vertexSheet,
  };
  const vertexRows = await readRows(
    job,
    await openInput(job, read.vertices, verticesChoice(read.settings)),
    'vertices',
    settings,
  );
  checkIdsAgree(job, { name: read.name, rows: file.rows }, { name: read.vertices, rows: vertexRows });
  return { ...file, vertices: vertexRows.table, vertexRows };
}

export async function readGraphTables(job: Job, read: GraphRead): Promise<GraphTables> {
  const input = await openInput(job, read.name, read.settings);
  const { edges, vertices, directed, rows, vertexRows } = await readGraphFile(job, input, read);
  if (rows && isTableFormat(input.format)) reportRoles(job, read.name, rows);
  if (vertexRows) reportRoles(job, read.vertices!, vertexRows);
  return {
    edges: withPlainNumbers(job, edges),
    vertices: vertices && withPlainNumbers(job, vertices),
    directed,
  };
}

export const readGraph = defineOperator('read.graph', async (job: Job, _: [], read: GraphRead) =>
  buildGraph(job, await readGraphTables(job, read)),
);
