import type MagicString from 'magic-string';
import { endOf, startOf, type Node, type SyntaxTree } from './syntax-tree.ts';

const MAY_END_IN_CALL = /^(?:Call|Chain|Conditional|Logical|Sequence|TaggedTemplate)Expression$/;

function framesHere(): number {
  return new Error().stack?.split('\n').length ?? 0;
}

/** JavaScriptCore drops the frame of a function that returns a call's result, and with it the line of that call. */
function dropsFrames(): boolean {
  // The minifier cannot inline a function that is made from text.
  // oxlint-disable-next-line no-implied-eval
  const probe = new Function('count', `'use strict'; return [(() => count())(), (() => +count())()]`);
  const [tail, plain] = (probe as (count: () => number) => number[])(framesHere);
  return tail < plain;
}

let isNeeded: boolean | undefined;

/** Takes a returned call out of tail position, on an engine where that matters. Call it before the node is wrapped. */
export function keepCallerFrame(tree: SyntaxTree, code: MagicString, node: Node): void {
  if (!MAY_END_IN_CALL.test(node.type) || !(isNeeded ??= dropsFrames())) return;
  const parent = tree.parentOf(node);
  if (parent.type === 'ReturnStatement' || (parent.type === 'ArrowFunctionExpression' && parent.body === node))
    code.appendRight(startOf(node), '({ $kindling_returned: (').prependLeft(endOf(node), ') }).$kindling_returned');
}
