// The controls whose values are used as ids. Moving any other, such as a model's rank, leaves the sample as it is.
import type * as ESTree from 'estree';
import { propertyName, type Node, type SyntaxTree } from '../compiler/syntax-tree.ts';
import { methodOf, standsForId } from './named-ids.ts';

export interface ControlName {
  cell: string;
  /** Absent unless it is a literal. Then every control of the cell is meant. */
  label?: string;
  /** Where a slider with no `value` starts. Other starting values are literals among the named ids. */
  start?: string;
}

const CONVERSIONS = ['Number', 'BigInt', 'String', 'parseInt'];
const BEFORE_SQL_VALUE = /((?<![<>])=|\bin\s*\()\s*['"]?$/i;

function isControl(node: Node): node is ESTree.CallExpression {
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return false;
  return node.callee.object.type === 'Identifier' && node.callee.object.name === 'input';
}

function optionOf({ arguments: [options] }: ESTree.CallExpression, name: string): string | undefined {
  const properties = options?.type === 'ObjectExpression' ? options.properties : [];
  const option = properties.find((part) => 'key' in part && 'name' in part.key && part.key.name === name);
  return option && 'value' in option && option.value.type === 'Literal' ? String(option.value.value) : undefined;
}

function startOf(control: ESTree.CallExpression): string | undefined {
  const startsAtLeast = methodOf(control) === 'slider' && optionOf(control, 'value') === undefined;
  return startsAtLeast ? (optionOf(control, 'min') ?? '0') : undefined;
}

/** Follows a value through conversions and variables, by name, to the places where it is used. */
function isUsedAsId(trees: SyntaxTree[], tree: SyntaxTree, node: Node, followed = new Set<string>()): boolean {
  const parent = tree.parentOf(node);
  if (parent.type === 'TemplateLiteral') {
    const before = parent.quasis[parent.expressions.indexOf(node as ESTree.Expression)];
    return BEFORE_SQL_VALUE.test(before.value.raw);
  }
  const converts = parent.type === 'CallExpression' && CONVERSIONS.includes(tree.textOf(parent.callee));
  if (converts || parent.type === 'UnaryExpression') return isUsedAsId(trees, tree, parent, followed);
  if (parent.type !== 'VariableDeclarator' || parent.id.type !== 'Identifier') return standsForId(tree, node);
  const { name } = parent.id;
  if (followed.has(name)) return false;
  followed.add(name);
  return trees.some((other) =>
    other.nodes.some(
      (use) =>
        use.type === 'Identifier' &&
        use.name === name &&
        propertyName(other.parentOf(use)) !== name &&
        isUsedAsId(trees, other, use, followed),
    ),
  );
}

/** `trees` are by cell. */
export function controlsOfIds(trees: Map<string, SyntaxTree>): ControlName[] {
  return [...trees].flatMap(([cell, tree]) =>
    tree.nodes
      .filter(isControl)
      .filter((control) => methodOf(control) === 'ratings' || isUsedAsId([...trees.values()], tree, control))
      .map((control) => ({ cell, label: optionOf(control, 'label'), start: startOf(control) })),
  );
}
