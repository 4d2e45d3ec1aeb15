// The literals that may be ids. A count, a rank or a column's name is none, so editing one leaves the sample as it is.
import type * as ESTree from 'estree';
import { propertyName, type Node, type SyntaxTree } from '../compiler/syntax-tree.ts';

const LONGEST_ID = 200;
const TAKES_IDS = new Set(
  'predict explain path equalTo notEqual eqNullSafe isin lookup has get includes lit parallelize broadcast'.split(' '),
);
const TAKES_AN_ID_FIRST = new Set(['recommend', 'similarItems', 'similarUsers', 'ego', 'distancesFrom', 'view']);
const TAKES_SQL = new Set(['sql', 'filter', 'where', 'expr', 'selectExpr']);
const HOLDS_IDS =
  /^(_?id|users?|items?|src|dst|from|to|sources?|landmarks|exclude|keep|value|options|\$in|\$eq)$|Ids?$/;
const SQL_VALUE = String.raw`'[^']*'|"[^"]*"|-?\d+(?![\d.])`;
const SQL_COMPARISON = new RegExp(
  String.raw`(?<![<>])=\s*(?:${SQL_VALUE})|\bin\s*\((?:[\s,]*(?:${SQL_VALUE}))+|(?:'[^']*'|\b\d+)\s*=`,
  'gi',
);

/** The text of a string, or of a template with a space for each substitution. */
export function textOfLiteral(node: Node): string | undefined {
  if (node.type === 'TemplateLiteral') return node.quasis.map(({ value }) => value.cooked).join(' ');
  return node.type === 'Literal' && typeof node.value === 'string' ? node.value : undefined;
}

export function methodOf({ callee }: ESTree.CallExpression): string | undefined {
  return propertyName(callee);
}

export function idsInSql(text: string): string[] {
  const values = (text.match(SQL_COMPARISON) ?? []).flatMap((found) => found.match(new RegExp(SQL_VALUE, 'g'))!);
  return values.map((value) => value.replace(/^['"]|['"]$/g, ''));
}

function idWrittenBy(node: Node): string | undefined {
  if (node.type === 'UnaryExpression' && node.operator === '-') return idWrittenBy(node.argument)?.replace(/^/, '-');
  const isInteger = node.type === 'Literal' && (Number.isSafeInteger(node.value) || typeof node.value === 'bigint');
  return isInteger ? String(node.value) : textOfLiteral(node);
}

export function standsForId(tree: SyntaxTree, node: Node): boolean {
  const parent = tree.parentOf(node);
  switch (parent.type) {
    case 'ArrayExpression':
    case 'ConditionalExpression':
    case 'LogicalExpression':
      return standsForId(tree, parent);
    case 'BinaryExpression':
      return /^[=!]==?$/.test(parent.operator);
    case 'MemberExpression':
      return node.type === 'ArrayExpression' || parent.computed;
    case 'Property': {
      const key = parent.key.type === 'Identifier' ? parent.key.name : (textOfLiteral(parent.key) ?? '');
      const holder = tree.parentOf(tree.parentOf(parent));
      return (
        parent.value === node &&
        (HOLDS_IDS.test(key) || (holder.type === 'CallExpression' && methodOf(holder) === 'sql'))
      );
    }
    case 'CallExpression': {
      const method = methodOf(parent);
      if (method === undefined) return !['display', 'setTimeout'].includes(tree.textOf(parent.callee));
      return TAKES_IDS.has(method) || (TAKES_AN_ID_FIRST.has(method) && parent.arguments[0] === node);
    }
    case 'NewExpression':
      return node.type === 'ArrayExpression';
    default:
      return /^(VariableDeclarator|Assignment(Expression|Pattern)|ForOfStatement|SwitchCase)$/.test(parent.type);
  }
}

export function namedIds(tree: SyntaxTree): string[] {
  return tree.nodes.flatMap((node) => {
    const id = idWrittenBy(node);
    if (id === undefined) return [];
    const parent = tree.parentOf(node);
    if (parent.type === 'CallExpression' && TAKES_SQL.has(methodOf(parent) ?? '')) return idsInSql(id);
    return id.length <= LONGEST_ID && standsForId(tree, node) ? [id] : [];
  });
}
