import { EmbeddedStore } from '../../../src/io/documents/embedded/embedded-store.ts';
import type { DocumentLog } from '../../../src/io/documents/host.ts';
import { ScratchLog } from '../../../src/notebook/export/scratch-log.ts';

const EMPTY_LOG: DocumentLog = {
  read: async () => ({ first: 1, last: 0, records: [] }),
  append: async () => false,
  collections: async () => [],
};

/** An empty store that writes nothing to disk. */
export function memoryStore(): EmbeddedStore {
  return new EmbeddedStore(new ScratchLog(EMPTY_LOG, () => {}));
}
