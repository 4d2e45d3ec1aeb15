import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { STRING } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import { blocksWith } from '../../../engine/data/columns/table-source.ts';
import type { Batch, Table } from '../../../engine/data/columns/types.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { fileError } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { readList } from '../read-list.ts';
import { areKeysChosen } from '../rows/roles.ts';
import { refuseCountLine } from './check-edge-list.ts';
import { withDictionariesAsColumns } from './edge-dictionaries.ts';
import type { GraphFile, GraphRead } from './graph-file.ts';

export const TWO_KINDS_OF_VERTEX =
  'its two columns number different things, such as users and items, so equal ids are not the same vertex. ' +
  'Read it with spark.read.ratings, or pass { directed: true } to join equal ids all the same.';

/** Collects the directions that a column names. It stops at the first value that is no direction. */
const findEdgeTypes = defineTask('files.edgeTypes', (task, column: number, { rows, columns }: Batch) => {
  const typeAt = valueReader(task.heap, columns[column], STRING);
  const types = new Set<string>();
  for (let row = 0; row < rows && !types.has('other'); row++) {
    const type = ((typeAt(row) as string | null) ?? 'directed').toLowerCase();
    types.add(type === 'directed' || type === 'undirected' ? type : 'other');
  }
  return { types: [...types] };
});

/** Gephi's edge files say Directed or Undirected in a column named Type. */
async function directionInTypeColumn(job: Job, name: string, table: Table): Promise<boolean | undefined> {
  const { schema } = table;
  const column = schema.findIndex((field) => field.name.toLowerCase() === 'type' && field.type.kind === 'string');
  if (column < 0) return undefined;
  const { blocks, positions } = blocksWith(job, table, [column]);
  const found = job.dataset({
    name: 'Find the direction',
    task: findEdgeTypes,
    shared: positions[0],
    partitions: blocks,
  });
  const types = new Set((await cachedMetadata(job, found, 'types')).flat());
  if (types.has('other')) return undefined;
  if (types.size < 2) return !types.has('undirected');
  throw fileError(
    name,
    `its column ${schema[column].name} marks some edges as directed and others as undirected. Choose for all of them with { directed: true } or { directed: false }.`,
  );
}

/** KONECT's first line is `% sym`, `% asym` or `% bip`, and SNAP's may be `# Undirected graph`. */
function directionInComments(name: string, [first = '']: string[]): boolean | undefined {
  if (/^%\s*bip\b/.test(first)) throw fileError(name, TWO_KINDS_OF_VERTEX, 1);
  if (/^(%\s*sym\b|#\s*undirected graph)/i.test(first)) return false;
  return /^#\s*directed graph/i.test(first) ? true : undefined;
}

/** A graph whose edges are the rows of a table in any format. */
export async function readEdgeList(
  job: Job,
  input: Input,
  { name, settings, directed }: GraphRead,
): Promise<GraphFile> {
  const rows = await readList(job, input, 'edges', settings);
  if (!areKeysChosen('edges', settings)) await refuseCountLine(job, input, rows, settings);
  const edges = rows.layout?.dialect.endsInDictionary
    ? await withDictionariesAsColumns(job, name, rows.table)
    : rows.table;
  directed ??=
    directionInComments(name, rows.layout?.preamble ?? []) ?? (await directionInTypeColumn(job, name, edges));
  return { edges, directed: directed ?? true, rows };
}
