import { sumOf } from '../columns/concat.ts';
import type { Table } from '../columns/types.ts';
import { defineOperator, type Plan } from '../plan/plan.ts';

export const collectRows = defineOperator('collect', (job, [input]: [Plan<Table>]) => job.lower(input));

export const schemaOf = defineOperator(
  'schema',
  async (job, [input]: [Plan<Table>]) => (await job.lower(input)).schema,
);

export const countRows = defineOperator('count', async (job, [input]: [Plan<Table>]) => {
  const batches = await job.summarize((await job.lower(input)).partitions);
  return sumOf(batches.map((batch) => batch.rows));
});
