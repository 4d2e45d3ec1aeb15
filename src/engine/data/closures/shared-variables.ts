import { KindlingError } from '../../core/common/errors.ts';
import { isCalledByCell } from '../../core/common/site.ts';
import type { AnyFunction } from './origin.ts';
import type { Unit } from './unit.ts';

/** What a task gets in place of a broadcast or an accumulator. */
export type SharedVariable =
  { kind: 'broadcast'; unit: Unit } | { kind: 'accumulator'; id: number; zero: Uint8Array; add: AnyFunction };

/** The API's broadcasts and accumulators. A destroyed broadcast is `undefined`. */
export const sharedVariables = new WeakMap<object, SharedVariable | undefined>();

/** A lookup that forgets `.value` would give `undefined` for every record. */
const BROADCAST_PROTOTYPE = new Proxy(
  {},
  {
    get(target, name, receiver): unknown {
      if (typeof name === 'symbol' || name in target || !isCalledByCell(new Error()))
        return Reflect.get(target, name, receiver);
      throw new KindlingError(`A broadcast has no "${name}". Its data is in its value, as in lookup.value[key].`);
    },
  },
);

/** A broadcast as a task sees it. */
export function taskBroadcast(value: unknown): object {
  return Object.freeze(Object.create(BROADCAST_PROTOTYPE, { value: { value, enumerable: true } }) as object);
}

/** Lets the function work in place: what `(all, item) => all.push(item)` returns is no new total. */
export function addTo<Total, Item>(total: Total, item: Item, add: (total: Total, item: Item) => unknown): Total {
  const result = add(total, item);
  const workedInPlace = typeof total === 'object' && total !== null && typeof result !== 'object';
  return workedInPlace ? total : (result as Total);
}

// Cached results outlive a kernel, so a random start keeps two kernels' numbers from colliding.
let lastNumber = crypto.getRandomValues(new Uint32Array(1))[0] * 2 ** 20;

/** Rises with each call. */
export function uniqueNumber(): number {
  return ++lastNumber;
}
