// Which of the files that a name covers are read, and what the `key=value` folders above each one say.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { countOf } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { lastSegmentOf, parentOf, segmentsOf, shortName } from '../../../engine/core/host/file-names.ts';
import { NO_DATA_FILES } from '../../../engine/core/host/file-tree.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { splitSampleName } from '../../../engine/sampling/sample-names.ts';
import { fileError } from './errors.ts';

export interface FileChoice {
  pathGlobFilter?: string;
  recursiveFileLookup?: boolean;
  basePath?: string;
  /** For a reader that has no columns to give them. */
  ignoresKeys?: boolean;
  /** Takes any text, whatever it looks like, and skips the folders within that are not `key=value`. */
  likeSpark?: boolean;
}

export interface FolderKey {
  name: string;
  text: string | null;
}

export interface ChosenFile {
  file: FileRef;
  /** From the outermost folder in. Every file has the same names. */
  keys: FolderKey[];
}

export const NULL_KEY = '__HIVE_DEFAULT_PARTITION__';
const MAX_NAMES_LISTED = 5;

/** Spark escapes single characters, and pyarrow and DuckDB the bytes of UTF-8. */
function unescape(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    }
  });
}

export function keysIn(folders: string[]): FolderKey[] {
  return folders.flatMap((folder) => {
    const [, name, text] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    return name === undefined ? [] : { name: unescape(name), text: text === NULL_KEY ? null : unescape(text) };
  });
}

function rootOf(file: FileRef): string[] {
  return segmentsOf(file.root ?? parentOf(file.name));
}

/** Spark reads no folder within that is not `key=value`, and does not say so. */
function withoutSubfolders(job: Job, name: string, files: readonly FileRef[]): readonly FileRef[] {
  const isNested = (file: FileRef): boolean => {
    const inner = segmentsOf(parentOf(file.name)).slice(rootOf(file).length);
    return inner.length > 0 && !inner.some((folder) => folder.includes('='));
  };
  const [kept, skipped] = [files.filter((file) => !isNested(file)), files.filter(isNested)];
  if (skipped.length === 0) return files;
  const message =
    `${name}: as in Spark, the folders within it are not read, which leaves out ${countOf(skipped.length, 'file')} ` +
    `such as "${skipped[0].name}". Read them with a pattern such as "${name}/*", or with the option recursiveFileLookup.`;
  if (kept.length === 0) throw new KindlingError(message, NO_DATA_FILES);
  job.notifyOnce(message);
  return kept;
}

function keysOf(name: string, file: FileRef, basePath: string | undefined): FolderKey[] {
  const [folders, root] = [segmentsOf(parentOf(file.name)), rootOf(file)];
  const base = basePath === undefined ? root : segmentsOf(basePath);
  if (base.some((folder, i) => folder !== root[i])) {
    throw fileError(
      name,
      `basePath "${basePath}" does not hold "${file.name}". Give the folder above the key=value folders, as it is written there.`,
    );
  }
  if (folders.length > root.length && keysIn(folders.slice(base.length, root.length + 1)).length === 0) {
    throw new KindlingError(
      `"${file.root}" has the folder "${folders[root.length]}" in it. Read every folder with ` +
        '{ recursiveFileLookup: true }, or choose files with a pattern such as "*.csv".',
    );
  }
  return keysIn(folders.slice(base.length));
}

function checkLayout(name: string, chosen: ChosenFile[]): void {
  const layoutOf = ({ keys }: ChosenFile): string => keys.map((key) => `${key.name}=…`).join('/');
  const [first] = chosen;
  const odd = chosen.find((other) => layoutOf(other).toLowerCase() !== layoutOf(first).toLowerCase());
  if (odd) {
    const [one, other] = [first, odd].map(
      (one) => `"${one.file.name}" lies in ${layoutOf(one) || 'no key=value folder'}`,
    );
    throw fileError(
      name,
      `its folders conflict: ${one}, but ${other}. Choose files with a pattern or with the option pathGlobFilter, ` +
        'or ignore the keys with { recursiveFileLookup: true }.',
    );
  }
  const names = first.keys.map((key) => key.name.toLowerCase());
  const repeated = first.keys.find((_, i) => names.indexOf(names[i]) < i);
  if (repeated) throw fileError(first.file.name, `the key "${repeated.name}" is in two of its folders. Rename one.`);
}

/** As in Spark, the folders that a pattern or a list names give no columns, which is easy to miss. */
function noteUnreadKeys(job: Job, name: string, files: readonly FileRef[]): void {
  const roots = files.map(rootOf);
  const depth = roots[0].findIndex((folder, i) => folder.includes('=') && roots.some((root) => root[i] !== folder));
  if (depth < 0) return;
  const base = (files[0].name.startsWith('/') ? '/' : '') + (roots[0].slice(0, depth).join('/') || '.');
  job.notify(`${name}: folders such as ${roots[0][depth]} give no column. To get it, pass { basePath: '${base}' }.`);
}

/** The sample dial stores `best.sample-10pct.csv` beside `best.csv`. It is read only by a name that has its mark. */
function isStraySample(name: string, file: FileRef): boolean {
  const [, mark] = splitSampleName(file.name);
  return mark !== '' && !name.includes(/^.*?pct/.exec(mark)![0]);
}

async function filterFiles(name: string, found: readonly FileRef[], pattern?: string): Promise<readonly FileRef[]> {
  if (pattern === undefined) return found;
  const matches = (await import('../../../engine/core/host/patterns.ts')).nameFilter(pattern);
  const files = found.filter((file) => matches(lastSegmentOf(file.name)));
  if (files.length > 0) return files;
  const examples = found.slice(0, MAX_NAMES_LISTED).map((file) => `"${lastSegmentOf(file.name)}"`);
  throw fileError(
    name,
    `pathGlobFilter "${pattern}" leaves none of its ${countOf(found.length, 'file')}. It is matched with names such as ${examples.join(', ')}.`,
  );
}

export async function chooseFiles(job: Job, given: string, choice: FileChoice): Promise<ChosenFile[]> {
  const name = shortName(given);
  const opened = await job.openFile(given);
  const found = opened.parts?.filter((file) => !isStraySample(given, file)) ?? [opened];
  if (found.length === 0)
    throw fileError(
      name,
      `it has only results of samples, such as "${opened.parts![0].name}". Run at full size first.`,
    );
  const files = await filterFiles(name, found, choice.pathGlobFilter);
  if (choice.recursiveFileLookup) return files.map((file) => ({ file, keys: [] }));
  const chosen = (choice.likeSpark ? withoutSubfolders(job, name, files) : files).map((file) => ({
    file,
    keys: keysOf(name, file, choice.basePath),
  }));
  checkLayout(name, chosen);
  if (choice.basePath === undefined && !choice.ignoresKeys) noteUnreadKeys(job, name, files);
  return chosen;
}
