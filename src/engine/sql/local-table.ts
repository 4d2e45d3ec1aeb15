import { packColumn } from '../columns/build.ts';
import type { Batch, Schema, Table } from '../columns/types.ts';
import type { Value } from '../columns/values.ts';
import { defineTask } from '../executor/task.ts';
import { defineOperator } from '../plan/plan.ts';

interface Part {
  rows: number;
  columns: Value[][];
}

const packRows = defineTask('sql.packRows', (task, schema: Schema, { rows, columns }: Part): Batch => {
  task.rows = rows;
  return { rows, columns: schema.map((field, i) => packColumn(task, field.type, columns[i])) };
});

export const localTable = defineOperator(
  'createDataFrame',
  (job, _: [], { schema, parts }: { schema: Schema; parts: Part[] }): Table => ({
    schema,
    partitions: job.dataset({ name: 'Load rows', task: packRows, shared: schema, partitions: parts, retention: 'kept' })
      .blocks,
  }),
);
