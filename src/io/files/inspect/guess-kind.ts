// Chooses what the import view offers first. Any file can be a table, so anything else needs strong evidence.
import { findByName } from '../../../engine/data/columns/column-roles.ts';
import type { Layout } from '../delimited/layout.ts';
import { findNamedEnds, hasStrongNames, wordsOf, type Candidate } from '../rows/role-names.ts';

/** What the import view offers to read a file as. */
export type FileKind = 'table' | 'graph' | 'ratings' | 'lines';

/** KONECT's first line, and those of SNAP. */
const GRAPH_COMMENT = /^(%\s*a?sym\b|#\s*((un)?directed graph|nodes:\s*\d+|FromNodeId))/i;
const EDGE_FILE = /(^|[^a-z])edge(s|_?list)([^a-z]|$)/i;
const RATINGS_FILE = /(^|[^a-z])ratings([^a-z]|$)/i;
const LOG_FILE = /\.log(\.\d+)?(\.gz)?$/i;
const TABLE_FILE = /\.(csv|tsv|tab)(\.gz)?$/i;

/** Columns that describe an edge. Any other, such as a subject or a delay, shows a table that is about something else. */
const EDGE_ATTRIBUTE =
  /^(_c0|id|key|label|type|kind|weight|count|value|sign|rating|distance|time|timeset|timestamp|date)$/i;
const VERTEX_WORD = /^(node|vertex|id|user|friend|neighbou?r|u|v)$/;
const PLAY_COUNT = /^(weight|plays|play_?count|listens)$/i;

const MAX_STARS = 10;
/** Fewer rows show no pattern. */
const MIN_ROWS = 10;

function share<T>(values: readonly T[], test: (value: T, i: number) => boolean): number {
  return values.filter(test).length / values.length;
}

/** Not sentences, times of day or measurements. */
function couldBeIds({ values = [] }: Candidate): boolean {
  return values.every(
    (text) => text.length <= 80 && !/^\d+:\d\d|^-?\d+\.\d*[1-9]$/.test(text) && text.split(' ').length <= 6,
  );
}

function hasNamedEnds(columns: Candidate[]): boolean {
  const pairs = findNamedEnds(columns);
  if (pairs.length !== 1) return false;
  const ends = pairs[0].map((field) => columns[field]);
  const others = columns.filter((column) => !ends.includes(column));
  if (!ends.every(couldBeIds) || (ends[0].holds === 'other') !== (ends[1].holds === 'other')) return false;
  if (/^(source,target|src,dst)$/i.test(ends.map(({ name }) => name).join())) return true;
  const nameVertices = ends.every(({ name }) => wordsOf(name).some((word) => VERTEX_WORD.test(word)));
  return (nameVertices || hasStrongNames('edges', columns)) && others.every(({ name }) => EDGE_ATTRIBUTE.test(name));
}

export function kindByNames(file: string, columns: Candidate[]): FileKind {
  const names = columns.map(({ name }) => name);
  const countsPlays =
    names.length === 3 &&
    findByName('user', names) === 0 &&
    findByName('item', names) === 1 &&
    PLAY_COUNT.test(names[2]);
  if (countsPlays || hasStrongNames('ratings', columns)) return 'ratings';
  return hasNamedEnds(columns) || (EDGE_FILE.test(file) && findNamedEnds(columns).length === 1) ? 'graph' : 'table';
}

/** Vertices come up again, on either side, but edges do not. Measurements and answers to a survey show one or the other. */
function looksLikeEdges(rows: string[][]): boolean {
  const [sources, targets] = [0, 1].map((field) => new Set(rows.map((row) => row[field])));
  const pairs = new Set(rows.map(([source, target]) => `${source}\n${target}`));
  const staysWithSource = share(rows, ([source], i) => source === rows[i - 1]?.[0]);
  const ids = new Set([...sources, ...targets]);
  const inBoth = share([...ids], (id) => sources.has(id) && targets.has(id));
  return (
    rows.length >= MIN_ROWS &&
    pairs.size >= 0.95 * rows.length &&
    share(rows, ([source, target]) => source === target) <= 0.02 &&
    // A list that is sorted by source may spend all its first rows on one hub.
    (sources.size === 1 || (staysWithSource >= 0.3 ? inBoth > 0 : inBoth >= 0.5))
  );
}

function kindByValues(file: string, columns: Candidate[], { firstRows, dialect }: Layout): FileKind {
  const [first, second, third, fourth] = columns as (Candidate | undefined)[];
  const areKeys = [first, second].every((column) => column && column.holds !== 'dates' && couldBeIds(column));
  if (!areKeys || columns.length > 4 || columns.slice(2).some(({ holds }) => holds === 'other')) return 'table';
  const isStars = (text: string): boolean =>
    Number(text) >= 0 && Number(text) <= MAX_STARS && Number.isInteger(Number(text) * 2);
  const isMarked = fourth?.holds === 'times' || dialect.separator === '::' || RATINGS_FILE.test(file);
  if (EDGE_FILE.test(file)) return 'graph';
  if (third?.values?.every(isStars) && isMarked) return 'ratings';
  return (!fourth || fourth.holds === 'times') && looksLikeEdges(firstRows) ? 'graph' : 'table';
}

/** Whether text has no columns. `layout` is absent if none was found. */
export function seemsPlainText(file: string, layout: Layout | undefined): boolean {
  if (TABLE_FILE.test(file)) return false;
  if (!layout) return LOG_FILE.test(file);
  const { names, firstRows, dialect, hasHeader } = layout;
  const isRagged = share(firstRows, (row) => row.length === firstRows[0].length) < 0.8;
  const isProse = names.length === 1 && share(firstRows, ([text]) => text.includes(' ')) > 0.5;
  return (
    isRagged || isProse || (LOG_FILE.test(file) && (dialect.separator === ' ' || !hasHeader || names.length === 1))
  );
}

/** Guesses from the layout that a file has when it is read as a list, with its columns in the file's order. */
export function kindByLayout(file: string, layout: Layout): FileKind {
  const { names, hasHeader, preamble, firstRows } = layout;
  if (/^%\s*bip\b/.test(preamble[0] ?? '')) return 'ratings';
  if (layout.dialect.endsInDictionary || preamble.some((line) => GRAPH_COMMENT.test(line))) return 'graph';
  const columns = layout.columns
    .toSorted((a, b) => a.field - b.field)
    .map(({ field, holds }) => ({ name: names[field], holds, values: firstRows.flatMap((row) => row[field] ?? []) }));
  const isNamed = hasHeader || names.some((name, field) => name !== `_c${field}`);
  return isNamed ? kindByNames(file, columns) : kindByValues(file, columns, layout);
}
