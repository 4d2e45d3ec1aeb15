import { KindlingError } from '../../engine/core/common/errors.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import { maxArgumentsOf, type ApiFunction } from './arity.ts';

/** What to write for the arguments that Spark or a graph library takes in these calls, and Kindling does not. */
const ADVICE = new Map(
  Object.entries({
    simplify: 'To merge parallel edges, first call groupEdges((a, b) => ({ weight: a.weight + b.weight })).',
    toUndirected: 'To keep only mutual edges, write graph.mask(graph.reverse()).toUndirected().simplify().',
    persist: 'Memory is the only storage level: write persist().',
    as: "Give several names in an array: as(['position', 'value']).",
    alias: "Give several names in an array: alias(['position', 'value']).",
    pageRank: 'Give options by name: pageRank({ tol: 0.0001, resetProbability: 0.15 }).',
    pregel: 'Give options by name: pregel({ initialMessage, vertexProgram, sendMessage, mergeMessages }).',
    csv: 'Give one file name, and options by name: csv(name, { header: true }).',
  }),
);

/** Whether the arguments end as those that `map`, `forEach` or `reduce` gives a callback: item, key, collection. */
function endsInKeyAndCollection(args: unknown[]): boolean {
  if (args.length !== 3 && args.length !== 4) return false;
  const [item, key, collection] = args.slice(-3);
  if (collection instanceof Set) return Object.is(item, key) && collection.has(item);
  if (collection instanceof Map) return collection.has(key) && Object.is(collection.get(key), item);
  if (!Array.isArray(collection) && !ArrayBuffer.isView(collection)) return false;
  return typeof key === 'number' && key in collection && Object.is((collection as unknown[])[key], item);
}

function describeSurplus(value: unknown): string {
  return isPlainObject(value) ? `{ ${Object.keys(value).join(', ')} }` : describeValue(value);
}

/** The guard calls this for every function. One whose overloads differ in length also calls it for the shorter ones. */
export function refuseSurplus(call: string, args: readonly unknown[], limit: number): void {
  const surplus = args.slice(limit).filter((value) => value !== undefined);
  if (surplus.length === 0) return;
  const takes = limit === 0 ? 'no arguments' : `at most ${limit} ${limit === 1 ? 'argument' : 'arguments'}`;
  const given = `${limit === 0 ? '' : 'also '}given ${surplus.map(describeSurplus).join(', ')}`;
  const advice = ADVICE.get(call) ?? 'Leave that out. The API reference in the manual has what each call takes.';
  throw new KindlingError(`${call} takes ${takes}, but it was ${given}. ${advice}`);
}

/** `fn`, refusing more arguments than it has parameters. As a callback, it gets the item without its index. */
export function refusingSurplus<Fn extends ApiFunction>(call: string, fn: Fn): Fn {
  let nextIndex = 0;

  /** `Array.from` and the methods of iterators give no collection. They are known by counting up, with no `this`. */
  function endsInIndex(receiver: unknown, args: unknown[]): boolean {
    const index = args[1];
    if (receiver !== undefined || args.length !== 2 || (index !== 0 && index !== nextIndex)) return false;
    nextIndex = (index as number) + 1;
    return true;
  }

  return function (this: unknown, ...given: unknown[]): unknown {
    const args = endsInKeyAndCollection(given) ? given.slice(0, -2) : given;
    if (args.length > fn.length && !endsInIndex(this, args)) refuseSurplus(call, args, maxArgumentsOf(fn));
    return Reflect.apply(fn, this, args);
  } as ApiFunction as Fn;
}
