import { randomUUID } from 'node:crypto';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { KindlingError } from '../common/errors.ts';
import { downloadFile, isUrl, memoizeAsync } from './download.ts';
import { openInTree, openNames } from './find-files.ts';
import { checkWritable, isSample, SAMPLES_PREFIX, type FileRef, type FileStore, type ReadFile } from './host.ts';
import { refuseManagedTarget } from './managed-tables.ts';
import { nodeAccess } from './node-access.ts';
import { writeOnDisk } from './node-drafts.ts';
import { nodeTree, openPath } from './node-tree.ts';
import { createTemporaryFolder, withTemporaryFile } from './temporary-files.ts';

let downloadsFolder: Promise<string> | undefined;

function openUrl(name: string): Promise<FileRef> {
  return downloadFile(name, 'Check the address and the connection.', async (body) => {
    const path = join(await (downloadsFolder ??= createTemporaryFolder()), randomUUID());
    await writeFile(path, body).catch(async (error: unknown) => {
      await rm(path, { force: true });
      throw error;
    });
    return openPath(name, path);
  });
}

/** The file appears whole or not at all. */
export function writeWhole(path: string, content: Blob): Promise<void> {
  return withTemporaryFile(dirname(path), async (unfinished) => {
    await writeFile(unfinished, content.stream(), { flush: true });
    await rename(unfinished, path);
  });
}

/** Names are paths from `folder`, except that `samples/...` is the bundled data and a URL is downloaded once. */
export function nodeFiles(folder: string, samplesFolder: string): FileStore {
  const download = memoizeAsync(openUrl);
  const tree = nodeTree((name) =>
    name.startsWith(SAMPLES_PREFIX) ? join(samplesFolder, name.slice(SAMPLES_PREFIX.length)) : resolve(folder, name),
  );
  // A program reaches a folder's files through the folder, so `samples` is the bundled data too.
  const access = nodeAccess((name) =>
    isSample(name) ? join(samplesFolder, name.slice(SAMPLES_PREFIX.length)) : resolve(folder, name),
  );
  return {
    access: async () => access,
    open: (names) => openNames(names, (name) => (isUrl(name) ? download(name) : openInTree(tree, name))),

    async write(name, mode, fill) {
      checkWritable(name);
      await refuseManagedTarget(tree, name);
      return writeOnDisk(name, resolve(folder, name), mode, fill);
    },
  };
}

export const readNodeFile: ReadFile = async ({ name, content }, start, end) => {
  const handle = await open(content as string).catch((error: Error) => {
    throw new KindlingError(
      `"${name}" cannot be read (${error.message}). Check that it is there and that you may read it.`,
    );
  });
  try {
    const bytes = new Uint8Array(end - start);
    const { bytesRead } = await handle.read(bytes, 0, bytes.length, start);
    if (bytesRead < bytes.length) throw new KindlingError(`"${name}" changed while it was being read. Run this again.`);
    return bytes;
  } finally {
    await handle.close();
  }
};
