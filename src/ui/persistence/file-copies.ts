// What adding and restoring need in order to keep a file or a folder beside another of the same name.
import { splitSampleName } from '../../engine/sampling/sample-names.ts';
import { describeOnDisk, isSameOnDisk } from './disk-files.ts';
import type { NewFile, UserFile } from './user-files.ts';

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

/** Compares the size, the time of the last change and the last bytes, and reads no more. */
async function looksTheSame(present: UserFile['content'], added: Blob): Promise<boolean> {
  const known = present instanceof File ? await describeOnDisk(present) : present;
  return !(known instanceof Blob) && added instanceof File && isSameOnDisk(known, await describeOnDisk(added));
}

/** Whether two files, or two folders, have the same names and contents. One that is read in place gets only a glance. */
export async function areSameFiles(
  present: UserFile[],
  added: NewFile[],
  { atAGlance = false } = {},
): Promise<boolean> {
  if (present.length !== added.length) return false;
  const contents = new Map(added.map(({ name, content }) => [name, content]));
  for (const { name, content } of present) {
    const other = contents.get(name);
    if (!other) return false;
    if (!(await (content instanceof Blob && !atAGlance ? haveSameBytes(content, other) : looksTheSame(content, other))))
      return false;
  }
  return true;
}

/** Puts `suffix` before the extensions, and before the mark of a sample, so that both keep their meaning. */
export function withFileSuffix(name: string, suffix: string): string {
  const [stem, mark] = splitSampleName(name);
  return mark ? stem + suffix + mark : name.replace(/(\.\w+)?(\.gz)?$/i, (extensions) => suffix + extensions);
}

/** A file or a folder's parts, moved from one name to another. */
export function renameFiles<F extends NewFile>(files: F[], from: string, to: string): F[] {
  return files.map((file) => ({ ...file, name: to + file.name.slice(from.length) }));
}
