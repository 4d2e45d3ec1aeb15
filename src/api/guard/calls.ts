import { KindlingError } from '../../engine/core/common/errors.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import { maxArgumentsOf, usesThis, type ApiFunction } from './arity.ts';

/** What to write for the arguments that Spark or a graph library takes in these calls, and Kindling does not. */
const ADVICE = new Map(
  Object.entries({
    simplify: 'To merge parallel edges, first call groupEdges((a, b) => ({ weight: a.weight + b.weight })).',
    toUndirected: 'To keep only mutual edges, write graph.mask(graph.reverse()).toUndirected().simplify().',
    sample: 'Give the fraction first, and the rest by name: sample(0.1, { withReplacement: false, seed: 42 }).',
    persist: 'Memory is the only storage level: write persist().',
    as: "Give several names in an array: as(['position', 'value']).",
    alias: "Give several names in an array: alias(['position', 'value']).",
    pageRank: 'Give options by name: pageRank({ tol: 0.0001, resetProbability: 0.15 }).',
    pregel: 'Give options by name: pregel({ initialMessage, vertexProgram, sendMessage, mergeMessages }).',
    csv: 'Give one file name, and options by name: csv(name, { header: true }).',
  }),
);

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

/** `fn`, refusing more arguments than it has parameters, and a call without the object that it needs. */
export function withCheckedCall(call: string, fn: ApiFunction): ApiFunction {
  return function (this: unknown, ...args: unknown[]): unknown {
    if (this === undefined && usesThis(fn)) {
      throw new KindlingError(
        `${call} is a method, and was called without its object. Wrap it in a function, as in (x) => object.${call}(x).`,
      );
    }
    if (args.length > fn.length) refuseSurplus(call, args, maxArgumentsOf(fn));
    return Reflect.apply(fn, this, args);
  };
}
