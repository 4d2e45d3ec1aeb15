import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { isUrl, memoizeAsync } from '../../engine/core/host/download.ts';
import { alreadyExists, checkWritable, SAMPLES_PREFIX } from '../../engine/core/host/host.ts';
import type { FileRef, FileStore } from '../../engine/core/host/host.ts';
import { Store } from '../common/store.ts';
import type { Origin } from '../persistence/notebook-store.ts';
import {
  partsOf,
  withFolders,
  findFile,
  saveFile,
  refreshFiles,
  userFiles,
  mentionsFile,
} from '../persistence/user-files.ts';
import { fileBeside, isOwnHost } from './published-addresses.ts';
import { downloadBlob, downloadForCell } from './url-access.ts';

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

const openUrl = memoizeAsync(async (name) => toFileRef(name, await downloadForCell(name), 'downloaded'));

async function openUserFile(name: string): Promise<FileRef> {
  const file = await findFile(name);
  if (file) return toFileRef(name, file.content, file.version);
  await refreshFiles();
  const parts = partsOf(name.replace(/\/$/, ''), userFiles.get()).map((part) =>
    toFileRef(part.name, part.content, part.version),
  );
  if (parts.length > 0) {
    const whole = new Blob(parts.map(({ content }) => content));
    return { ...toFileRef(name, whole, parts.map((part) => part.$fingerprint).join('\n')), parts };
  }
  const names = withFolders(userFiles.get()).map((other) => other.name);
  const advice = names.length > 0 ? `${suggest(name, names)} Or drop` : 'Drop';
  throw new KindlingError(`There is no file "${name}". ${advice} it on the page to add it.`);
}

/** Where the open notebook was published, or undefined if it is not a published one. */
export const publishedAt = new Store<Origin | undefined>(undefined);

const openOnOwnHost = memoizeAsync(async (url) => toFileRef(url, await downloadBlob(url), 'downloaded'));

/**
 * Opens a file for a published notebook. A name that appears in the published text means the author's file, next to the
 * notebook, even if the reader has one of that name. Any other name means the reader's file. If the preferred file is
 * missing, the other is used.
 */
async function openForPublished({ address, published }: Origin, name: string): Promise<FileRef> {
  const own = await findFile(name);
  const isAuthors = mentionsFile(published, name);
  if (own && (own.isWritten || !isAuthors)) return openUserFile(name);
  const url = fileBeside(address, name);
  return (isOwnHost(url) ? openOnOwnHost : openUrl)(url.href).catch((error: Error) => {
    if (own) return openUserFile(name);
    throw new KindlingError(
      `"${name}" is not among your files, so it was looked for beside the notebook. ${error.message}`,
    );
  });
}

export const fileStore: FileStore = {
  open(name) {
    if (isUrl(name)) return openUrl(name);
    if (name.startsWith(SAMPLES_PREFIX)) return openSample(name);
    const origin = publishedAt.get();
    return origin ? openForPublished(origin, name) : openUserFile(name);
  },

  /** Running a cell again may replace what a cell wrote, but never what the user added. */
  async write(name, content, { overwrite }) {
    checkWritable(name);
    if (!overwrite && (await findFile(name))?.isWritten === false) throw alreadyExists(name);
    if (partsOf(name, userFiles.get()).length > 0)
      throw new KindlingError(`"${name}" is a folder that you added. Remove it under Files, or write to another name.`);
    await saveFile(name, content, { isWritten: true });
  },
};
