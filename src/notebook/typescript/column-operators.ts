import type * as ESTree from 'estree';
import type MagicString from 'magic-string';
import type { GuardedOperator } from './column-guards.ts';
import { endOf, isClass, isFunction, propertyName, startOf, type Node, type SyntaxTree } from './syntax-tree.ts';

// A column can refuse `>` and `+` by itself, but JavaScript never asks an object whether it is true or identical. So
// the operands of those operators are passed through guards, which refuse every column. Operators stay in place, and
// short-circuit as before.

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

/** A chain of calls from `F` or `df.col`. It is never absent, so a test for null must be meant for its rows. */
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

function isEquality(node: Node): node is ESTree.BinaryExpression {
  return node.type === 'BinaryExpression' && /^[=!]==?$/.test(node.operator);
}

function comparesUnknowns(node: Node): node is ESTree.BinaryExpression {
  return isEquality(node) && mayBeColumn(node.left) && mayBeColumn(node.right);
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
    const operator = mayBeColumn(node) ? (this.testerOf(node) ?? this.comparerOf(node)) : undefined;
    if (operator) this.guard(node, operator);
    // The target of an assignment cannot be wrapped, so these two are judged by their result.
    if (node.type === 'AssignmentExpression' && (node.operator === '||=' || node.operator === '&&='))
      this.guard(node, node.operator);
    else if (comparesUnknowns(node)) this.guardComparison(node);
  }

  private wrap(node: Node, opening: string, closing: string): void {
    this.code.appendRight(startOf(node), opening).prependLeft(endOf(node), closing);
  }

  /** `typeof` is tested in place, so that the optimiser drops the guard wherever it has seen no object. */
  private guard(node: Node, operator: GuardedOperator): void {
    const check = `${GUARDS}.checkOperand(${OPERAND}, "${operator}")`;
    this.wrap(node, `(typeof (${OPERAND} = (`, `)) === "object" && ${check}, ${OPERAND})`);
  }

  /** The operator or statement that takes the node as true or false. `&&` and `||` leave that to their operands. */
  private testerOf(node: Node): GuardedOperator | undefined {
    if (isAndOr(node)) return undefined;
    let parent = this.tree.parentOf(node);
    for (; isAndOr(parent); node = parent, parent = this.tree.parentOf(parent))
      if (parent.left === node) return parent.operator;
    if (parent.type === 'UnaryExpression') return parent.operator === '!' ? '!' : undefined;
    return 'test' in parent && parent.test === node ? KEYWORDS[parent.type] : undefined;
  }

  /** The operator or statement that compares the node, unless `guardComparison` checks it or it may be a test for absence. */
  private comparerOf(node: Node): GuardedOperator | undefined {
    const parent = this.tree.parentOf(node);
    if (parent.type === 'SwitchStatement' && parent.discriminant === node) return 'switch';
    if (parent.type === 'SwitchCase' && parent.test === node) return 'switch';
    if (parent.type === 'LogicalExpression' && parent.operator === '??')
      return parent.left === node && buildsColumn(node) ? '??' : undefined;
    if (!isEquality(parent)) return undefined;
    const other = parent.left === node ? parent.right : parent.left;
    return isConstant(other) || buildsColumn(node) ? (parent.operator as GuardedOperator) : undefined;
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
