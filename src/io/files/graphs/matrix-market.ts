import { countOf } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { packColumn, plain } from '../../../engine/data/columns/build.ts';
import { isNumeric, LONG } from '../../../engine/data/columns/data-types.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import { allocateArray } from '../../../engine/data/columns/scratch.ts';
import type { Batch, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { layoutOf, readDelimited } from '../delimited/read-delimited.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, fileError, inFile } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { splitRanges, MIN_SPLITS, type Range } from '../input/splits.ts';
import { TWO_KINDS_OF_VERTEX } from './edge-list.ts';
import type { GraphFile, GraphRead } from './graph-file.ts';
import { parseBanner, type MatrixKind } from './matrix-kind.ts';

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

const mirrorEntries = defineTask(
  'files.mirrorEntries',
  (task, { schema, negated }: { schema: Schema; negated: number[] }, { rows, columns }: Batch): Batch => {
    const readers = schema.map(({ type }, i) => valueReader(task.heap, columns[i], type));
    const offDiagonal = Array.from({ length: rows }, (_, row) => row).filter(
      (row) => readers[0](row) !== readers[1](row),
    );
    const mirrored = schema.map(({ type }, i) => {
      const values = offDiagonal.map(readers[i < 2 ? 1 - i : i]);
      const negate = (value: Value): Value => (value ? -(value as number) : value);
      return packColumn(task, type, negated.includes(i) ? values.map(negate) : values);
    });
    task.rows = offDiagonal.length;
    return { rows: task.rows, columns: mirrored };
  },
);

/** Adds the triangle that a skew-symmetric or Hermitian matrix does not store. */
function withMirrors(job: Job, name: string, { schema, partitions }: Table, { negates }: MatrixKind): Table {
  const negated = [...schema.keys()].filter((i) => negates[schema[i].name as keyof typeof negates]);
  if (negated.some((i) => !isNumeric(schema[i].type)))
    throw fileError(name, 'some of its entries are not numbers, so their signs cannot be changed. Correct them.');
  const mirrors = job.dataset({
    name: 'Mirror the entries',
    task: mirrorEntries,
    shared: { schema, negated },
    partitions,
  });
  return { schema, partitions: [...partitions, ...mirrors.blocks] };
}

/** A sparse matrix: entry (i, j) is an edge from i to j, and every index is a vertex even if it has no entry. */
export async function readMatrixMarket(
  job: Job,
  input: Input,
  { name, settings, directed }: GraphRead,
): Promise<GraphFile> {
  const fixed = { sep: ' ', header: false, comment: '%', decimal: '.', scan: { isWhole: true } } as const;
  const request = { settings: { ...settings, ...fixed }, purpose: 'edges', hasSizeLine: true } as const;
  const { preamble, sizeLine = [] } = await layoutOf(job, input, request);
  const kind = inFile(name, () => parseBanner(preamble[0]), 1);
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
  const parts = kind.isComplex ? ['src', 'dst', 'weight', 'imaginary'] : ['src', 'dst', 'weight'];
  const stored = {
    schema: rows.table.schema.map((field, i) => ({ ...field, name: parts[i] ?? field.name })),
    partitions,
  };
  const isMirrored = kind.isTriangle && !kind.isSymmetric && directed !== false;
  return {
    edges: isMirrored ? withMirrors(job, name, stored, kind) : stored,
    vertices: { schema: [{ name: 'id', type: LONG }], partitions: ids.blocks },
    directed: directed ?? !kind.isSymmetric,
    rows,
  };
}
