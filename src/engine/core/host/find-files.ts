// Turns a name into files in the same way on every host.
import { distance } from 'fastest-levenshtein';
import { KindlingError } from '../common/errors.ts';
import { formatCount } from '../common/format.ts';
import { groupBy } from '../common/group-by.ts';
import { childOf, isHidden, looksLikePattern, namesInList, parentOf, segmentsOf } from './file-names.ts';
import { NO_DATA_FILES, NOT_FOUND, type Entry, type FileTree } from './file-tree.ts';
import type { FileRef } from './host.ts';
import { refuseManagedTables } from './managed-tables.ts';
import type { PatternSegment } from './patterns.ts';

/** For the files and folders that one name makes the host look at. */
const MAX_ENTRIES = 100_000;
const MAX_NAMES_LISTED = 8;
const FILES_OPENED_AT_ONCE = 64;

interface Match {
  path: string;
  kind: Entry['kind'];
}

class Search {
  private entriesSeen = 0;
  /** The deepest folder in which a part of the pattern was looked for. */
  private reached: { folder: string; depth: number } | undefined;

  constructor(
    private readonly tree: FileTree,
    private readonly name: string,
  ) {}

  /** In the order of their characters' codes, which is the same on every computer. */
  private async list(folder: string): Promise<Entry[]> {
    const entries = await this.tree.list(folder);
    if ((this.entriesSeen += entries.length) > MAX_ENTRIES) {
      throw new KindlingError(
        `"${this.name}" covers more than the limit of ${formatCount(MAX_ENTRIES)} files and folders. Name a smaller folder.`,
      );
    }
    return entries.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  }

  async *match(path: string, segments: PatternSegment[], depth = 0): AsyncGenerator<Match> {
    const kind = await this.tree.kindOf(path);
    if (kind && segments.length === 0) yield { path, kind };
    if (kind !== 'folder' || segments.length === 0) return;
    if (depth > (this.reached?.depth ?? -1)) this.reached = { folder: path, depth };
    const [segment, ...rest] = segments;
    if (segment === '**') {
      const last = { matches: (entry: string) => !isHidden(entry) };
      for await (const found of this.match(path, rest.length > 0 ? rest : [last], depth))
        if (found.kind === 'file' || rest.length > 0) yield found;
      for (const entry of await this.list(path))
        if (entry.kind === 'folder' && !isHidden(entry.name))
          yield* this.match(childOf(path, entry.name), segments, depth);
    } else if ('literal' in segment) {
      yield* this.match(childOf(path, segment.literal), rest, depth + 1);
    } else {
      for (const entry of await this.list(path)) {
        if (!segment.matches(entry.name)) continue;
        if (rest.length === 0) yield { path: childOf(path, entry.name), kind: entry.kind };
        else yield* this.match(childOf(path, entry.name), rest, depth + 1);
      }
    }
  }

  async *filesBelow(folder: string): AsyncGenerator<string> {
    for (const { name, kind } of await this.list(folder)) {
      if (isHidden(name)) continue;
      if (kind === 'file') yield childOf(folder, name);
      else yield* this.filesBelow(childOf(folder, name));
    }
  }

  /** Lists what is where the pattern stopped matching, the names that are most like it first. */
  async nothingMatched(): Promise<KindlingError> {
    const folder = this.reached?.folder ?? '';
    const wanted = this.name.toLowerCase();
    const paths = (await this.tree.list(folder))
      .filter(({ name }) => !isHidden(name))
      .map(({ name, kind }) => childOf(folder, name) + (kind === 'folder' ? '/' : ''))
      .map((path) => ({ path, gap: distance(wanted, path.toLowerCase()) }))
      .sort((a, b) => a.gap - b.gap || (a.path < b.path ? -1 : 1));
    const nearest = paths.slice(0, MAX_NAMES_LISTED).map(({ path }) => `"${path}"`);
    const advice =
      paths.length > 0 ? `The nearest names are ${nearest.join(', ')}.` : `There are no files in "${folder || '.'}".`;
    return new KindlingError(`No file matches "${this.name}". ${advice}`, NOT_FOUND);
  }
}

/** The folders at the start of a pattern are taken as they are if they exist, even if one is named `data [old]`. */
async function literalStartOf(tree: FileTree, pattern: string): Promise<string> {
  let folder = parentOf(pattern);
  while (folder !== parentOf(folder) && (await tree.kindOf(folder)) !== 'folder') folder = parentOf(folder);
  return folder;
}

/** Keeps the first of the parts that are the same file. */
function distinct(parts: FileRef[]): FileRef[] {
  const byPlace = groupBy(parts, ({ name, content }) =>
    typeof content === 'string' ? content : segmentsOf(name).join('/'),
  );
  return Array.from(byPlace.values(), ([first]) => first);
}

function combine(name: string, content: FileRef['content'], parts: FileRef[]): FileRef {
  const size = parts.reduce((total, part) => total + part.size, 0);
  return { $fingerprint: parts.map((part) => part.$fingerprint).join('\n'), name, size, content, parts };
}

/** Opens a file, or else all the data files of a folder or of a pattern's matches, at any depth. */
export async function openInTree(tree: FileTree, name: string): Promise<FileRef> {
  const kind = await tree.kindOf(name);
  if (kind === 'file') return tree.openFile(name);
  if (!kind && !looksLikePattern(name)) throw await tree.missing(name);

  const search = new Search(tree, name);
  const start = kind ? name.replace(/(?<=.)\/+$/, '') : await literalStartOf(tree, name);
  const pattern = kind ? undefined : name.slice(start.length).replace(/^\/+/, '');
  const alternatives = pattern === undefined ? [[]] : (await import('./patterns.ts')).parsePattern(pattern);
  const roots = new Map<string, string>();
  for (const segments of alternatives) {
    for await (const { path, kind } of search.match(start, segments)) {
      if (kind === 'file') roots.set(path, parentOf(path));
      else for await (const file of search.filesBelow(path)) roots.set(file, path);
    }
  }
  await refuseManagedTables(tree, name, new Set([start, ...Array.from(roots.keys(), parentOf)]));
  if (roots.size === 0 && kind)
    throw new KindlingError(`"${name}" is a folder with no data files in it. Check its name.`, NO_DATA_FILES);
  if (roots.size === 0) throw await search.nothingMatched();

  const paths = [...roots.keys()].sort();
  const parts: FileRef[] = [];
  for (let i = 0; i < paths.length; i += FILES_OPENED_AT_ONCE) {
    const open = async (path: string): Promise<FileRef> => ({ ...(await tree.openFile(path)), root: roots.get(path) });
    parts.push(...(await Promise.all(paths.slice(i, i + FILES_OPENED_AT_ONCE).map(open))));
  }
  return { ...combine(name, tree.contentOf(name, parts), parts), pattern };
}

/** Opens each name of a list, in order. A file that several of them cover is read once. */
export async function openNames(name: string, open: (name: string) => Promise<FileRef>): Promise<FileRef> {
  const names = namesInList(name);
  if (names.length === 1) return open(names[0]);
  const opened: FileRef[] = [];
  for (const one of names) opened.push(await open(one));
  return combine(name, name, distinct(opened.flatMap((file) => file.parts ?? file)));
}
