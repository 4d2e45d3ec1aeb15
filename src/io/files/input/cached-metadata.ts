import type { Dataset } from '../../../engine/core/driver/dataset.ts';
import type { Planner } from '../../../engine/core/driver/job.ts';

/**
 * Collects the property `key`, which must hold no slices, from each block of a dataset, and caches it separately. Every
 * action lowers its readers again, and this tells it a file's columns without another parse, even after the parsed
 * blocks were evicted.
 */
export async function cachedMetadata<T, Key extends keyof T>(
  job: Planner,
  dataset: Dataset<T>,
  key: Key,
): Promise<T[Key][]> {
  const fields = job.procedure(
    dataset.name,
    async (procedure) => ((await procedure.summarize(dataset)) as T[]).map((block) => block[key]),
    { dataset, key },
  );
  return (await job.summarize(fields)) as T[Key][];
}
