import { identifierOf, outerReferences, parseCell, type CellSource } from './parse.ts';
import type { Node, SyntaxTree } from './syntax-tree.ts';

/** No function of these changes an object that it is given. */
const SHOWING_NAMES = new Set(['console', 'display', 'check', 'Plot', 'Math', 'JSON', 'String', 'Number']);

/** What a cell's text says about changes to objects. What a run does change is observed. */
export interface Effects {
  /** The outer names to whose properties it assigns. */
  changed: string[];
  /** Whether it keeps nothing, assigns nothing, and calls only functions that show or format values. */
  onlyShows: boolean;
  /** Where its last statement starts. */
  lastLine: number;
}

export function findEffects(cell: CellSource): Effects {
  const parsed = parseCell(cell);
  const { tree } = parsed;
  const uses = outerReferences(parsed, tree.program).map(identifierOf);
  const showing = new Set<Node>(uses.filter(({ name }) => SHOWING_NAMES.has(name)));
  return {
    changed: uses.filter((use) => isAssignedThrough(tree, use)).map(({ name }) => name),
    onlyShows: tree.nodes.every((node) => hasNoEffect(node, showing)),
    lastLine: tree.program.body.at(-1)?.loc!.start.line ?? 1,
  };
}

function isAssignment(node: Node): boolean {
  if (node.type === 'UnaryExpression') return node.operator === 'delete';
  return node.type === 'AssignmentExpression' || node.type === 'UpdateExpression';
}

function hasNoEffect(node: Node, showing: Set<Node>): boolean {
  if (node.type !== 'CallExpression')
    return !isAssignment(node) && !/Declaration$|^(?:For|New|TaggedTemplate)/.test(node.type);
  return showing.has(node.callee.type === 'MemberExpression' ? node.callee.object : node.callee);
}

function isAssignedThrough(tree: SyntaxTree, use: Node): boolean {
  let target = use;
  let parent = tree.parentOf(use);
  while (parent.type === 'MemberExpression' && parent.object === target) {
    [target, parent] = [parent, tree.parentOf(parent)];
  }
  return target !== use && isAssignment(parent) && (parent.type !== 'AssignmentExpression' || parent.left === target);
}
