import { SampleRecords } from '../../../api/session/sample-records.ts';
import { browserLog } from '../../../io/documents/browser-log.ts';
import { EmbeddedStore } from '../../../io/documents/embedded/embedded-store.ts';
import type { StorageService } from '../../../io/tables/service.ts';
import { openUserFile } from '../../host/open-files.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface Stores {
  storage: StorageService;
  documents: EmbeddedStore;
  samples: SampleRecords;
}

/** The page's own way to the stored data, since a backup must work while the kernel is busy or stuck. */
export function openStores({ runner }: Workspace): Stores {
  const { storage } = runner.manager.services;
  const documents = new EmbeddedStore(browserLog);
  const samples = new SampleRecords({
    openFile: openUserFile,
    tables: () => storage.tables(),
    collections: () => documents.collections(),
    embeddedStore: async () => documents,
  });
  return { storage, documents, samples };
}
