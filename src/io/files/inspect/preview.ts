import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import type { Batch, Schema, Table } from '../../../engine/data/columns/types.ts';
import { shownReader } from '../../../engine/sql/browse/shown-values.ts';
import type { Input } from '../input/open.ts';
import type { Source } from '../input/source.ts';
import { readLines } from '../text/lines.ts';

export const PREVIEW_ROWS = 6;
export const PREVIEW_COLUMNS = 50;

const PREVIEW_BYTES = 2 ** 20;
const SHOWN_LINE_BYTES = 1000;

export interface Preview {
  columns: { name: string; type: string }[];
  rows: unknown[][];
}

const takeFirstRows = defineTask('files.preview', (task, schema: Schema, batch: Batch): unknown[][] => {
  const length = Math.min(batch.rows, PREVIEW_ROWS);
  const readers = schema.map(({ type }, i) => shownReader(task.heap, batch.columns[i], type, undefined));
  return Array.from({ length }, (_, row) => readers.map((valueAt) => valueAt(row)));
});

/** Reads a partition only if those before it had too few rows. */
export async function previewTable(job: Job, table: Table): Promise<Preview> {
  const schema = table.schema.slice(0, PREVIEW_COLUMNS);
  const rows: unknown[][] = [];
  for (const partition of table.partitions.slice(0, PREVIEW_ROWS)) {
    if (rows.length >= PREVIEW_ROWS) break;
    const first = job.dataset({ name: 'Preview', task: takeFirstRows, shared: schema, partitions: [partition] });
    rows.push(...(await job.summarize(first)).flat());
  }
  return {
    columns: schema.map(({ name, type }) => ({ name, type: typeName(type) })),
    rows: rows.slice(0, PREVIEW_ROWS),
  };
}

const takeFirstLines = defineTask('files.previewLines', async (task, _: undefined, source: Source) => {
  const { bytes, bounds } = await readLines(task, { source, from: 0, to: PREVIEW_BYTES });
  const count = bounds.length / 2;
  const rows = Array.from({ length: Math.min(count, PREVIEW_ROWS) }, (_row, i) => [
    new TextDecoder().decode(
      bytes.subarray(bounds[2 * i], Math.min(bounds[2 * i + 1], bounds[2 * i] + SHOWN_LINE_BYTES)),
    ),
  ]);
  return { rows, count, bytesRead: source.size <= PREVIEW_BYTES ? source.size : bounds.at(-1)! };
});

/** The first lines, and the number of all if they are as long as those of the first mebibyte. */
export async function previewLines(
  job: Job,
  { parts }: Input,
  size: number,
): Promise<{ preview: Preview; lines: number; isExact: boolean }> {
  const first = job.dataset({
    name: 'Preview',
    task: takeFirstLines,
    shared: undefined,
    partitions: [parts[0].source],
  });
  const [{ rows, count, bytesRead }] = await job.summarize(first);
  const isExact = bytesRead === size;
  return {
    preview: { columns: [{ name: 'value', type: 'string' }], rows },
    lines: isExact ? count : Math.round((count * size) / bytesRead),
    isExact,
  };
}
