import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { holdsKind, isInterval, isNested } from '../../../engine/data/columns/data-types.ts';
import type { Batch, DataType, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { csvHeading, csvLine, csvText, type CsvRequest } from '../../../engine/sql/browse/browser.ts';
import { inOrder } from '../../../engine/sql/browse/dataframe-browser.ts';
import { bytesText } from '../../../engine/sql/values/binary-text.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import { valueText } from '../../../engine/sql/values/value-text.ts';
import { textOf } from '../fields/text-of.ts';
import { encodeRows, type FileParts, type TextLayout } from './encode.ts';

// CSV for a spreadsheet. Unlike `write.csv` it accepts every type of column, and need not read back as the same table.

function fieldWriter(type: DataType): (value: Value) => string {
  if (holdsKind(type, 'object')) return (value) => csvText(valueText(value, type));
  if (type.kind === 'binary') return (value) => csvText(bytesText(value as Uint8Array));
  const isText = type.kind === 'string' || isInterval(type) || isNested(type);
  return isText ? (value) => csvText(textOf(value, type)) : (value) => textOf(value, type);
}

const encode = defineTask('sql.spreadsheet', (task, layout: TextLayout, batch: Batch) => {
  const writers = layout.schema.map(({ type }) => fieldWriter(type));
  return encodeRows(task, layout, batch, (values) => csvLine(values, (value, i) => writers[i](value)));
});

export const spreadsheet = defineOperator(
  'table.download',
  async (job, [input]: [Plan<Table>], { order, timeZone }: CsvRequest & Zoned): Promise<FileParts> => {
    const { schema, partitions } = await inOrder(job, await job.lower(input), order);
    return [
      csvHeading(schema),
      ...job.dataset({ name: 'Write rows as text', task: encode, shared: { schema, timeZone }, partitions }).blocks,
    ];
  },
);
