// Checks of an edge list that need more than the start of its text.
import type { Job } from '../../../engine/core/driver/job.ts';
import { SHOWS } from '../fields/evidence.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { readRows, type Rows } from '../read-table.ts';
import type { ReadSettings } from '../rows/read-options.ts';

interface NamedRows {
  name: string;
  rows: Rows;
}

/** The fewest and the most bytes that the line of a numbered edge is likely to have. */
const EDGE_BYTES = [4, 64];

/** Refuses a first line such as `5 7`, if 7 edges among 5 vertices follow it. It looks like any other edge. */
export async function refuseCountLine(job: Job, input: Input, rows: Rows, settings: ReadSettings): Promise<void> {
  if (!rows.layout || rows.layout.hasHeader || settings.skipRows !== undefined) return;
  const [first = [], ...rest] = rows.layout.firstRows;
  const ends = rest.flatMap((row) => row.slice(0, 2));
  if (![...first, ...ends].every((text) => /^\d+$/.test(text))) return;
  const [vertices, edges] = [Number(first[0]), Number(first.at(-1))];
  const { size } = input.parts[0];
  const isPlausible = edges >= 2 && size >= edges * EDGE_BYTES[0] && size <= edges * EDGE_BYTES[1] + 2 ** 16;
  const isSquare = first.length === 2 || first[0] === first[1];
  if (!isPlausible || !isSquare || ends.some((id) => Number(id) > vertices)) return;
  const inFull = { ...settings, scan: { ...settings.scan, isWhole: true } };
  const counted = rows.rows === undefined ? await readRows(job, input, 'edges', inFull) : rows;
  if (counted.rows! + counted.badRows! - 1 !== edges) return;
  const { line } = rows.layout.body;
  throw fileError(
    input.name,
    `${excerpt(first.join(' '))} could be an edge, or count the vertices and the edges beneath it. ` +
      `Skip it with { skipRows: ${line} }, or keep it with { src: 0, dst: 1 }. A file of METIS must be saved with a row for each edge.`,
    line,
  );
}

function idColumnsOf({ assignments }: Rows): number[] {
  return [...assignments.keys()].filter((column) => assignments[column].role !== undefined);
}

function findFloatAmongText(rows: Rows): string | undefined {
  const evidence = rows.evidence?.();
  const column = idColumnsOf(rows).find(
    (i) => rows.table.schema[i].type.kind === 'string' && (evidence?.[i].shows ?? 0) & SHOWS.floatId,
  );
  return column === undefined ? undefined : evidence![column].notable!.text;
}

function hasWholeIds(rows: Rows): boolean {
  const evidence = rows.evidence?.();
  return idColumnsOf(rows).some(
    (i) => rows.table.schema[i].type.kind !== 'string' || (evidence?.[i].shows ?? 0) & SHOWS.wholeId,
  );
}

function refuseFloatIds(own: NamedRows, other: NamedRows): void {
  const float = findFloatAmongText(own.rows);
  if (float === undefined || !hasWholeIds(other.rows)) return;
  throw fileError(
    own.name,
    `its ids are text, so ${excerpt(float)} would differ from the same number in ${other.name}, whose ids are read without a fraction. ` +
      'Write such ids without it, or put them in quotes to keep them as they are.',
  );
}

/** Refuses a `2.0` that stays text in one of a graph's files, and so would miss the `2` of the other. */
export function checkIdsAgree(job: Job, edges: NamedRows, vertices: NamedRows): void {
  const check = (): void => {
    refuseFloatIds(edges, vertices);
    refuseFloatIds(vertices, edges);
  };
  check();
  // The rest of a large file is known only once the job has read it.
  job.onSuccess(check);
}
