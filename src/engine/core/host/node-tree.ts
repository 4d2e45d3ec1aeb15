import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { KindlingError, suggest } from '../common/errors.ts';
import { NOT_FOUND, type Entry, type FileTree } from './file-tree.ts';
import type { FileRef } from './host.ts';

async function kindAt(path: string): Promise<Entry['kind'] | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isDirectory() ? 'folder' : stats?.isFile() ? 'file' : undefined;
}

/** Follows a link, unless it leads back to a folder that holds it. A broken one is a file, which then fails to open. */
async function kindOfEntry(folder: string, entry: Dirent): Promise<Entry['kind'] | undefined> {
  if (!entry.isSymbolicLink()) return entry.isDirectory() ? 'folder' : 'file';
  const path = join(folder, entry.name);
  if ((await kindAt(path)) !== 'folder') return 'file';
  return join(await realpath(folder), sep).startsWith(join(await realpath(path), sep)) ? undefined : 'folder';
}

async function missingFile(name: string, path: string): Promise<KindlingError> {
  const neighbours = await readdir(dirname(path)).catch(() => []);
  const others = neighbours.filter((other) => other !== basename(path));
  const nearest = suggest(basename(path), others);
  const advice = nearest.startsWith('Did you mean') ? nearest : 'Check its name and folder.';
  return new KindlingError(`There is no file "${name}" (looked for ${path}). ${advice}`, NOT_FOUND);
}

export async function openPath(name: string, path: string): Promise<FileRef> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  if (!stats?.isFile()) throw await missingFile(name, path);
  const $fingerprint = [name, path, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join('\n');
  return { $fingerprint, name, size: Number(stats.size), content: path };
}

/** The disk, on which `locate` gives each name its absolute path. */
export function nodeTree(locate: (name: string) => string): FileTree {
  return {
    kindOf: (name) => kindAt(locate(name)),
    async list(name) {
      const folder = locate(name);
      const found = await readdir(folder, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return [];
        throw new KindlingError(`The folder "${name}" cannot be read (${error.message}). Check that you may read it.`);
      });
      const kinds = await Promise.all(found.map((entry) => kindOfEntry(folder, entry)));
      return kinds.flatMap((kind, i) => (kind ? { name: found[i].name, kind } : []));
    },
    openFile: (name) => openPath(name, locate(name)),
    resolve: (name) => locate(name).replaceAll(sep, '/'),
    contentOf: locate,
    missing: (name) => missingFile(name, locate(name)),
  };
}
