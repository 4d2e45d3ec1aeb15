// The ids that a notebook names. They are taken from its text, since a sample must have them before the cell that
// names one runs, and since many stand only in a function's code, where no plan shows them.
import type { Cell } from '../cell.ts';
import { parseCell } from '../typescript/parse.ts';
import type { SyntaxTree } from '../typescript/syntax-tree.ts';
import { controlsOfIds, type ControlName, idsInSql, isQuery, namedIds, textOfLiteral } from './ids.ts';
import { PythonIds, statementsOf } from './python-ids.ts';

export interface NamedIds {
  ids: string[];
  /** The controls whose values are used as ids. */
  controls: ControlName[];
}

export function treeOf(cell: Cell): SyntaxTree | undefined {
  try {
    return parseCell(cell).tree;
  } catch {
    // Running it shows the syntax error.
    return undefined;
  }
}

export function findNamedIds(cells: readonly Cell[]): NamedIds {
  const trees = new Map<string, SyntaxTree>();
  for (const cell of cells) {
    const tree = cell.kind === 'code' && treeOf(cell);
    if (tree) trees.set(cell.id, tree);
  }
  const queries = [
    ...cells.filter(({ kind }) => kind === 'sql').map(({ source }) => source),
    ...[...trees.values()].flatMap(({ nodes }) => nodes.flatMap((node) => textOfLiteral(node) ?? [])).filter(isQuery),
  ];
  const inPython = cells.filter(({ kind }) => kind === 'python');
  const python = new PythonIds(new Map(inPython.map((cell) => [cell.id, statementsOf(cell)])));
  const ids = new Set([...[...trees.values()].flatMap(namedIds), ...python.ids, ...queries.flatMap(idsInSql)]);
  return { ids: [...ids].sort(), controls: [...controlsOfIds(trees), ...python.controls] };
}
