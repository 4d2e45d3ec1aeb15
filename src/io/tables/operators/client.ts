import type { Job, Procedure } from '../../../engine/core/driver/job.ts';
import { randomId } from '../catalog/file-names.ts';
import type { StoreMethod, StoreRequest } from '../catalog/protocol.ts';
import type { Change, TableStore } from '../catalog/table-store.ts';

/** A proxy for the table store on the main thread, for operators to call from the driver. */
export function storeOf(job: Job): Pick<TableStore, StoreMethod> {
  const methodNamed =
    (method: StoreMethod) =>
    (...args: unknown[]) =>
      job.callService('storage', { method, args } satisfies StoreRequest);
  return new Proxy({} as TableStore, { get: (_target, method) => methodNamed(method as StoreMethod) });
}

/** Runs stages that change the nodes or read their present state: exactly once, and without caching the results. */
export async function runOnce<T>(job: Job, name: string, work: (procedure: Procedure) => Promise<T>): Promise<T> {
  let outcome: Promise<T> | undefined;
  const run = (procedure: Procedure): Promise<void> => (outcome ??= work(procedure)).then(() => {});
  await job.summarize(job.procedure(name, run, randomId(), 'once'));
  return outcome!;
}

/** Holds the store's lock during `work`. Files that it writes and does not commit are removed. */
export async function withChange<T>(job: Job, name: string, work: (change: Change) => Promise<T>): Promise<T> {
  const change = await storeOf(job).begin(name);
  try {
    return await work(change);
  } finally {
    await storeOf(job).end(change.id);
  }
}
