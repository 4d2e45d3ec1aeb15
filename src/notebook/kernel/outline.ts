import type { Cell } from '../cell.ts';
import { analyzeCell } from '../compiler/index.ts';
import { identifierOf, outerReferences, parseCell } from '../compiler/parse.ts';
import { propertyName, type Node, type SyntaxTree } from '../compiler/syntax-tree.ts';
import { viewsCreatedBy } from '../views-created.ts';
import { resources, type Access } from './protocol.ts';

const CHANGING_METHODS = new Set(['push', 'pop', 'shift', 'unshift', 'splice', 'set', 'add', 'delete', 'clear']);
const READS_VIEWS = /\.(?:sql|table)\s*[(`]/;
const WORD_OR_QUOTED_NAME = /[\p{L}\p{N}_]+|(?<=`)[^`\n]+(?=`)/gu;

/** What a cell's text suggests that it reads and writes. It errs towards too much, and only a run tells for certain. */
export function outline(cell: Cell): Access {
  const { source, name } = cell;
  const mayReadViews = cell.kind === 'sql' || READS_VIEWS.test(source);
  const views = mayReadViews ? [...new Set(source.match(WORD_OR_QUOTED_NAME))].map(resources.view) : [];
  const created = viewsCreatedBy(cell).map(resources.view);
  if (cell.kind === 'sql') {
    return { reads: views, writes: name ? [resources.name(name), ...created] : created };
  }
  try {
    const { defines, reads, assigns } = analyzeCell(cell);
    return {
      reads: [...reads.map(resources.name), ...views],
      writes: [...[...defines, ...assigns, ...findChanges(cell).changed].map(resources.name), ...created],
    };
  } catch {
    // Running it shows the syntax error.
    return { reads: [], writes: [] };
  }
}

/** The names from above whose objects it changes, as `options.rank = 5` and `rows.push(row)` do, and its last statement's line. */
export function findChanges(cell: Cell): { changed: string[]; lastLine: number } {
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
