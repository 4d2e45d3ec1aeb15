import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Cell, CellKind } from '../../cell.ts';
import type { JupyterFile } from './file.ts';

/** How a notebook's code cells say which language they are in. */
export interface Dialect {
  /** Of a cell that does not say. */
  kind: Exclude<CellKind, 'markdown'>;
  /** Databricks names a cell's language with one `%`, where IPython has two. */
  isDatabricks: boolean;
}

export interface CodeCell extends Pick<Cell, 'kind' | 'source' | 'name'> {
  /** What comes before the source and names its language, such as `%%sql\n`. */
  header: string;
}

const DATABRICKS = 'application/vnd.databricks.v1+notebook';
const DATABRICKS_RESULT = '_sqldf';

const KIND_BY_KERNEL: [language: RegExp, kind: Dialect['kind']][] = [
  [/python|pyspark/i, 'python'],
  [/^(spark_?)?sql$/i, 'sql'],
  [/^(type|java)script$/i, 'code'],
];

/** IPython's `%sql` with a query after it is a line of Python, so only Databricks' takes the rest of the cell. */
const DATABRICKS_SQL = /^\s*%sql(?:[ \t]*(?:\n|$)|[ \t]+)/;
const HEADERS: [header: RegExp, kind: CellKind][] = [
  [/^\s*%%sql[ \t]+(?<name>[\p{ID_Start}_]\p{ID_Continue}*)[ \t]*<<[ \t]*\n?/u, 'sql'],
  [/^\s*%%?sql[ \t]*(?:\n|$)/, 'sql'],
  [/^\s*(?:%md(?:-sandbox)?|%%markdown)(?:[ \t]*(?:\n|$)|[ \t]+|(?=#))/, 'markdown'],
  [/^\s*(?:%python|%%pyspark)(?:[ \t]*(?:\n|$)|[ \t]+)/, 'python'],
  [/^\s*%%typescript[ \t]*(?:\n|$)/, 'code'],
];

/** Refuses a notebook for a kernel whose language Kindling lacks. One that names none is Python's. */
export function dialectOf({ metadata }: JupyterFile): Dialect {
  const named = [
    Object(metadata?.[DATABRICKS]).language,
    Object(metadata?.kernelspec).language,
    Object(metadata?.language_info).name,
    /^ir$|scala|julia/i.exec(Object(metadata?.kernelspec).name)?.[0].replace(/^ir$/, 'R'),
  ];
  const language: string = named.find((each) => typeof each === 'string' && each !== '') ?? 'python';
  const kind = KIND_BY_KERNEL.find(([pattern]) => pattern.test(language))?.[1];
  if (kind) return { kind, isDatabricks: metadata?.[DATABRICKS] !== undefined };
  throw new KindlingError(
    `Its language is ${language}, and Kindling runs Python, SQL and TypeScript. Open a Python version of it.`,
  );
}

/** Any other magic stays in the source of a Python cell, which deals with it when it runs. */
export function readCodeCell(text: string, dialect: Dialect): CodeCell {
  const headers: typeof HEADERS = dialect.isDatabricks ? [...HEADERS, [DATABRICKS_SQL, 'sql']] : HEADERS;
  for (const [pattern, kind] of headers) {
    const found = pattern.exec(text);
    if (found) return { kind, source: text.slice(found[0].length), header: found[0], ...found.groups };
  }
  return { kind: /^\s*%/.test(text) ? 'python' : dialect.kind, source: text, header: '' };
}

export function headerFor({ kind, name }: Cell, dialect: Dialect): string {
  if (kind === 'sql' && name && !(dialect.isDatabricks && name === DATABRICKS_RESULT)) return `%%sql ${name} <<\n`;
  if (kind === dialect.kind) return '';
  if (kind === 'sql') return dialect.isDatabricks ? '%sql\n' : '%%sql\n';
  if (kind === 'python') return dialect.isDatabricks ? '%python\n' : '%%pyspark\n';
  return '%%typescript\n';
}

/** Databricks puts each SQL cell's result in `_sqldf`. Here a result is named only if a cell goes on to use it. */
export function withDatabricksResults<T extends Omit<Cell, 'id'>>(cells: readonly T[]): T[] {
  let isUsed = false;
  const named = cells.toReversed().map((cell) => {
    if (cell.kind === 'markdown') return cell;
    const givesResult = cell.kind === 'sql' && !cell.name && isUsed;
    isUsed = (isUsed && !givesResult) || cell.source.includes(DATABRICKS_RESULT);
    return givesResult ? { ...cell, name: DATABRICKS_RESULT } : cell;
  });
  return named.toReversed();
}
