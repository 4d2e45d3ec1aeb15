import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Batch, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import type { Zoned } from '../../../engine/sql/values/session-zone.ts';
import { jsonOf } from '../fields/text-of.ts';
import { checkColumns, encodeRows, type FileParts, type TextLayout } from './encode.ts';

const encodeJson = defineTask('files.encodeJson', (task, layout: TextLayout, batch: Batch) => {
  const { schema } = layout;
  const keys = schema.map(({ name }, i) => `${i === 0 ? '{' : ','}${JSON.stringify(name)}:`);
  const member = (value: Value, i: number): string => keys[i] + jsonOf(value, schema[i].type);
  return encodeRows(task, layout, batch, (values) => `${values.map(member).join('')}}\n`);
});

/** Writes JSON Lines. Nulls are written out, so that a column of only nulls is not lost. */
export const writeJson = defineOperator(
  'write.json',
  async (job, [input]: [Plan<Table>], { timeZone }: Zoned): Promise<FileParts> => {
    const { schema, partitions } = await job.lower(input);
    checkColumns(schema, 'JSON', { allowsNesting: true });
    return [
      ...job.dataset({ name: 'Write rows as JSON', task: encodeJson, shared: { schema, timeZone }, partitions }).blocks,
    ];
  },
);
