// What the source of `sendMessage` or `mergeMessages` proves about it, so that Pregel can take a faster path.
import type { AnyNode } from 'acorn';
import type { Closure } from '../../data/closures/closure.ts';
import { childrenOf, parseFunction, staticName } from './source-analysis.ts';

/** Whether the function only adds its two parameters, as `(a, b) => a + b` does. */
export async function isAddition({ source }: Closure): Promise<boolean> {
  const fn = await parseFunction(source);
  if (!fn || fn.async || fn.generator || fn.params.length !== 2) return false;
  const [only, ...others] = fn.body.type === 'BlockStatement' ? fn.body.body : [fn.body];
  const result = only?.type === 'ReturnStatement' && others.length === 0 ? only.argument : only;
  if (result?.type !== 'BinaryExpression' || result.operator !== '+') return false;
  const [a, b, left, right] = [...fn.params, result.left, result.right].map(
    (node) => node.type === 'Identifier' && node.name,
  );
  return !!a && !!b && a !== b && ((left === a && right === b) || (left === b && right === a));
}

/** The names in a chain such as `e.attr.weight`, or none. */
function chainOf(node: AnyNode): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type !== 'MemberExpression') return [];
  const [object, name] = [chainOf(node.object), staticName(node.property, node.computed)];
  return object.length > 0 && name !== undefined ? [...object, name] : [];
}

/**
 * Whether each message is an edge column or a product with one, as in `e.sendToDst(x * e.attr.weight)`, and nothing
 * else of the edge is used but its source. Any other mention of `e`, such as a declaration that hides it, disproves that.
 */
export async function sendsWeighted({ source }: Closure): Promise<boolean> {
  const fn = await parseFunction(source);
  const edge = fn?.params.length === 1 && fn.params[0].type === 'Identifier' && fn.params[0].name;
  if (!edge) return false;
  function isMember(node: AnyNode, member: string, depth: number): boolean {
    const chain = chainOf(node);
    return chain.length === depth + 1 && chain[0] === edge && chain[1] === member;
  }
  const isWeight = (node: AnyNode): boolean => isMember(node, 'attr', 2);
  function isWeighted(node: AnyNode): boolean {
    if (node.type !== 'BinaryExpression' || node.operator !== '*') return isWeight(node);
    return (isWeight(node.left) && isAllowed(node.right)) || (isWeight(node.right) && isAllowed(node.left));
  }
  function isAllowed(node: AnyNode): boolean {
    if (node.type === 'CallExpression' && isMember(node.callee, 'sendToDst', 1)) {
      return node.arguments.length === 1 && isWeighted(node.arguments[0]);
    }
    if (isMember(node, 'src', 1) || isMember(node, 'srcId', 1)) return true;
    return node.type === 'Identifier' ? node.name !== edge : childrenOf(node).every(isAllowed);
  }
  return isAllowed(fn.body);
}
