import type * as ESTree from 'estree';
import { isFunction } from './syntax-tree.ts';

interface CallbackPlace {
  position: number;
  /** How many of the callback's arguments come before the index. */
  count: number;
}

const placed = (names: string, place: CallbackPlace) => names.split(' ').map((name) => [name, place] as const);

/** JavaScript's methods that give their callback an index or a key after the item. */
const CALLBACK_PLACES = new Map([
  ...placed('map flatMap forEach filter some every find findIndex findLast findLastIndex', { position: 0, count: 1 }),
  ...placed('reduce reduceRight', { position: 0, count: 2 }),
  ...placed('from fromAsync', { position: 1, count: 1 }),
]);

/** The argument of a call such as `names.map(F.col)` that may be an API function. */
export function findCallback({
  callee,
  arguments: args,
}: ESTree.CallExpression): { node: ESTree.Node; count: number } | undefined {
  if (callee.type !== 'MemberExpression' || callee.computed || callee.property.type !== 'Identifier') return undefined;
  const place = CALLBACK_PLACES.get(callee.property.name);
  const node = place && args.at(place.position);
  return node && node.type !== 'SpreadElement' && !isFunction(node) ? { node, count: place.count } : undefined;
}
