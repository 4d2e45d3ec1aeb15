import { childrenOf, type Node, type SyntaxTree } from './syntax-tree.ts';

// Tells `cond ? cond.and(next) : next`, which asks whether there is a condition, from `cond ? 1 : 0`, which mistakes
// the condition for its value. The first goes on to use what it tested.

const EXITS = /^(?:Return|Throw|Break|Continue)Statement$/;

/** The text of a variable or a property, or of the target of an assignment. */
function referenceText(tree: SyntaxTree, node: Node): string | undefined {
  if (node.type === 'ChainExpression') return referenceText(tree, node.expression);
  if (node.type === 'AssignmentExpression') return referenceText(tree, node.left);
  if (node.type !== 'Identifier' && node.type !== 'MemberExpression') return undefined;
  return tree.textOf(node).replace(/\s|\?(?=\.)/g, '');
}

function isPropertyName(parent: Node, child: Node): boolean {
  if (!('computed' in parent) || parent.computed) return false;
  return parent.type === 'MemberExpression'
    ? parent.property === child
    : parent.key === child && parent.value !== child;
}

/** Whether `code` uses the variable or property `reference`. */
export function mentions(tree: SyntaxTree, code: Node, reference: Node): boolean {
  const text = referenceText(tree, reference);
  const pending = text === undefined ? [] : [code];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (referenceText(tree, node) === text) return true;
    for (const child of childrenOf(node)) if (!isPropertyName(node, child)) pending.push(child);
  }
  return false;
}

function lastStatementOf(branch: Node | null | undefined): Node | undefined {
  return branch?.type === 'BlockStatement' ? branch.body.at(-1) : (branch ?? undefined);
}

/** The code that is reached only if `test` has this outcome, or that otherwise gives it a default. */
function codeGuardedBy(tree: SyntaxTree, test: Node, outcome: boolean): Node[] {
  const parent = tree.parentOf(test);
  if (parent.type === 'UnaryExpression' && parent.operator === '!') return codeGuardedBy(tree, parent, !outcome);
  if (parent.type === 'LogicalExpression' && parent.operator === (outcome ? '&&' : '||'))
    return [...(parent.left === test ? [parent.right] : []), ...codeGuardedBy(tree, parent, outcome)];
  if (!('test' in parent) || parent.test !== test || parent.type === 'SwitchCase') return [];
  if ('body' in parent) return outcome ? [parent.body] : [];

  const [taken, other] = outcome ? [parent.consequent, parent.alternate] : [parent.alternate, parent.consequent];
  const guarded: Node[] = taken ? [taken] : [];
  const last = lastStatementOf(other);
  if (last?.type === 'ExpressionStatement' && last.expression.type === 'AssignmentExpression')
    guarded.push(last.expression.left);
  if (!last || !EXITS.test(last.type)) return guarded;
  const siblings = childrenOf(tree.parentOf(parent));
  return [...guarded, ...siblings.slice(siblings.indexOf(parent) + 1)];
}

/** Whether taking `operand` as true or false only asks if a variable or property holds anything. */
export function isPresenceTest(tree: SyntaxTree, operand: Node): boolean {
  if (referenceText(tree, operand) === undefined) return false;
  const isNot = (node: Node): boolean => node.type === 'UnaryExpression' && node.operator === '!';
  const parent = tree.parentOf(operand);
  if (isNot(parent) && isNot(tree.parentOf(parent))) return true;
  return codeGuardedBy(tree, operand, true).some((code) => mentions(tree, code, operand));
}
