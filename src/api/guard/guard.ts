/**
 * Makes the API's objects strict. Their functions refuse surplus arguments, and a name that they lack is an error
 * instead of `undefined`.
 *
 * A proxy at the end of the prototype chain sees only the names that nothing before it has, so the others cost nothing.
 * It throws only at a cell's own code, since the kernel and libraries probe values for all sorts of properties.
 */
import { inspect } from 'node-inspect-extracted';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { isCalledByCell } from '../../engine/core/common/site.ts';
import { providedNames } from '../../engine/data/closures/origin.ts';
import type { ApiFunction } from './arity.ts';
import { withCheckedCall } from './calls.ts';
import { explainMember, isSparkMember } from './explain-name.ts';

/** `await` and `JSON.stringify` read these on a cell's behalf. */
const PROBED_NAMES = new Set(['then', 'toJSON']);

const owners = new WeakMap<object, string>();
const guardedPrototypes = new WeakSet<object>();

/** The object and its prototypes, as far as they are the API's own. */
function chainOf(object: object | null): object[] {
  const isForeign = object === null || object === Object.prototype || object === unknownMembers;
  return isForeign ? [] : [object, ...chainOf(Object.getPrototypeOf(object) as object)];
}

/** The name that messages give an object of the API. */
export function ownerOf(object: object): string {
  return chainOf(object).flatMap((link) => owners.get(link) ?? [])[0];
}

const unknownMembers: object = new Proxy(
  {},
  {
    get(target, name, receiver: object): unknown {
      if (typeof name === 'symbol' || name in target) return Reflect.get(target, name, receiver);
      const owner = ownerOf(receiver);
      if (PROBED_NAMES.has(name) && !isSparkMember(owner, name)) return undefined;
      // `Recommender.load` may give any kind of model, and only one that was chosen has trials.
      if (owner === 'model' && name === 'trials') return undefined;
      if (!isCalledByCell(new Error())) return undefined;
      const members = chainOf(receiver).flatMap((link) => Object.getOwnPropertyNames(link));
      const known = [...new Set(members)].filter((member) => member !== 'constructor');
      throw new KindlingError(explainMember(owner, name, known));
    },
    set(target, name, value, receiver: object): boolean {
      if (typeof name === 'string' && ownerOf(receiver) === 'DataFrame' && isCalledByCell(new Error())) {
        throw new KindlingError(`A DataFrame never changes. For a new one, write df.withColumn('${name}', column).`);
      }
      return Reflect.set(target, name, value, receiver);
    },
  },
);

function explainUncalled({ name }: ApiFunction): string {
  return `${name} is a function in Kindling, so call it: ${name}(). If it runs a job, await the call.`;
}

/** The prototype of the API's functions, for code such as `df.columns.length` that takes one for a property. */
const uncalled: object = new Proxy(
  Object.create(Function.prototype, {
    [inspect.custom]: {
      value(this: ApiFunction, depthLeft: number, { depth }: { depth: number }): string {
        return depthLeft === depth ? explainUncalled(this) : `[Function: ${this.name}]`;
      },
    },
  }) as object,
  {
    get(target, name, receiver: ApiFunction): unknown {
      const isMisuse =
        typeof name === 'symbol'
          ? name === Symbol.toPrimitive || name === Symbol.iterator
          : name === 'length' || !(name in target || PROBED_NAMES.has(name));
      if (isMisuse && isCalledByCell(new Error())) throw new KindlingError(explainUncalled(receiver));
      return Reflect.get(target, name, receiver);
    },
  },
);

/** `call` is its name in messages. */
export function guardFunction<Fn extends ApiFunction>(name: string, call: string, fn: Fn): Fn {
  const guarded = Object.defineProperties(withCheckedCall(call, fn), {
    name: { value: name },
    length: { value: fn.length },
  });
  if (fn.length === 0) Reflect.deleteProperty(guarded, 'length');
  providedNames.set(guarded, call);
  return Object.setPrototypeOf(guarded, uncalled) as Fn;
}

/**
 * What a cell gives to a method such as `map`. An API function gets only the first `count` arguments, since it would
 * refuse the index or take it for an argument. A bound copy has its prototype too. Any other value stays as it is.
 */
export function asCallback(value: unknown, count: number): unknown {
  if (typeof value !== 'function' || Object.getPrototypeOf(value) !== uncalled) return value;
  function callback(this: unknown, ...args: unknown[]): unknown {
    return Reflect.apply(value as ApiFunction, this, args.slice(0, count));
  }
  providedNames.set(callback, providedNames.get(value) ?? value.name);
  return callback;
}

/** Guards the methods of a class, and those that it inherits, in place. `owner` is its name in messages. */
export function guardClass(owner: string, { prototype }: { prototype: object }): void {
  owners.set(prototype, owner);
  const chain = chainOf(prototype);
  for (const link of chain.filter((candidate) => !guardedPrototypes.has(candidate))) {
    guardedPrototypes.add(link);
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(link))) {
      if (typeof value !== 'function' || name === 'constructor') continue;
      Object.defineProperty(link, name, { value: guardFunction(name, name, value as ApiFunction) });
    }
  }
  Object.setPrototypeOf(chain.at(-1), unknownMembers);
}

/** A guarded copy of an object of functions, such as `F`. */
export function guardNamespace<Functions extends object>(owner: string, functions: Functions): Functions {
  const guarded = { ...functions } as Record<string, ApiFunction>;
  for (const [name, fn] of Object.entries(guarded)) guarded[name] = guardFunction(name, `${owner}.${name}`, fn);
  owners.set(guarded, owner);
  return Object.setPrototypeOf(guarded, unknownMembers) as Functions;
}
