import type { Job, Procedure } from '../../../engine/core/driver/job.ts';
import { randomId } from '../catalog/file-names.ts';
import type { Change, TableStore } from '../catalog/table-store.ts';
import type { StoreMethod, StoreRequest } from '../service.ts';

/** The table store as a lowering sees it, wherever the driver runs. */
export function storeOf(job: Job): Pick<TableStore, StoreMethod> {
  const methodNamed =
    (method: StoreMethod) =>
    (...args: unknown[]) =>
      job.callService('storage', { method, args } satisfies StoreRequest);
  return new Proxy({} as TableStore, { get: (_target, method) => methodNamed(method as StoreMethod) });
}

/** Runs stages for their effect on the nodes, or for what is there now: exactly once, and with nothing kept. */
export async function runOnce<T>(job: Job, name: string, work: (procedure: Procedure) => Promise<T>): Promise<T> {
  let outcome: Promise<T> | undefined;
  const run = (procedure: Procedure): Promise<void> => (outcome ??= work(procedure)).then(() => {});
  await job.summarize(job.procedure(name, run, randomId(), 'once'));
  return outcome!;
}

/** Has the store to itself during `work`. Whatever that writes and does not commit is removed. */
export async function withChange<T>(job: Job, name: string, work: (change: Change) => Promise<T>): Promise<T> {
  const change = await storeOf(job).begin(name);
  try {
    return await work(change);
  } finally {
    await storeOf(job).end(change.id);
  }
}
