import { KindlingError } from '../../engine/core/common/errors.ts';
import { isUrl, memoizeAsync } from '../../engine/core/host/download.ts';
import type { FileAccess } from '../../engine/core/host/file-access.ts';
import { looksLikePattern } from '../../engine/core/host/file-names.ts';
import { NOT_FOUND } from '../../engine/core/host/file-tree.ts';
import { openNames } from '../../engine/core/host/find-files.ts';
import { checkWritable, SAMPLES_PREFIX } from '../../engine/core/host/host.ts';
import type { FileRef, FileStore } from '../../engine/core/host/host.ts';
import { newCellId } from '../../notebook/cell.ts';
import type { Store } from '../common/store.ts';
import { haveSameBytes } from '../persistence/file-copies.ts';
import type { Origin } from '../persistence/notebook-store.ts';
import { deleteAbandonedSpills } from '../persistence/spill-space.ts';
import { findFiles, listFiles, mentionsFile } from '../persistence/user-files.ts';
import { openSample, openUserFile, toFileRef } from './open-files.ts';
import { deleteUnusedCopies, downloadBeside, prefetchBeside } from './published-files.ts';
import { downloadForCell } from './url-access.ts';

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
    // A server cannot be asked what a folder holds or a pattern matches, so those are always the reader's.
    return openUserFile(name).catch(async (ownError: Error) => {
      if (own || (await listFiles(`${name.replace(/\/$/, '')}/`)).length > 0) throw ownError;
      throw new KindlingError(
        looksLikePattern(name)
          ? `${ownError.message} A pattern cannot find the files beside a published notebook: list their names.`
          : `"${name}" is not among your files, so it was looked for beside the notebook. ${error.message}`,
        NOT_FOUND,
      );
    });
  });
}

function openOne(name: string): Promise<FileRef> {
  if (isUrl(name)) return current.download(name);
  if (name.startsWith(SAMPLES_PREFIX)) return openSample(name);
  return current.origin ? openForPublished(current.origin, name) : openUserFile(name);
}

/** Undefined until a program asks for it. Readers and writers wait for what that program has written. */
let access: Promise<FileAccess> | undefined;

export const fileStore: FileStore = {
  access: () =>
    (access ??= import('./file-access.ts').then(({ browserAccess }) =>
      browserAccess({ open: openOne, writer: () => current.notebook?.id, published: () => current.origin?.published }),
    )),

  async open(names) {
    await (await access)?.flush();
    return openNames(names, openOne);
  },

  async write(name, mode, fill) {
    checkWritable(name);
    await (await access)?.flush();
    const writer = current.notebook?.id;
    const { writeInBrowser } = await import('./file-drafts.ts');
    return writeInBrowser({ name, mode, writer }, fill);
  },
};
