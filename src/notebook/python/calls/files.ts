import type { Places } from '../../../engine/core/host/file-access.ts';
import { nameAt, pathOf } from '../files/paths.ts';
import { remoteAccess } from '../files/remote-access.ts';
import type { CallContext } from './context.ts';
import { readerCalls } from './readers.ts';
import { writerCalls } from './writers.ts';

/** For `_kindling/files` and `pyspark/sql/readwriter`. */
export function fileCalls({ session }: CallContext): Record<string, unknown> {
  const access = remoteAccess(session.engine);
  let known: Promise<Places> | undefined;
  const places = (): Promise<Places> => (known ??= access.places());
  return {
    ...readerCalls(session),
    ...writerCalls(session),
    places,
    flush: () => access.flush(),
    nameAt: async (path: string) => nameAt(await places(), path),
    pathOf: async (name: string) => pathOf(await places(), name),
  };
}
