import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { isUrl, UnreachableError } from '../../engine/core/host/download.ts';
import { SAMPLES_PREFIX } from '../../engine/core/host/host.ts';
import { deleteCopiesExcept, editionOfCopy, keepCopy, MAX_COPY_BYTES, readCopy } from '../offline/published-copies.ts';
import { listAllNotebooks, type Origin } from '../persistence/notebook-store.ts';
import { fileBeside, isOwnHost, urlOf } from './published-addresses.ts';
import { downloadBlob, requireConsent } from './url-access.ts';

const MAX_PREFETCHED_FILES = 50;
const QUOTED_DATA_FILE =
  /(?<!\.write\.\w+\()(['"])([^'"\n]{1,200}\.(?:csv|tsv|tab|txt|dat|data|edges|json|jsonl|ndjson|parquet|gexf|graphml|gml|net|mtx|gz))\1/gi;

/** Downloads a file from beside a published notebook. Where the host cannot be reached, gives the last download. */
export async function downloadBeside({ address, published }: Origin, name: string): Promise<Blob> {
  const [notebook, file] = [urlOf(address), fileBeside(address, name)];
  if (!isOwnHost(file)) await requireConsent(file);
  try {
    const content = await downloadBlob(file.href);
    await keepCopy(notebook, file, content, fingerprint(published));
    return content;
  } catch (error) {
    const copy = error instanceof UnreachableError && (await readCopy(notebook, file));
    if (copy) return copy;
    throw error;
  }
}

/** On the app's own host, copies the data files that the published text names, so that even a first run can be offline. */
export async function prefetchBeside({ address, published }: Origin): Promise<void> {
  const [notebook, edition] = [urlOf(address), fingerprint(published)];
  if (!isOwnHost(notebook)) return;
  const quoted = new Set(Array.from(published.matchAll(QUOTED_DATA_FILE), (match) => match[2]));
  const names = [...quoted].filter((name) => !isUrl(name) && !name.startsWith(SAMPLES_PREFIX));
  for (const name of names.slice(0, MAX_PREFETCHED_FILES)) {
    const file = fileBeside(address, name);
    if ((await editionOfCopy(notebook, file)) === edition) continue;
    // The name may be that of an output, or of a file that the reader is to add.
    const content = await downloadBlob(file.href, { maxBytes: MAX_COPY_BYTES }).catch(() => undefined);
    if (content) await keepCopy(notebook, file, content, edition);
  }
}

/** Frees the copies that belong to notebooks which were deleted for good. */
export function deleteUnusedCopies(): Promise<void> {
  return deleteCopiesExcept(async () =>
    (await listAllNotebooks()).flatMap(({ origin }) => (origin ? urlOf(origin.address) : [])),
  );
}
