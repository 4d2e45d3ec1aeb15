import { segmentsOf } from '../../engine/core/host/file-names.ts';
import type { Entry, FileTree } from '../../engine/core/host/file-tree.ts';

function resolve(path: string): string {
  return segmentsOf(path).join('/');
}

/** The folders that a list of files' full names implies. */
export function flatTree(
  names: readonly string[],
  { openFile, missing }: Pick<FileTree, 'openFile' | 'missing'>,
): FileTree {
  const files = new Map(names.map((name) => [resolve(name), name]));
  const folders = new Map([['', new Map<string, Entry['kind']>()]]);
  for (const name of names) {
    const segments = segmentsOf(name);
    segments.forEach((entry, depth) => {
      const folder = segments.slice(0, depth).join('/');
      if (!folders.has(folder)) folders.set(folder, new Map());
      folders.get(folder)!.set(entry, depth === segments.length - 1 ? 'file' : 'folder');
    });
  }
  return {
    kindOf: async (path) => (files.has(resolve(path)) ? 'file' : folders.has(resolve(path)) ? 'folder' : undefined),
    list: async (folder) => Array.from(folders.get(resolve(folder)) ?? [], ([name, kind]) => ({ name, kind })),
    openFile: async (path) => ({ ...(await openFile(files.get(resolve(path))!)), name: path }),
    resolve,
    contentOf: (_name, parts) => new Blob(parts.map(({ content }) => content)),
    missing,
  };
}
