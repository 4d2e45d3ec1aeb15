import { identifierOf, outerReferences, parseCell, type CellSource } from './parse.ts';
import { propertyName, type Node, type SyntaxTree } from './syntax-tree.ts';

export const CHANGING_METHODS = new Set(['push', 'pop', 'shift', 'unshift', 'splice', 'set', 'add', 'delete', 'clear']);

/** The outer names whose objects the cell mutates, as `rows.push(row)` does, and its last statement's line. */
export function findChanges(cell: CellSource): { changed: string[]; lastLine: number } {
  const parsed = parseCell(cell);
  const { tree } = parsed;
  const uses = outerReferences(parsed, tree.program).map(identifierOf);
  return {
    changed: uses.filter((use) => isChangedThrough(tree, use)).map(({ name }) => name),
    lastLine: tree.program.body.at(-1)?.loc!.start.line ?? 1,
  };
}

function isChangedThrough(tree: SyntaxTree, use: Node): boolean {
  let target = use;
  let parent = tree.parentOf(use);
  while (parent.type === 'MemberExpression' && parent.object === target) {
    [target, parent] = [parent, tree.parentOf(parent)];
  }
  if (target === use) return false;
  if (parent.type === 'AssignmentExpression') return parent.left === target;
  if (parent.type === 'CallExpression') return parent.callee === target && CHANGING_METHODS.has(propertyName(target)!);
  return parent.type === 'UpdateExpression' || (parent.type === 'UnaryExpression' && parent.operator === 'delete');
}
