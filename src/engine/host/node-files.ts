import { randomUUID } from 'node:crypto';
import { link, mkdir, open, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { KindlingError } from '../errors.ts';
import type { FileRef, FileStore, ReadFile } from './host.ts';

const SAMPLES_PREFIX = 'samples/';

/** Names are paths from `folder`, except that `samples/...` is the bundled data. */
export function nodeFiles(folder: string, samplesFolder: string): FileStore {
  async function openFile(name: string): Promise<FileRef> {
    const isSample = name.startsWith(SAMPLES_PREFIX);
    const path = isSample ? join(samplesFolder, name.slice(SAMPLES_PREFIX.length)) : resolve(folder, name);
    const stats = await stat(path, { bigint: true }).catch(() => undefined);
    if (!stats?.isFile()) {
      throw new KindlingError(`There is no file "${name}" (looked for ${path}). Check its name and folder.`);
    }
    const $fingerprint = [name, path, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join('\n');
    return { $fingerprint, name, size: Number(stats.size), content: path };
  }

  async function write(name: string, content: Blob, { overwrite }: { overwrite: boolean }): Promise<void> {
    const path = resolve(folder, name);
    const unfinished = `${path}.${randomUUID()}.tmp`;
    await mkdir(dirname(path), { recursive: true });
    try {
      await writeFile(unfinished, content.stream());
      // Unlike a rename, a link fails if the name is taken.
      await (overwrite ? rename : link)(unfinished, path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      throw new KindlingError(`"${name}" already exists. Choose another name, or pass { mode: 'overwrite' }.`);
    } finally {
      await rm(unfinished, { force: true });
    }
  }

  return { open: openFile, write };
}

export const readNodeFile: ReadFile = async ({ name, content }, start, end) => {
  const handle = await open(content as string);
  try {
    const bytes = new Uint8Array(end - start);
    const { bytesRead } = await handle.read(bytes, 0, bytes.length, start);
    if (bytesRead < bytes.length) throw new KindlingError(`"${name}" changed while it was being read. Run this again.`);
    return bytes;
  } finally {
    await handle.close();
  }
};
