import type * as ESTree from 'estree';
import type MagicString from 'magic-string';
import type { ColumnGuards, GuardedOperator } from './column-guards.ts';
import { isPresenceTest, mentions } from './presence-tests.ts';
import { endOf, isClass, isFunction, propertyName, startOf, type Node, type SyntaxTree } from './syntax-tree.ts';

// A column can refuse `>` and `+` by itself, but JavaScript never asks an object whether it is true or identical. So
// the operands of those operators are passed through guards. Operators stay in place, and short-circuit as before.

/** The variable that holds `columnGuards` in a compiled cell. */
export const GUARDS = '$kindling_guards';
const OPERAND = '$kindling_operand';
const RESULT = '$kindling_result';

/** How V8 quotes a guarded comparison or operand in a message. */
export const GUARD_IN_MESSAGE =
  /\(\$kindling_result , .+? , \$kindling_result\)|\({4}typeof \$kindling_operand\) .+? , \$kindling_operand\)/g;

const KEYWORDS: Partial<Record<Node['type'], GuardedOperator>> = {
  ConditionalExpression: '?:',
  IfStatement: 'if',
  WhileStatement: 'while',
  DoWhileStatement: 'while',
  ForStatement: 'for',
};

function isNullish(node: Node): boolean {
  if (node.type === 'Identifier') return node.name === 'undefined';
  return node.type === 'Literal' ? node.raw === 'null' : node.type === 'UnaryExpression' && node.operator === 'void';
}

/** A string, number or boolean, by its syntax. */
function isConstant(node: Node): boolean {
  return /^(?:(?:Template)?Literal|(?:Unary|Binary|Update)Expression)$/.test(node.type) && !isNullish(node);
}

function mayBeColumn(node: Node): boolean {
  const isLiteral = node.type === 'ObjectExpression' || node.type === 'ArrayExpression';
  return !(isConstant(node) || isNullish(node) || isLiteral || isFunction(node) || isClass(node));
}

/** A chain of calls from `F` or `df.col`. It is never absent, nor identical to another, so no test of it makes sense. */
function buildsColumn(node: Node): boolean {
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return false;
  const { object } = node.callee;
  return (
    propertyName(node.callee) === 'col' || (object.type === 'Identifier' && object.name === 'F') || buildsColumn(object)
  );
}

function isAndOr(node: Node): node is ESTree.LogicalExpression & { operator: '&&' | '||' } {
  return node.type === 'LogicalExpression' && node.operator !== '??';
}

/** `==` is left out, since it converts a column that it compares with a constant, which the column refuses. */
function comparesUnknowns(node: Node): node is ESTree.BinaryExpression {
  return (
    node.type === 'BinaryExpression' &&
    /^[=!]==$/.test(node.operator) &&
    mayBeColumn(node.left) &&
    mayBeColumn(node.right)
  );
}

/** Rewrites the operators that would silently take a column for a value. */
export class ColumnOperators {
  /** Declares the guards' variables. Each function starts with it, so that they are local and can stay in registers. */
  readonly declaration: string;

  constructor(
    private readonly tree: SyntaxTree,
    private readonly code: MagicString,
  ) {
    const lefts = new Set(tree.nodes.filter(comparesUnknowns).map((node) => this.leftVariableOf(node)));
    this.declaration = `let ${[OPERAND, RESULT, ...lefts].join()};`;
  }

  /** Call it for parents before their children, and before anything else wraps the node. */
  visit(node: Node): void {
    this.guardOperand(node);
    if (node.type === 'AssignmentExpression' && node.operator === '||=') this.guard(node, 'noKeptCondition', '||=');
    else if (comparesUnknowns(node)) this.guardComparison(node);
  }

  private wrap(node: Node, opening: string, closing: string): void {
    this.code.appendRight(startOf(node), opening).prependLeft(endOf(node), closing);
  }

  /** `typeof` is tested in place, so that the optimiser drops the guard wherever it has seen no object. */
  private guard(node: Node, guard: keyof ColumnGuards, operator: GuardedOperator): void {
    const check = `${GUARDS}.${guard}(${OPERAND}, "${operator}")`;
    this.wrap(node, `(typeof (${OPERAND} = (`, `)) === "object" && ${check}, ${OPERAND})`);
  }

  private guardOperand(node: Node): void {
    if (!mayBeColumn(node)) return;
    const parent = this.tree.parentOf(node);
    const tester = this.testerOf(node);
    if (tester) return this.guardTest(node, tester);
    const comparer = this.comparerOf(node);
    if (comparer) return this.guard(node, 'noColumn', comparer);
    if (parent.type !== 'AssignmentExpression' || parent.right !== node) return;
    // The target of an assignment cannot be wrapped, so these two are judged by what is assigned.
    if (parent.operator === '||=') this.guard(node, 'noteAssigned', '||=');
    else if (parent.operator === '&&=' && !mentions(this.tree, node, parent.left)) this.guard(node, 'noColumn', '&&=');
  }

  /** The operator or statement that takes the node as true or false. */
  private testerOf(node: Node): GuardedOperator | undefined {
    const parent = this.tree.parentOf(node);
    if (isAndOr(parent)) return parent.left === node ? parent.operator : this.testerOf(parent);
    if (parent.type === 'UnaryExpression') return parent.operator === '!' ? '!' : undefined;
    return 'test' in parent && parent.test === node ? KEYWORDS[parent.type] : undefined;
  }

  private guardTest(node: Node, tester: GuardedOperator): void {
    if (isAndOr(node) || isPresenceTest(this.tree, node)) return;
    const parent = this.tree.parentOf(node);
    // In `filter(active && other)`, a named column is used as a condition, although its form does not show that.
    const isConjunct =
      isAndOr(parent) &&
      tester === '&&' &&
      mayBeColumn(parent.right) &&
      this.tree.parentOf(parent).type !== 'ExpressionStatement' &&
      !this.decidesBranch(parent);
    this.guard(node, isConjunct || buildsColumn(node) ? 'noColumn' : 'noCondition', tester);
  }

  private decidesBranch(node: Node): boolean {
    const parent = this.tree.parentOf(node);
    return isAndOr(parent) ? this.decidesBranch(parent) : this.testerOf(node) !== undefined;
  }

  /** The operator or statement that compares the node, if its syntax shows that a column would be a mistake there. */
  private comparerOf(node: Node): GuardedOperator | undefined {
    const parent = this.tree.parentOf(node);
    if (parent.type === 'BinaryExpression' && /^[=!]==?$/.test(parent.operator)) {
      const other = parent.left === node ? parent.right : parent.left;
      return isConstant(other) || buildsColumn(node) ? (parent.operator as GuardedOperator) : undefined;
    }
    if (parent.type === 'SwitchStatement' && parent.discriminant === node)
      return buildsColumn(node) || parent.cases.some(({ test }) => test && isConstant(test)) ? 'switch' : undefined;
    if (parent.type !== 'SwitchCase' || parent.test !== node) return undefined;
    return isConstant((this.tree.parentOf(parent) as ESTree.SwitchStatement).discriminant) ? 'switch' : undefined;
  }

  /** The variable for a comparison's left operand, which the comparisons nested in its right one must leave alone. */
  private leftVariableOf(node: Node): string {
    return `$kindling_left${this.tree.ancestorsOf(node).filter(comparesUnknowns).length}`;
  }

  private guardComparison(node: ESTree.BinaryExpression): void {
    const left = this.leftVariableOf(node);
    const eitherIsObject = `(typeof ${left} === "object" || typeof ${OPERAND} === "object")`;
    const check = `${eitherIsObject} && ${GUARDS}.checkComparison(${left}, ${OPERAND}, "${node.operator}")`;
    this.wrap(node, `(${RESULT} = `, `, ${check}, ${RESULT})`);
    this.wrap(node.left, `(${left} = (`, '))');
    this.wrap(node.right, `(${OPERAND} = (`, '))');
  }
}
