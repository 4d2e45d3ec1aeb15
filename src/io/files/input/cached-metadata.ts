import type { Dataset } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';

/**
 * One field, free of slices, of each of a dataset's blocks, kept apart from them. Every action lowers its readers again,
 * and must learn a file's columns without parsing it again when only what was built from it is still in memory.
 */
export async function remember<T, Key extends keyof T>(job: Planner, dataset: Dataset<T>, key: Key): Promise<T[Key][]> {
  const fields = job.procedure(
    dataset.name,
    async (procedure) => ((await procedure.summarize(dataset)) as T[]).map((block) => block[key]),
    { dataset, key },
  );
  return (await job.summarize(fields)) as T[Key][];
}
