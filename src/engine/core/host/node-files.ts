import { randomUUID } from 'node:crypto';
import { open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { KindlingError, suggest } from '../common/errors.ts';
import { downloadFile, isUrl, memoizeAsync } from './download.ts';
import { checkWritable, SAMPLES_PREFIX, type FileRef, type FileStore, type ReadFile } from './host.ts';
import { writeOnDisk } from './node-drafts.ts';
import { createTemporaryFolder, withTemporaryFile } from './temporary-files.ts';

async function missingFile(name: string, path: string): Promise<KindlingError> {
  const neighbours = await readdir(dirname(path)).catch(() => []);
  const nearest = suggest(basename(path), neighbours);
  const advice = nearest.startsWith('Did you mean') ? nearest : 'Check its name and folder.';
  return new KindlingError(`There is no file "${name}" (looked for ${path}). ${advice}`);
}

async function openPath(name: string, path: string): Promise<FileRef> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  if (stats?.isDirectory()) return openFolder(name, path);
  if (!stats?.isFile()) throw await missingFile(name, path);
  const $fingerprint = [name, path, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join('\n');
  return { $fingerprint, name, size: Number(stats.size), content: path };
}

/** As in Spark, names that start with `_` or `.` are markers and checksums, not data. */
async function openFolder(name: string, path: string): Promise<FileRef> {
  const entries = (await readdir(path, { withFileTypes: true })).filter((entry) => !/^[_.]/.test(entry.name));
  const subfolder = entries.find((entry) => entry.isDirectory());
  if (subfolder)
    throw new KindlingError(`"${name}" has the folder "${subfolder.name}" in it. Read such folders one by one.`);
  if (entries.length === 0) throw new KindlingError(`"${name}" is a folder with no data files in it. Check its name.`);
  const names = entries.map((entry) => entry.name).sort();
  const parts = await Promise.all(names.map((part) => openPath(join(name, part), join(path, part))));
  const size = parts.reduce((total, part) => total + part.size, 0);
  return { $fingerprint: parts.map((part) => part.$fingerprint).join('\n'), name, size, content: path, parts };
}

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
  return {
    open(name) {
      if (isUrl(name)) return download(name);
      const isSample = name.startsWith(SAMPLES_PREFIX);
      return openPath(name, isSample ? join(samplesFolder, name.slice(SAMPLES_PREFIX.length)) : resolve(folder, name));
    },

    async write(name, mode, fill) {
      checkWritable(name);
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
