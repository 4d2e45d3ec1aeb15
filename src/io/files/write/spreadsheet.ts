import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { holdsKind, isNested } from '../../../engine/data/columns/data-types.ts';
import type { Batch, DataType, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { csvHeading, csvLine, csvText, type CsvRequest } from '../../../engine/sql/browse/browser.ts';
import { inOrder } from '../../../engine/sql/browse/dataframe-browser.ts';
import { valueText } from '../../../engine/sql/values/value-text.ts';
import { textOf } from '../fields/text-of.ts';
import { encodeRows, type FileParts } from './encode.ts';

// CSV for a spreadsheet. Unlike `write.csv` it accepts every type of column, and need not read back as the same table.

function fieldWriter(type: DataType): (value: Value) => string {
  if (holdsKind(type, 'object')) return (value) => csvText(valueText(value, type));
  const isText = type.kind === 'string' || isNested(type);
  return isText ? (value) => csvText(textOf(value, type)) : (value) => textOf(value, type);
}

const encode = defineTask('sql.spreadsheet', (task, schema: Schema, batch: Batch) => {
  const writers = schema.map(({ type }) => fieldWriter(type));
  return encodeRows(task, schema, batch, (values) => csvLine(values, (value, i) => writers[i](value)));
});

export const spreadsheet = defineOperator(
  'table.download',
  async (job, [input]: [Plan<Table>], { order }: CsvRequest): Promise<FileParts> => {
    const { schema, partitions } = await inOrder(job, await job.lower(input), order);
    return [
      csvHeading(schema),
      ...job.dataset({ name: 'Write rows as text', task: encode, shared: schema, partitions }).blocks,
    ];
  },
);
