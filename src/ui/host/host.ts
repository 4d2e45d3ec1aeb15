import { browserHost } from '../../workers/browser/host.ts';
import { fileStore } from './file-store.ts';
import { threads } from './threads.ts';
import { requireConsent } from './url-access.ts';

/** The page's workers, files and storage. */
export const host = browserHost(
  threads,
  fileStore,
  requireConsent,
  async () => (await import('./packages.ts')).packageLoader,
);
