import type { Job } from '../../engine/core/driver/job.ts';
import { defineOperator } from '../../engine/core/plan/plan.ts';
import { describeUnit } from './catalogue/overview.ts';
import type { StorageSettings } from './catalogue/settings.ts';
import { storeOf } from './client.ts';

export const listTables = defineOperator('storage.tables', async (job: Job) =>
  (await storeOf(job).list()).map(describeUnit),
);

export const dropTable = defineOperator(
  'storage.drop',
  (job, _: [], { name, ifExists }: { name: string; ifExists: boolean }) => storeOf(job).drop(name, ifExists),
);

export const configureStorage = defineOperator('storage.configure', (job, _: [], options: Partial<StorageSettings>) =>
  storeOf(job).configure(options),
);
