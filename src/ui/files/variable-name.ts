import { parseSql } from '../../engine/sql/syntax/parse.ts';
import { viewsCreatedBy, type Cell } from '../../notebook/cell.ts';
import { analyzeCell } from '../../notebook/typescript/compile.ts';

/** The built-in names that a file's could hide. The others have capitals. */
const BUILT_IN = ['spark', 'sc', 'display', 'input', 'check', 'console', 'fetch', 'performance', 'undefined'];

function variablesOf(cell: Cell): string[] {
  try {
    return cell.kind === 'code' ? analyzeCell(cell).defines : [];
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
export function variableFor(file: string, cells: readonly Cell[], reserved: string[]): string {
  const stem = file.slice(file.lastIndexOf('/') + 1).replace(/(\.\w+)?(\.gz)?$/i, '');
  const words: string[] =
    stem
      .toLowerCase()
      .normalize()
      .match(/\p{ID_Continue}+/gu) ?? [];
  if (!/^\p{ID_Start}/u.test(words[0] ?? '')) words.unshift('data');
  const word = words.join('_');
  const base = [...BUILT_IN, ...reserved].includes(word) || isKeyword(word) ? `${word}_data` : word;
  const views = cells.flatMap(viewsCreatedBy).map((view) => view.toLowerCase());
  const taken = new Set([...views, ...cells.flatMap(variablesOf)]);
  let name = base;
  for (let copy = 2; taken.has(name); copy++) name = `${base}_${copy}`;
  return name;
}
