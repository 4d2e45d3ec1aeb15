import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, Schema, Table } from '../../../engine/data/columns/types.ts';
import { textOf } from '../fields/text-of.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { inFile } from '../input/errors.ts';
import { refuseOtherShapes } from './other-shapes.ts';

const SAMPLED_PARTITIONS = 4;
const SAMPLED_ROWS = 200;

const firstRowsAsText = defineTask('files.firstRowsAsText', (task, schema: Schema, batch: Batch) => {
  const readers = schema.map(({ type }, i) => valueReader(task.heap, batch.columns[i], type));
  const rows = Array.from({ length: Math.min(batch.rows, SAMPLED_ROWS) }, (_, row) => {
    const values = readers.map((valueAt) => valueAt(row));
    const length = values.findLastIndex((value) => value !== null) + 1;
    return values.slice(0, length).map((value, i) => (value === null ? '' : textOf(value, schema[i].type)));
  });
  return { rows };
});

/** Checks records without names, such as JSON's arrays, as those of text without a header are checked. */
export async function checkUnnamedRecords(
  job: Job,
  name: string,
  purpose: 'edges' | 'ratings',
  { schema, partitions }: Table,
): Promise<void> {
  const first = job.dataset({
    name: `Inspect ${name}`,
    task: firstRowsAsText,
    shared: schema,
    partitions: partitions.slice(0, SAMPLED_PARTITIONS),
  });
  const rows = (await cachedMetadata(job, first, 'rows')).flat().slice(0, SAMPLED_ROWS);
  const isWhole = rows.length < SAMPLED_ROWS && partitions.length <= SAMPLED_PARTITIONS;
  inFile(name, () => refuseOtherShapes(purpose, { rows, isWhole }));
}
