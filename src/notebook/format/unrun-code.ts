import { distance } from 'fastest-levenshtein';
import { countOf } from '../../engine/core/common/format.ts';
import { isRunnable, type Cell } from '../cell.ts';
import type { LoadedNotebook } from './load.ts';
import { KIND_BY_LANGUAGE, proseFences, type ProseFence } from './parse.ts';

// Any text is a notebook, so code that is not in a cell is prose. These say so where nobody sees the page.

const HOW_TO_WRITE =
  'Only fences tagged python, ts, js or sql are run, as in a line ```python, the code, and a line ```.';

/** Tags of text that nobody expects to run. */
const DISPLAY_TAG =
  /^(?:text|txt|plain(?:text)?|output|console|log|(?:ba|z)?sh|shell|json[cl5]?|[ct]sv|ya?ml|toml|ini|xml|html|css|md|markdown|diff|math|(?:la)?tex|mermaid)?$/i;

const FILE_KINDS: [name: RegExp, found: string][] = [
  [/\.[cm]?[jt]sx?$/i, 'It is a script, and a notebook is Markdown. Put the code in a .md file.'],
  [/\.sql$/i, 'It is a SQL script, and a notebook is Markdown. Put each statement in a fence in a .md file.'],
  [/\.(?:[ct]sv|jsonl?|ndjson)$/i, 'It is a data file. Name a notebook that reads it with spark.read.'],
];

/** The language that a tag such as `typscript`, `slq` or `{ts}` was meant to be. `jsx` and `sql-output` are not misspelt. */
function intendedLanguage(tag: string): string | undefined {
  const word = /[a-z][a-z\d_-]*/.exec(tag.toLowerCase())?.[0] ?? '';
  const lettersOf = (text: string): string => [...new Set(text)].sort().join('');
  if (KIND_BY_LANGUAGE.has(word)) return word;
  if (lettersOf(word) === lettersOf('sql')) return 'sql';
  // By spelling alone, `cython` and `jython` would count too.
  if (/^(?:i?python3?|py3|pyspark|pyhton|pyton|pythn|pytohn|phyton)$/.test(word)) return 'python';
  return ['typescript', 'javascript'].find((language) => distance(word, language) <= 2);
}

function isMisspelt({ tag }: ProseFence): boolean {
  return !KIND_BY_LANGUAGE.has(tag.toLowerCase()) && intendedLanguage(tag) !== undefined;
}

function describeFences(fences: ProseFence[]): string[] {
  const byTag = new Map<string, ProseFence[]>();
  for (const fence of fences) if (!byTag.get(fence.tag)?.push(fence)) byTag.set(fence.tag, [fence]);
  return [...byTag].map(([tag, { length, 0: first }]) => {
    const kind = tag === '' ? 'with no tag' : `tagged "${tag}"`;
    const place = KIND_BY_LANGUAGE.has(tag.toLowerCase()) ? ' inside a list' : '';
    const guess = isMisspelt(first) ? ` (did you mean "${intendedLanguage(tag)}"?)` : '';
    return `${countOf(length, 'fence')} ${kind}${place}, ${length > 1 ? 'from' : 'at'} line ${first.line}${guess}`;
  });
}

function describeContents(file: string, text: string, cells: readonly Cell[]): string {
  if (text.trim() === '') return 'It is empty.';
  const fileKind = FILE_KINDS.find(([name]) => name.test(file));
  if (fileKind) return fileKind[1];
  const emptyCells = cells.filter(isRunnable).length;
  const found = [...(emptyCells > 0 ? [countOf(emptyCells, 'empty cell')] : []), ...describeFences(proseFences(text))];
  return found.length > 0 ? `It has ${found.join('; ')}.` : 'It has only prose.';
}

/** Why the file cannot be run as a notebook, if it has no code or a fence with a misspelt tag. */
export function whyNotRunnable(file: string, text: string, { format, cells }: LoadedNotebook): string | undefined {
  const hasCode = cells.some((cell) => isRunnable(cell) && cell.source.trim() !== '');
  if (format !== 'markdown') return hasCode ? undefined : `"${file}" has nothing to run. It has no code.`;
  if (!hasCode) return `"${file}" has nothing to run. ${describeContents(file, text, cells)}\n${HOW_TO_WRITE}`;
  const misspelt = describeFences(proseFences(text).filter(isMisspelt));
  if (misspelt.length === 0) return undefined;
  return `"${file}" has code that would not run: ${misspelt.join('; ')}. Correct the tag, or make it text to only show the code.`;
}

/** A notice of the fences that look like code but are prose, if there are any. */
export function unrunCodeNotice(file: string, text: string): string | undefined {
  const found = describeFences(proseFences(text).filter(({ tag }) => !DISPLAY_TAG.test(tag)));
  return found.length > 0
    ? `Not run, as prose in "${file}": ${found.join('; ')}. Cells are python, ts, js or sql.`
    : undefined;
}
