import type * as ESTree from 'estree';
import type MagicString from 'magic-string';
import { seedFrom } from '../../engine/core/common/fingerprint.ts';
import type { ParsedCell } from './parse.ts';
import { childrenOf, endOf, startOf, type Node } from './syntax-tree.ts';

// Nothing outside a class can read a #private member or add one to an object, so an instance could not be copied to
// another thread. Each is therefore reached through a symbol that is the same on every thread. For a field, the symbol
// names an accessor of the real private field. A copied instance has no such field, and shadows the accessor with an
// own property.

/** The variable that holds a private name's symbol, and the symbol's key. Both differ for two classes' `#x`. */
function symbolFor({ tree }: ParsedCell, use: ESTree.PrivateIdentifier): { variable: string; key: string } {
  const { name } = use;
  const declares = (member: Node): boolean =>
    'key' in member && member.key.type === 'PrivateIdentifier' && member.key.name === name;
  const body = tree.ancestorsOf(use).find((node) => node.type === 'ClassBody' && node.body.some(declares))!;
  const isField = childrenOf(body).find(declares)!.type === 'PropertyDefinition';
  // Keys are hashed to partitions, so this may not depend on the cell's id, which changes with each load.
  const key = `${isField ? '' : 'method '}#${name} ${seedFrom(tree.textOf(body))}`;
  return { variable: `$kindling_private${startOf(body)}_${name}`, key };
}

/** Declares the symbols that `lowerPrivateName` makes the nodes refer to. */
export function declarePrivateNames(cell: ParsedCell, nodes: Node[]): string {
  const symbols = nodes.flatMap((node) => (node.type === 'PrivateIdentifier' ? symbolFor(cell, node) : []));
  return [...new Set(symbols.map(({ variable, key }) => `const ${variable} = Symbol.for("${key}");`))].join('');
}

function addAccessor(code: MagicString, field: ESTree.PropertyDefinition, name: string, variable: string): void {
  const prefix = field.static ? ';static' : ';';
  const getter = `${prefix} get [${variable}]() { return this.#${name} }`;
  code.prependRight(startOf(field), `${getter}${prefix} set [${variable}](value) { this.#${name} = value } `);
}

/** Rewrites `node` if it declares or uses a private name. Call it for parents before their children. */
export function lowerPrivateName(cell: ParsedCell, code: MagicString, node: Node): void {
  if (node.type !== 'PrivateIdentifier') return;
  const { variable } = symbolFor(cell, node);
  const parent = cell.tree.parentOf(node);
  if (parent.type === 'PropertyDefinition') return addAccessor(code, parent, node.name, variable);
  if (parent.type === 'BinaryExpression') return void code.update(startOf(node), endOf(node), variable);
  code.update(startOf(node), endOf(node), `[${variable}]`);
  if (parent.type === 'MemberExpression' && !parent.optional) {
    const dot = cell.tree.code.lastIndexOf('.', startOf(node));
    code.update(dot, dot + 1, ' ');
  }
}
