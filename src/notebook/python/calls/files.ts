import type { Places } from '../../../engine/core/host/file-access.ts';
import { nameAt, pathOf } from '../files/paths.ts';
import { filesOf } from '../files/sampled-files.ts';
import type { CallContext } from './context.ts';
import { readerCalls } from './readers.ts';
import { writerCalls } from './writers.ts';

/** For `_kindling/files` and `pyspark/sql/readwriter`. */
export function fileCalls({ session }: CallContext): Record<string, unknown> {
  let known: Promise<Places> | undefined;
  const places = (): Promise<Places> => (known ??= filesOf(session).places());
  return {
    ...readerCalls(session),
    ...writerCalls(session),
    places,
    flush: () => filesOf(session).flush(),
    /** For a reader or a writer, which must find what Python has written so far. */
    async nameAt(path: string) {
      await filesOf(session).flush();
      return nameAt(await places(), path);
    },
    pathOf: async (name: string) => pathOf(await places(), name),
  };
}
