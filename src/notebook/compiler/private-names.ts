import type * as ESTree from 'estree';
import type MagicString from 'magic-string';
import type { ParsedCell } from './parse.ts';
import { endOf, startOf, type Node } from './syntax-tree.ts';

// Nothing outside a class can read a #private member or add one to an object, so an instance could not be copied to
// another thread. Each therefore becomes a non-enumerable property, under a symbol that is the same on every thread.

/** The variable that holds a private name's symbol, and that symbol's key. Both tell apart two classes' `#x`. */
function symbolFor({ id, tree }: ParsedCell, use: ESTree.PrivateIdentifier): { variable: string; key: string } {
  const { name } = use;
  const declares = (member: Node): boolean =>
    'key' in member && member.key.type === 'PrivateIdentifier' && member.key.name === name;
  const body = tree.ancestorsOf(use).find((node) => node.type === 'ClassBody' && node.body.some(declares))!;
  return { variable: `$kindling_private${startOf(body)}_${name}`, key: `#${name} ${id}:${startOf(body)}` };
}

/** Declares the symbols that `lowerPrivateName` makes the nodes refer to. */
export function declarePrivateNames(cell: ParsedCell, nodes: Node[]): string {
  const symbols = nodes.flatMap((node) => (node.type === 'PrivateIdentifier' ? symbolFor(cell, node) : []));
  return [...new Set(symbols.map(({ variable, key }) => `const ${variable} = Symbol.for("${key}");`))].join('');
}

function lowerField(code: MagicString, { key, value }: ESTree.PropertyDefinition, variable: string): void {
  const opening = `void Reflect.defineProperty(this, ${variable}, { writable: true, value: `;
  if (!value) return void code.prependLeft(endOf(key), ` = ${opening}undefined })`);
  code.appendRight(startOf(value), opening).prependLeft(endOf(value), ' })');
}

/** Rewrites `node` if it declares or uses a private name. Call it for parents before their children. */
export function lowerPrivateName(cell: ParsedCell, code: MagicString, node: Node): void {
  if (node.type !== 'PrivateIdentifier') return;
  const { variable } = symbolFor(cell, node);
  const parent = cell.tree.parentOf(node);
  if (parent.type === 'PropertyDefinition') return lowerField(code, parent, variable);
  if (parent.type === 'BinaryExpression') return void code.update(startOf(node), endOf(node), variable);
  code.update(startOf(node), endOf(node), `[${variable}]`);
  if (parent.type === 'MemberExpression' && !parent.optional) {
    const dot = cell.tree.code.lastIndexOf('.', startOf(node));
    code.update(dot, dot + 1, ' ');
  }
}
