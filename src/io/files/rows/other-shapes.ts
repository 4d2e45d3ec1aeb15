// Recognises files that are not a list of edges or ratings, but whose first two columns could be read as one.
import { meansMissing } from '../fields/evidence.ts';
import { parseDouble } from '../fields/numbers.ts';
import { excerpt, literal, Unreadable } from '../input/errors.ts';

/** A file's first records, as text. */
export interface FirstRows {
  rows: string[][];
  /** Whether they are all that the file has. */
  isWhole: boolean;
}

type ListOf = 'edges' | 'ratings';

export const ROW_FOR_EACH_EDGE = 'Save it with a row for each edge, as write_edgelist does in NetworkX and igraph.';
const MAX_UNNAMED_COLUMNS = 5;
const MAX_COLUMNS_COMPARED = 12;
const MIN_RAGGED_SHARE = 0.2;
const ARROW = /^[-<=>→↔]+$/;

const numberIn = (text: string): number => parseDouble(text, '.') ?? parseDouble(text, ',') ?? NaN;
const isNumber = (text: string): boolean => !Number.isNaN(numberIn(text));
const isWhole = (text: string): boolean => /^\d+$/.test(text);
const isCell = (text: string): boolean => isNumber(text) || meansMissing(text) || /^(true|false|x)$/i.test(text);
const isText = (values: string[]): boolean => !values.some(isNumber);
const areDistinct = (texts: string[]): boolean => new Set(texts).size === texts.length;
const columnOf = (rows: string[][], field: number): string[] => rows.map((row) => row[field] ?? '');

function refusal(purpose: ListOf, cause: string, first = 0, second = 1): Unreadable {
  const [one, other] = purpose === 'edges' ? ['src', 'dst'] : ['user', 'item'];
  const row = purpose === 'edges' ? 'an edge' : 'a rating';
  return new Unreadable(
    `${cause} If each row is ${row}, choose its columns, counting from 0, as in { ${one}: ${first}, ${other}: ${second} }.`,
  );
}

/** Refuses a matrix whose first record names the vertices that start its other records. */
export function refuseLabelledMatrix({ rows: [header, ...rows], isWhole: isAll }: FirstRows): void {
  if (rows.length < 2) return;
  const labels = header.slice(-(rows[0].length - 1));
  // R puts an X before a name that starts with a digit, and calls unnamed columns V1, V2 and so on.
  const known = new Set(labels.flatMap((label) => [label, label.replace(/^[VX](?=\d)/, '')]));
  const isSquare = isAll ? rows.length === labels.length : rows.length <= labels.length;
  if (!isSquare || !areDistinct(labels) || !areDistinct(columnOf(rows, 0))) return;
  if (isNumber(header[0]) && header.length === rows[0].length && labels.length < 3) return;
  if (!rows.every(([label, ...cells]) => known.has(label) && cells.every(isCell))) return;
  const corner = (header.length === rows[0].length && header[0]) || '_c0';
  const isPrefixed = rows.some(([label]) => !labels.includes(label));
  const unprefixed = isPrefixed
    ? `.selectExpr('src', "regexp_replace(dst, '^[VX](?=[0-9])', '') AS dst", 'weight')`
    : '';
  throw new Unreadable(
    'this looks like an adjacency matrix. If it is a list of edges after all, choose their columns with the options src and dst. ' +
      'Otherwise make its cells into edges, leaving out vertices that have none, with Graph.fromEdges(' +
      `spark.read.load(name, { header: true }).withColumnRenamed(${literal(corner)}, 'src').unpivot('src', undefined, 'dst', 'weight').filter('weight != 0')${unprefixed}).`,
  );
}

function isBareMatrix({ rows, isWhole: isAll }: FirstRows): boolean {
  const size = rows[0].length;
  if (size < 3 || rows.length < 2 || !rows.every((row) => row.length === size && row.slice(1).every(isCell)))
    return false;
  // The rows may have labels although the columns have none.
  if (!columnOf(rows, 0).every(isCell)) return size > 3 && areDistinct(columnOf(rows, 0));
  if (size > MAX_UNNAMED_COLUMNS) return true;
  const cells = rows.map((row) => row.map((text) => numberIn(text) || 0));
  if (cells.length > 2 && cells.every((row) => row.every((cell) => cell === 0 || cell === 1))) return true;
  // pandas numbers the columns in a first row.
  const square = cells.length === size + 1 && cells[0].every((cell, i) => cell === i) ? cells.slice(1) : cells;
  if (!isAll || square.length !== size || square.some((row) => row.at(-1)! >= 1e8)) return false;
  // Three or four weighted edges are square too, but seldom have loops, repeats or fractions for ends.
  const isOddEdge = ([src, dst]: number[]): boolean => src === dst || !Number.isInteger(src) || !Number.isInteger(dst);
  return (
    size === MAX_UNNAMED_COLUMNS ||
    square.every((row, i) => row[i] === 0) ||
    square.some(isOddEdge) ||
    !areDistinct(square.map(([src, dst]) => `${src} ${dst}`))
  );
}

function isRagged(rows: string[][]): boolean {
  const lengths = rows.map(({ length }) => length);
  const commonest = Math.max(...lengths.map((length) => lengths.filter((other) => other === length).length));
  return Math.max(...lengths) > 2 && rows.length - commonest >= rows.length * MIN_RAGGED_SHARE;
}

/** METIS counts the vertices and edges, and then has a line of neighbours for each vertex. */
export function isMetis({ rows: [counts = [], ...rows], isWhole: isAll }: FirstRows): boolean {
  if (counts.length < 2 || counts.length > 4 || rows.length < 2) return false;
  if (![counts, ...rows].every((row) => row.every(isWhole))) return false;
  const [vertices, edges] = counts.map(Number);
  const neighbours = rows.flat().map(Number);
  const hasWeights = Number(counts[2] ?? 0) > 0;
  if (rows.length > vertices || (!hasWeights && neighbours.some((id) => id < 1 || id > vertices))) return false;
  if (!isAll) return rows.filter(({ length }) => length !== counts.length).length >= rows.length * MIN_RAGGED_SHARE;
  if (hasWeights) return rows.length === vertices && rows.some(({ length }) => length !== counts.length);
  return neighbours.length === 2 * edges && rows.some(({ length }) => length !== 2);
}

function isAdjacencyList({ rows, isWhole: isAll }: FirstRows): boolean {
  const vertices = columnOf(rows, 0);
  if (rows.length < 2 || !areDistinct(vertices)) return false;
  if (rows.every(([vertex, next]) => /^\S+:( |$)/.test(vertex) || next === ':')) return true;
  const known = new Set(vertices);
  // The neighbours may also be one field, as in `a<tab>b,c`, or be the fields after a tab.
  const isList = (ids: string[]): boolean => ids.length > 1 && ids.every((id) => known.has(id) || isWhole(id));
  if (rows.some((row) => row[0].includes('\t') || isList(row[1]?.split(/[,;|] ?| /) ?? []))) return true;
  const areNumbered = vertices.every(isWhole);
  const isNeighbour = (text: string): boolean => known.has(text) || (areNumbered ? isWhole(text) : !isNumber(text));
  if (isRagged(rows)) return rows.every((row) => row.every(isNeighbour));
  const listsKnown = (row: string[]): boolean => areDistinct(row) && row.every((text) => known.has(text));
  return isAll && rows[0].length > 2 && rows.every(listsKnown);
}

/** The share of two columns' values that both have. */
function overlap(first: string[], second: string[]): number {
  const all = new Set([...first, ...second]).size;
  return (new Set(first).size + new Set(second).size - all) / all;
}

function countsRows(values: string[]): boolean {
  return ['0', '1'].includes(values[0]) && values.every((text, row) => text === String(Number(values[0]) + row));
}

/** The sources of a weighted path count the rows too, and each leads to the next. */
function startsWithIndex(first: string[], second: string[], third: string[]): boolean {
  if (!countsRows(first)) return false;
  if (isText(second) && isText(third)) return true;
  if (first.length < 3 || !third.every((text) => /^\d{1,8}(\.0)?$/.test(text)) || new Set(third).size === 1)
    return false;
  const steps = second.filter((text, row) => Number(text) === Number(first[row]) + 1);
  return steps.length <= first.length / 2 || overlap(second, third) > overlap(first, second);
}

function checkEndColumns(rows: string[][]): void {
  const columns = rows[0].slice(0, MAX_COLUMNS_COMPARED).map((_, field) => columnOf(rows, field));
  const [first, second = [], third] = columns;
  if (rows.length < 2 || columns.length < 2) return;
  if (
    first.every((text) => /^[([]/.test(text)) &&
    rows.every((row) => /[)\]],?$/.test(row.findLast(Boolean)!)) &&
    !first.some((text) => /[)\]]/.test(text))
  )
    throw new Unreadable(`its rows are in brackets, which would become part of the ids. Remove the brackets.`);
  if (third && second.every((text) => ARROW.test(text)))
    throw refusal('edges', `${excerpt(second[0])} stands between the ends, and is no vertex.`, 0, 2);
  if (third && startsWithIndex(first, second, third)) {
    throw new Unreadable(
      "its first column counts the rows, so it may be an index and not an edge's source. " +
        'If it is, pass { src: 1, dst: 2 }, and otherwise { src: 0, dst: 1 }.',
    );
  }
  if (overlap(first, second) > 0) return;
  for (let dst = 2; dst < columns.length; dst++) {
    const src = columns.findIndex(
      (values, field) => field < dst && isText(values) && overlap(values, columns[dst]) > 0,
    );
    if (src >= 0)
      throw refusal('edges', 'it has no header, and its first two columns share no id, while two others do.', src, dst);
  }
  const dated = [first, second].findIndex((values) => values.every((text) => /^\d{4}-\d\d-\d\d/.test(text)));
  if (third && dated >= 0)
    throw refusal('edges', `it has no header, and ${excerpt(rows[0][dated])} is no vertex.`, dated === 0 ? 1 : 0, 2);
  if (first.every(isWhole) && areDistinct(first) && isText(second)) {
    const cause =
      'it has no header, and looks like a list of vertices and their labels, which is for the option vertices.';
    throw refusal('edges', cause);
  }
}

function checkEdges(sample: FirstRows): void {
  if (isMetis(sample)) throw refusal('edges', `this looks like a graph in the format of METIS. ${ROW_FOR_EACH_EDGE}`);
  if (isBareMatrix(sample)) throw refusal('edges', `this looks like an adjacency matrix. ${ROW_FOR_EACH_EDGE}`);
  if (isAdjacencyList(sample)) {
    const cause = 'this looks like an adjacency list, with a vertex and all its neighbours on each line.';
    throw refusal('edges', `${cause} ${ROW_FOR_EACH_EDGE}`);
  }
  checkEndColumns(sample.rows.filter(({ length }) => length === sample.rows[0].length));
}

function checkRatings({ rows }: FirstRows): void {
  const width = rows[0].length;
  if (width < 3 || rows.length < 2) return;
  const isStar = (text: string): boolean => meansMissing(text) || Math.abs(numberIn(text)) <= 10;
  // A matrix may have its users in the first column, and its items in the first row.
  const hasOnlyStars = rows.slice(1).every((row) => row.slice(1).every(isStar));
  const hasFractionalItems = rows.some((row) => numberIn(row[1] ?? '') % 1 > 0);
  if (hasOnlyStars && (width > 3 || hasFractionalItems || rows[0][0] === '')) {
    const cause =
      'this looks like a matrix of ratings, with a column for each item. Save it with a row for each rating.';
    throw refusal('ratings', cause);
  }
  if (width > 3 && countsRows(columnOf(rows, 0)) && columnOf(rows, 3).every(isStar))
    throw new Unreadable(
      'its first column counts the rows, so it may be an index and not a user. ' +
        'If it is, pass { user: 1, item: 2 }, and otherwise { user: 0, item: 1 }.',
    );
}

/** Refuses rows without a header whose first two columns may not be what the purpose takes them for. */
export function refuseOtherShapes(purpose: ListOf, sample: FirstRows): void {
  if (sample.rows.length > 0) (purpose === 'edges' ? checkEdges : checkRatings)(sample);
}
