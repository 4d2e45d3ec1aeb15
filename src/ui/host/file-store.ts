import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { isUrl, memoizeAsync } from '../../engine/core/host/download.ts';
import { checkWritable, SAMPLES_PREFIX } from '../../engine/core/host/host.ts';
import type { FileRef, FileStore } from '../../engine/core/host/host.ts';
import { newCellId } from '../../notebook/cell.ts';
import type { Store } from '../common/store.ts';
import { contentOf } from '../persistence/disk-files.ts';
import { haveSameBytes } from '../persistence/file-copies.ts';
import type { Origin } from '../persistence/notebook-store.ts';
import { deleteAbandonedSpills } from '../persistence/spill-space.ts';
import { findFiles, mentionsFile, refreshFiles, userFiles, withFolders } from '../persistence/user-files.ts';
import { deleteUnusedCopies, downloadBeside, prefetchBeside } from './published-files.ts';
import { downloadForCell } from './url-access.ts';

function toFileRef(name: string, content: Blob, version: string): FileRef {
  return { $fingerprint: `${name}\n${version}`, name, size: content.size, content };
}

const openSample = memoizeAsync(async (name) => {
  const isPlainPath = /^[\w-]+(\/[\w-]+)*(\.\w+)*$/.test(name);
  const response = isPlainPath ? await fetch(new URL(name, document.baseURI)).catch(() => undefined) : undefined;
  // Some hosts answer an unknown path with the app's own page.
  if (response?.ok && !response.headers.get('content-type')?.includes('html'))
    return toFileRef(name, await response.blob(), 'bundled');
  const advice =
    isPlainPath && !response ? 'It is not yet kept for use offline: connect and try again.' : 'Check its name.';
  throw new KindlingError(`There is no file "${name}" among the samples. ${advice}`);
});

export async function openUserFile(name: string): Promise<FileRef> {
  const found = await findFiles(name.replace(/\/$/, ''));
  const parts = await Promise.all(found.map(async (file) => toFileRef(file.name, await contentOf(file), file.version)));
  if (parts[0]?.name === name) return parts[0];
  if (parts.length > 0) {
    const whole = new Blob(parts.map(({ content }) => content));
    return { ...toFileRef(name, whole, parts.map((part) => part.$fingerprint).join('\n')), parts };
  }
  await refreshFiles();
  const names = withFolders(userFiles.get()).map((other) => other.name);
  const advice = names.length > 0 ? `${suggest(name, names)} Or drop` : 'Drop';
  throw new KindlingError(`There is no file "${name}". ${advice} it on the page to add it.`);
}

interface OpenNotebook {
  readonly id: string | undefined;
  readonly origin: Store<Origin | undefined>;
}

/** The notebook that cells run in, and what it has downloaded. Each file is downloaded once, so that all cells agree. */
class NotebookFiles {
  readonly origin: Origin | undefined;
  readonly requested = new Set<string>();
  /** The files that came from beside a published notebook. */
  readonly published = new Map<string, Blob>();

  constructor(readonly notebook?: OpenNotebook) {
    this.origin = notebook?.origin.get();
  }

  readonly download = memoizeAsync(async (name) => {
    this.requested.add(name);
    const content = await (isUrl(name) ? downloadForCell(name) : downloadBeside(this.origin!, name));
    if (!isUrl(name)) this.published.set(name, content);
    return toFileRef(name, content, newCellId());
  });
}

let current = new NotebookFiles();

/**
 * Call this when a notebook opens, and when its origin changes. Another notebook, or another published text, downloads
 * its data afresh. Gives the names of the files that may have changed.
 */
export function serveFilesTo(notebook: OpenNotebook): Iterable<string> {
  const [before, origin] = [current, notebook.origin.get()];
  if (notebook === before.notebook && origin?.published === before.origin?.published) return [];
  current = new NotebookFiles(notebook);
  if (origin) void prefetchBeside(origin);
  void deleteUnusedCopies();
  // Where storage is blocked there is nothing to delete.
  deleteAbandonedSpills().catch(() => {});
  return before.requested;
}

/** Downloads again the published data that cells have read. If any has changed, gives the names that may have. */
export async function refreshPublishedFiles(): Promise<string[]> {
  const before = current;
  for (const [name, content] of before.published) {
    if (await haveSameBytes(content, await downloadBeside(before.origin!, name))) continue;
    if (current !== before) break;
    current = new NotebookFiles(before.notebook);
    return [...before.requested];
  }
  return [];
}

/**
 * Opens a file for a published notebook. A name that appears in the published text means the author's file, next to the
 * notebook, even if the reader has one of that name. Any other name means the reader's file. If the preferred file is
 * missing, the other is used.
 */
async function openForPublished({ published }: Origin, name: string): Promise<FileRef> {
  const { download } = current;
  const [own] = await findFiles(name);
  if (own && (own.isWritten || !mentionsFile(published, name))) return openUserFile(name);
  return download(name).catch((error: Error) => {
    if (own) return openUserFile(name);
    throw new KindlingError(
      `"${name}" is not among your files, so it was looked for beside the notebook. ${error.message}`,
    );
  });
}

export const fileStore: FileStore = {
  open(name) {
    if (isUrl(name)) return current.download(name);
    if (name.startsWith(SAMPLES_PREFIX)) return openSample(name);
    return current.origin ? openForPublished(current.origin, name) : openUserFile(name);
  },

  async write(name, mode, fill) {
    checkWritable(name);
    const writer = current.notebook?.id;
    const { writeInBrowser } = await import('./file-drafts.ts');
    return writeInBrowser({ name, mode, writer }, fill);
  },
};
