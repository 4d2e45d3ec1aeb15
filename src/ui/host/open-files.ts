// Opens the user's files and the bundled samples, by name, folder or pattern.
import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { memoizeAsync } from '../../engine/core/host/download.ts';
import { NOT_FOUND } from '../../engine/core/host/file-tree.ts';
import { openInTree } from '../../engine/core/host/find-files.ts';
import type { FileRef } from '../../engine/core/host/host.ts';
import { contentOf } from '../persistence/disk-files.ts';
import { listFiles, withFolders, type UserFile } from '../persistence/user-files.ts';
import { flatTree } from './flat-tree.ts';

export function toFileRef(name: string, content: Blob, version: string): FileRef {
  return { $fingerprint: `${name}\n${version}`, name, size: content.size, content };
}

const SAMPLE_NAMES = Object.keys(import.meta.glob('/public/samples/**')).map((path) => path.slice('/public/'.length));

function missingSample(name: string, advice: string): KindlingError {
  return new KindlingError(`There is no file "${name}" among the samples. ${advice}`, NOT_FOUND);
}

const fetchSample = memoizeAsync(async (name) => {
  const response = await fetch(new URL(name, document.baseURI)).catch(() => undefined);
  // Some hosts answer an unknown path with the app's own page.
  if (response?.ok && !response.headers.get('content-type')?.includes('html'))
    return toFileRef(name, await response.blob(), 'bundled');
  const isKnown = SAMPLE_NAMES.includes(name);
  if (!isKnown) throw missingSample(name, suggest(name, SAMPLE_NAMES));
  throw missingSample(
    name,
    response ? 'Reload the page.' : 'It is not yet kept for use offline: connect and try again.',
  );
});

export const samples = flatTree(SAMPLE_NAMES, {
  openFile: fetchSample,
  missing: async (name) => missingSample(name, suggest(name, SAMPLE_NAMES)),
});

/** A host may serve more samples than the build has. Those open by their names, but no pattern finds them. */
export async function openSample(name: string): Promise<FileRef> {
  const isPlainPath = /^[\w-]+(\/[\w-]+)*(\.\w+)*$/.test(name);
  return isPlainPath && (await samples.kindOf(name)) !== 'folder' ? fetchSample(name) : openInTree(samples, name);
}

async function openStored(file: UserFile): Promise<FileRef> {
  return toFileRef(file.name, await contentOf(file), file.version);
}

export async function openUserFile(name: string): Promise<FileRef> {
  const [first] = await listFiles(name);
  if (first?.name === name) return openStored(first);
  const files = await listFiles('');
  const byName = new Map(files.map((file) => [file.name, file]));
  const tree = flatTree([...byName.keys()], {
    openFile: (path) => openStored(byName.get(path)!),
    async missing() {
      const names = withFolders(files).map((other) => other.name);
      const advice = names.length > 0 ? `${suggest(name, names)} Or drop` : 'Drop';
      return new KindlingError(`There is no file "${name}". ${advice} it on the page to add it.`, NOT_FOUND);
    },
  });
  return openInTree(tree, name);
}
