import { suggest } from '../../engine/core/common/errors.ts';
import { SPARK_GLOBALS, SPARK_MEMBERS, type SparkNames } from './spark-names.ts';

/** What other names may mean on the objects where Spark or MongoDB's shell makes up properties. */
const MADE_UP: Record<string, (name: string) => string> = {
  DataFrame: (name) => `If it is a column, write df.col(${JSON.stringify(name)}).`,
  Column: (name) =>
    /^\d+$/.test(name)
      ? `For an element, write getItem(${name}).`
      : `If it is a field, write getField(${JSON.stringify(name)}).`,
  'spark.db': (name) => `If it is a collection, write spark.db.collection(${JSON.stringify(name)}).`,
};

function isListed(names: string, name: string): boolean {
  return names
    .split(/\s+/)
    .some((entry) => (entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : entry === name));
}

/** What to do without one of Spark's names, which may be nothing. Undefined for a name that is not listed. */
function adviceFor({ write = {}, notes = {}, lacks = '' }: SparkNames = {}, name: string): string | undefined {
  const find = (table: Record<string, string>): string | undefined =>
    Object.entries(table).find(([names]) => isListed(names, name))?.[1];
  const code = find(write);
  return code ? `Write it like this: ${code}` : (find(notes) ?? (isListed(lacks, name) ? '' : undefined));
}

function respell(name: string, known: readonly string[]): string | undefined {
  const letters = (text: string): string => text.toLowerCase().replaceAll('_', '');
  return known.find((candidate) => letters(candidate) === letters(name));
}

export function isSparkMember(owner: string, name: string): boolean {
  return adviceFor(SPARK_MEMBERS[owner], name) !== undefined;
}

/** The message for a name that is not among the `known` members of `owner`. */
export function explainMember(owner: string, name: string, known: readonly string[]): string {
  const spelling = respell(name, known);
  if (spelling) return `${owner}.${name} is spelled ${spelling} in Kindling.`;
  const advice = adviceFor(SPARK_MEMBERS[owner], name);
  if (advice !== undefined) return `Kindling lacks Spark's ${owner}.${name}. ${advice}`.trim();
  if (['DataFrame', 'RDD'].includes(owner) && ['length', 'size', 'shape'].includes(name)) {
    return `${owner} has no "${name}". Await count() for the number of rows, or collect() for an array of them.`;
  }
  const hints = [MADE_UP[owner]?.(name), suggest(name, known)];
  return `${owner} has no "${name}". ${hints.filter(Boolean).join(' ')}`;
}

/** What to write for a name that Spark's programs import, or undefined for any other. `functions` are those of `F`. */
export function explainGlobal(name: string, functions: readonly string[]): string | undefined {
  const advice = adviceFor(SPARK_GLOBALS, name);
  if (advice !== undefined) return advice || `Kindling lacks Spark's ${name}.`;
  // `e` is far more often a forgotten parameter than Spark's constant.
  if (name === 'e') return undefined;
  if (functions.includes(name)) return `For Spark's function, write F.${name}.`;
  return isSparkMember('F', name) ? explainMember('F', name, functions) : undefined;
}
