import { textOf } from '../../../io/files/fields/text-of.ts';
import { encodeRows, type FileParts } from '../../../io/files/write/encode-text.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { holdsKind, isNested } from '../../data/columns/data-types.ts';
import type { Batch, DataType, Schema, Table } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { valueText } from '../functions/value-text.ts';
import { csvHeading, csvLine, csvText } from './csv-text.ts';
import { inOrder, type SortOrder } from './pages.ts';

// CSV for a spreadsheet. Unlike `write.csv` it refuses no column, and need not be read back as the same table.

function fieldWriter(type: DataType): (value: Value) => string {
  if (holdsKind(type, 'object')) return (value) => csvText(valueText(value, type));
  const isText = type.kind === 'string' || isNested(type);
  return isText ? (value) => csvText(textOf(value, type)) : (value) => textOf(value, type);
}

const encode = defineTask('sql.spreadsheet', (task, schema: Schema, batch: Batch) => {
  const writers = schema.map(({ type }) => fieldWriter(type));
  return encodeRows(task, schema, batch, (values) =>
    csvLine(values.map((value, i) => (value === null ? '' : writers[i](value)))),
  );
});

export const spreadsheet = defineOperator(
  'table.download',
  async (job, [input]: [Plan<Table>], { order }: { order?: SortOrder }): Promise<FileParts> => {
    const { schema, partitions } = await inOrder(job, await job.lower(input), order);
    return [
      csvHeading(schema),
      ...job.dataset({ name: 'Write rows as text', task: encode, shared: schema, partitions }).blocks,
    ];
  },
);
