import type { EngineClient } from '../../engine/core/cluster/engine-client.ts';
import type { StorageRequests } from '../../io/tables/service.ts';
import { callDocuments, embeddedStore } from './documents.ts';
import type { RecordHost } from './sample-records.ts';

/** A kernel's way to the records of stored samples. */
export function recordHostOf(engine: EngineClient): RecordHost {
  return {
    openFile: (name) => engine.manager.openFile(name),
    tables: () => engine.service<StorageRequests>().savedTables(),
    collections: () => callDocuments(engine, 'collections'),
    embeddedStore: () => embeddedStore(engine),
  };
}
