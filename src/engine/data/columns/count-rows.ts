import type { Planner } from '../../core/driver/job.ts';
import { sumOf } from './concat.ts';
import type { Table } from './types.ts';

/** Computes the partitions, unless they are kept, and adds up their rows. */
export async function rowsIn(planner: Planner, partitions: Table['partitions']): Promise<number> {
  return sumOf((await planner.summarize(partitions)).map((batch) => batch.rows));
}
