import { parseSql } from '../../engine/sql/syntax/parse.ts';
import { viewsCreatedBy, type Cell, type Language } from '../../notebook/cell.ts';
import { namesDeclaredBy } from '../../notebook/format/align.ts';
import { analyzeCell } from '../../notebook/typescript/compile.ts';

/** The built-in names that a file's could hide. The others have capitals. */
const BUILT_IN = ['spark', 'sc', 'display', 'input', 'check', 'console', 'fetch', 'performance', 'undefined'];
/** Python's keywords, and those of its built-in names and usual modules that a file might be called. */
const TAKEN_IN_PYTHON = (
  'and as assert async await break class continue def del elif else except finally for from global if import in is ' +
  'lambda nonlocal not or pass raise return try while with yield abs all any bin bool bytes dict dir filter float ' +
  'format hash id int iter len list map max min next object open print range round set sorted str sum tuple type zip ' +
  'csv json kindling math os pyspark random re sys time'
).split(' ');

function variablesOf(cell: Cell): string[] {
  try {
    return cell.kind === 'code' ? analyzeCell(cell).defines : namesDeclaredBy(cell);
  } catch {
    // A cell with a syntax error defines nothing.
    return [];
  }
}

function isKeyword(word: string): boolean {
  if (!/^[a-z]+$/.test(word)) return false;
  try {
    analyzeCell({ id: '', source: `const ${word} = 0` });
    parseSql(`SELECT * FROM ${word} WHERE true`, new Map());
    return false;
  } catch {
    return true;
  }
}

/**
 * A name for a file's variable and view: `Sales 2024.csv` gives `sales_2024`. It is no keyword, is not in `reserved`,
 * and hides nothing that `cells` define.
 */
export function variableFor(
  file: string,
  cells: readonly Cell[],
  reserved: string[],
  language: Language = 'code',
): string {
  const stem = file.slice(file.lastIndexOf('/') + 1).replace(/(\.\w+)?(\.gz)?$/i, '');
  const words: string[] =
    stem
      .toLowerCase()
      .normalize()
      .match(/\p{ID_Continue}+/gu) ?? [];
  if (!/^\p{ID_Start}/u.test(words[0] ?? '')) words.unshift('data');
  const word = words.join('_');
  const unusable = [...BUILT_IN, ...reserved, ...(language === 'python' ? TAKEN_IN_PYTHON : [])];
  const base = unusable.includes(word) || isKeyword(word) ? `${word}_data` : word;
  const views = cells.flatMap(viewsCreatedBy).map((view) => view.toLowerCase());
  const taken = new Set([...views, ...cells.flatMap(variablesOf)]);
  let name = base;
  for (let copy = 2; taken.has(name); copy++) name = `${base}_${copy}`;
  return name;
}
