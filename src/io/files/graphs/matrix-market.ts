import { countOf } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { plain } from '../../../engine/data/columns/build.ts';
import { LONG } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import { layoutOf, readDelimited } from '../delimited/read-delimited.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { splitRanges, MIN_SPLITS, type Range } from '../input/splits.ts';
import { TWO_KINDS_OF_VERTEX } from './edge-list.ts';
import type { GraphFile, GraphRead } from './graph-file.ts';

/** A lower bound, so that only a size that cannot fit is refused. */
const MIN_BYTES_PER_VERTEX = 16;

const numberVertices = defineTask('files.numberVertices', (task, _: undefined, { from, to }: Range): Batch => {
  const [ids, slice] = allocateArray(task, 'i32', to - from);
  for (let i = 0; i < ids.length; i++) ids[i] = from + i;
  return { rows: ids.length, columns: [plain(slice)] };
});

const findStrayIndex = defineTask('files.findStrayIndex', (task, size: number, { rows, columns }: Batch) => {
  for (const column of columns.slice(0, 2)) {
    const indexAt = valueReader(task.heap, column, LONG) as (row: number) => number;
    for (let row = 0; row < rows; row++)
      if (indexAt(row) < 1 || indexAt(row) > size) return { stray: `${indexAt(row)}` };
  }
  return { stray: undefined };
});

/** A sparse matrix: entry (i, j) is an edge from i to j, and every index is a vertex even if it has no entry. */
export async function readMatrixMarket(
  job: Job,
  input: Input,
  { name, settings, directed }: GraphRead,
): Promise<GraphFile> {
  const fixed = { sep: ' ', header: false, comment: '%', decimal: '.', scan: { isWhole: true } } as const;
  const request = { settings: { ...settings, ...fixed }, purpose: 'edges', hasSizeLine: true } as const;
  const { preamble, sizeLine = [] } = await layoutOf(job, input, request);
  const isSymmetric = /symmetric|hermitian/i.test(preamble[0]);
  if (sizeLine.length !== 3 || !sizeLine.every((text) => /^\d+$/.test(text))) {
    throw fileError(
      name,
      `its rows, columns and entries must be counted on the first line after the comments, but that is ${excerpt(sizeLine.join(' '))}.`,
    );
  }
  const [height, width, entries] = sizeLine.map(Number);
  const size = Math.max(height, width);
  if (height !== width && directed === undefined)
    throw fileError(name, `the matrix is not square: ${TWO_KINDS_OF_VERTEX}`);
  if (size * MIN_BYTES_PER_VERTEX > job.memoryBudget) {
    throw fileError(
      name,
      `it declares ${countOf(size, 'vertex', 'vertices')}, which is more than the memory budget holds.`,
    );
  }

  const rows = await readDelimited(job, input, request);
  if (rows.rows! + rows.badRows! !== entries) {
    throw fileError(
      name,
      `it declares ${countOf(entries, 'entry', 'entries')} but has ${rows.rows! + rows.badRows!}. It may have been cut short: download it again, or correct the count.`,
    );
  }
  const { partitions } = rows.table;
  const check = job.dataset({ name: 'Check the indices', task: findStrayIndex, shared: size, partitions });
  const stray = (await cachedMetadata(job, check, 'stray')).find((index) => index !== undefined);
  if (stray) throw fileError(name, `an entry has the index ${stray}, but indices run from 1 to ${size}. Correct it.`);
  const ids = job.dataset({
    name: 'Number the vertices',
    task: numberVertices,
    shared: undefined,
    partitions: splitRanges(1, size + 1, MIN_SPLITS),
  });
  return {
    edges: rows.table,
    vertices: { schema: [{ name: 'id', type: LONG }], partitions: ids.blocks },
    directed: directed ?? !isSymmetric,
    rows,
  };
}
