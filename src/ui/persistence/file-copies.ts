// What adding and restoring need in order to keep a file or a folder beside another of the same name.
import { splitSampleName } from '../../engine/sampling/sample-names.ts';
import type { NewFile } from './user-files.ts';

const COMPARED_BYTES = 4 * 2 ** 20;

export async function haveSameBytes(a: Blob, b: Blob): Promise<boolean> {
  if (a.size !== b.size) return false;
  for (let start = 0; start < a.size; start += COMPARED_BYTES) {
    const [left, right] = await Promise.all(
      [a, b].map((blob) => blob.slice(start, start + COMPARED_BYTES).arrayBuffer()),
    );
    if (indexedDB.cmp(left, right) !== 0) return false;
  }
  return true;
}

/** Whether two files, or two folders, have the same names and contents. */
export async function areSameFiles(a: NewFile[], b: NewFile[]): Promise<boolean> {
  if (a.length !== b.length) return false;
  const contents = new Map(b.map(({ name, content }) => [name, content]));
  for (const { name, content } of a) {
    if (!contents.has(name) || !(await haveSameBytes(content, contents.get(name)!))) return false;
  }
  return true;
}

/** Puts `suffix` before the extensions, and before the mark of a sample, so that both keep their meaning. */
export function withFileSuffix(name: string, suffix: string): string {
  const [stem, mark] = splitSampleName(name);
  return mark ? stem + suffix + mark : name.replace(/(\.\w+)?(\.gz)?$/i, (extensions) => suffix + extensions);
}

/** A file or a folder's parts, moved from one name to another. */
export function renameFiles(files: NewFile[], from: string, to: string): NewFile[] {
  return files.map((file) => ({ ...file, name: to + file.name.slice(from.length) }));
}
