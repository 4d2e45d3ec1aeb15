// What the cells that have yet to run seem about to read. Only a run gives plans, so without this the sample dial would
// begin on a small table, and start again on reaching the large one. A cell's plans replace it once the cell has run.
import { nameOfList } from '../../engine/core/host/file-names.ts';
import type { Cell } from '../cell.ts';
import { endOf, isFunction, propertyName, type Node, type SyntaxTree } from '../typescript/syntax-tree.ts';
import { Expectations, MAX_NAME_CHARACTERS, type Lookahead } from './expectations.ts';
import { textOfLiteral } from './ids.ts';
import { treeOf } from './named-ids.ts';
import { statementsOf } from './python-ids.ts';
import { PythonReader } from './python-lookahead.ts';

class NotebookReader {
  private readonly known = new Expectations();

  readCell(cell: Cell): Lookahead {
    if (cell.kind === 'python') return new PythonReader(this.known).read(statementsOf(cell));
    const found: Lookahead = { reads: [], mayRedraw: false };
    if (cell.kind === 'sql') {
      this.known.noteSql(cell.source, found);
      if (cell.name) this.known.noteMade({ kind: 'table', name: cell.name });
    }
    const tree = cell.kind === 'code' && treeOf(cell);
    return tree ? this.readCode(tree, tree.program) : found;
  }

  private readCode(tree: SyntaxTree, root: Node): Lookahead {
    const { known } = this;
    const found: Lookahead = { reads: [], mayRedraw: false };
    const looseNames: string[] = [];
    for (const node of tree.nodesIn(root).sort((a, b) => endOf(a) - endOf(b))) {
      known.noteText(this.textOf(node) ?? textOfLiteral(node) ?? '', found, looseNames);
      if (node.type === 'Identifier') known.noteUse(node.name, found);
      if (root === tree.program) this.define(tree, node);
      if (node.type !== 'CallExpression' || node.arguments.length === 0) continue;
      known.noteCall(tree.textOf(node.callee), propertyName(node.callee) ?? '', this.nameOf(node.arguments[0]), found);
    }
    for (const name of looseNames) known.noteRead({ kind: 'file', name }, found);
    return found;
  }

  private define(tree: SyntaxTree, node: Node): void {
    if (node.type !== 'VariableDeclarator' && node.type !== 'FunctionDeclaration') return;
    const value = node.type === 'VariableDeclarator' ? node.init : node;
    if (node.id.type !== 'Identifier' || !value) return;
    if (isFunction(value)) this.known.functions.set(node.id.name, this.readCode(tree, value));
    else this.known.constants.set(node.id.name, this.textOf(value));
  }

  /** A reader's first argument, which may list several files. */
  private nameOf(node: Node): string | undefined {
    if (node.type !== 'ArrayExpression') return this.textOf(node);
    const names = node.elements.map((element) => (element ? this.textOf(element) : undefined));
    return names.length > 0 && names.every((name) => name !== undefined) ? nameOfList(names) : undefined;
  }

  /** Text that is built from literals, such as `${folder}/ratings.csv`. */
  private textOf(node: Node): string | undefined {
    if (node.type === 'Literal') return String(node.value);
    if (node.type === 'Identifier') return this.known.constants.get(node.name);
    let parts: (string | undefined)[] = [undefined];
    if (node.type === 'BinaryExpression' && node.operator === '+')
      parts = [this.textOf(node.left), this.textOf(node.right)];
    if (node.type === 'TemplateLiteral')
      parts = node.quasis.flatMap(({ value, tail }, i) => [
        value.cooked ?? '',
        tail ? '' : this.textOf(node.expressions[i]),
      ]);
    const text = parts.join('');
    return parts.includes(undefined) || text.length > MAX_NAME_CHARACTERS ? undefined : text;
  }
}

/** One for each cell. Nothing is run. */
export function lookAhead(cells: readonly Cell[]): Lookahead[] {
  const reader = new NotebookReader();
  return cells.map((cell) => reader.readCell(cell));
}
