// Functions that take lambdas. To a definition, a lambda has the type of its result, and to `run` it is a function.
import { KindlingError } from '../../core/common/errors.ts';
import { arrayOf, BOOLEAN, INT, mapOf } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { isLambda } from '../bound.ts';
import { comparator, isOrderable, lookupKey } from '../values/ordering.ts';
import { commonType } from './casts.ts';
import { MAY_FAIL, type Definition, type Run } from './definition.ts';
import { entry, type Family } from './entry.ts';
import { checkedMap, isKeyType, type Entries } from './maps.ts';

type Lambda = (...values: Value[]) => Value;

export interface LambdaType {
  parameters: DataType[];
  /** Whether the last parameter may be left out. */
  isLastOptional?: boolean;
  /** The type that its result must have, if any. */
  returns?: DataType;
}

/** A function, resolved for the types of the arguments that come before its lambdas. */
interface Signature {
  /** What those arguments are cast to, if not their own types. */
  params?: DataType[];
  lambdas: LambdaType[];
  /** Is given the type of the last lambda's result, and the number of lambdas. */
  returns(result: DataType, count: number): DataType | undefined;
  run(result: DataType): Run;
}

type Resolve = (types: DataType[]) => Signature | undefined;

export type HigherOrder = Definition & { resolve: Resolve };

function higherOrder(resolve: Resolve): HigherOrder {
  const definition: Definition = (types, args) => {
    const count = args.filter(isLambda).length;
    const values = types.slice(0, types.length - count);
    const signature = resolve(values);
    const returns = signature?.returns(types.at(-1)!, count);
    if (!signature || !returns) return undefined;
    const params = [...(signature.params ?? values), ...types.slice(values.length)];
    return { params, returns, run: signature.run(types.at(-1)!), takesNulls: true, ...MAY_FAIL };
  };
  return Object.assign(definition, { resolve });
}

/** `run`, for a first argument that is not null. */
function ofPresent<Args extends unknown[]>(run: (...args: Args) => Value): () => Run {
  return () =>
    (...args: unknown[]) =>
      args[0] === null ? null : run(...(args as Args));
}

function ofArray(define: (element: DataType) => Signature): HigherOrder {
  return higherOrder(([array, ...rest]) =>
    array?.kind === 'array' && rest.length === 0 ? define(array.element) : undefined,
  );
}

function ofMap(define: (key: DataType, value: DataType) => Signature): HigherOrder {
  return higherOrder(([map, ...rest]) =>
    map?.kind === 'map' && rest.length === 0 ? define(map.key, map.value) : undefined,
  );
}

/** `exists` or `forall`. The result is `decisive` if any test is. Otherwise any null test makes it null. */
function quantifier(decisive: boolean): HigherOrder {
  return ofArray((element) => ({
    lambdas: [{ parameters: [element], returns: BOOLEAN }],
    returns: () => BOOLEAN,
    run: ofPresent((array: Value[], test: Lambda) => {
      let result: Value = !decisive;
      for (const value of array) {
        const outcome = test(value);
        if (outcome === decisive) return decisive;
        if (outcome === null) result = null;
      }
      return result;
    }),
  }));
}

const sorting = ofArray((element) => {
  const natural = comparator(element, false, false);
  const checked = (compare: Lambda) => (a: Value, b: Value) => {
    const order = compare(a, b);
    if (order !== null) return order as number;
    throw new KindlingError('The lambda of array_sort gave null. Give a number for every pair, nulls included.');
  };
  return {
    lambdas: [{ parameters: [element, element], returns: INT }],
    returns: (_, count) => (count > 0 || isOrderable(element) ? arrayOf(element) : undefined),
    run: ofPresent((array: Value[], compare?: Lambda) => array.toSorted(compare ? checked(compare) : natural)),
  };
});

const folding = higherOrder(([array, state, ...rest]) => {
  if (array?.kind !== 'array' || !state || rest.length > 0) return undefined;
  return {
    lambdas: [{ parameters: [state, array.element], returns: state }, { parameters: [state] }],
    returns: (result) => result,
    run: ofPresent((values: Value[], start: Value, merge: Lambda, finish?: Lambda) => {
      const total = values.reduce((sofar, value) => merge(sofar, value), start);
      return finish ? finish(total) : total;
    }),
  };
});

const zippingArrays = higherOrder(([a, b, ...rest]) => {
  if (a?.kind !== 'array' || b?.kind !== 'array' || rest.length > 0) return undefined;
  return {
    lambdas: [{ parameters: [a.element, b.element] }],
    returns: arrayOf,
    run: ofPresent(
      (left: Value[], right: Value[] | null, merge: Lambda) =>
        right &&
        Array.from({ length: Math.max(left.length, right.length) }, (_, i) => merge(left[i] ?? null, right[i] ?? null)),
    ),
  };
});

function zipMaps(left: Entries, right: Entries | null, merge: Lambda): Value {
  if (!right) return null;
  const rows = new Map<unknown, Value[]>(left.map(([key, value]) => [lookupKey(key), [key, value, null]]));
  for (const [key, value] of right) {
    const [first, leftValue] = rows.get(lookupKey(key)) ?? [key, null];
    rows.set(lookupKey(key), [first, leftValue, value]);
  }
  return Array.from(rows.values(), (row) => [row[0], merge(...row)]);
}

const zippingMaps = higherOrder(([a, b, ...rest]) => {
  if (a?.kind !== 'map' || b?.kind !== 'map' || rest.length > 0) return undefined;
  const key = commonType([a.key, b.key]);
  return (
    key && {
      params: [mapOf(key, a.value), mapOf(key, b.value)],
      lambdas: [{ parameters: [key, a.value, b.value] }],
      returns: (result) => mapOf(key, result),
      run: ofPresent(zipMaps),
    }
  );
});

export const HIGHER_ORDER_FUNCTIONS: Family<HigherOrder> = {
  transform: entry(
    'column, change: lambda',
    'The array of what the lambda gives for each element, and optionally its position from 0.',
    ofArray((element) => ({
      lambdas: [{ parameters: [element, INT], isLastOptional: true }],
      returns: arrayOf,
      run: ofPresent((array: Value[], change: Lambda) => array.map(change)),
    })),
  ),
  filter: entry(
    'column, test: lambda',
    'The elements for which the lambda holds. It may also take the position, from 0.',
    ofArray((element) => ({
      lambdas: [{ parameters: [element, INT], isLastOptional: true, returns: BOOLEAN }],
      returns: () => arrayOf(element),
      run: ofPresent((array: Value[], test: Lambda) => array.filter(test)),
    })),
  ),
  exists: entry('column, test: lambda', 'Whether the lambda holds for any element.', quantifier(true)),
  forall: entry('column, test: lambda', 'Whether the lambda holds for every element.', quantifier(false)),
  'aggregate reduce': entry(
    'column, start, merge: lambda, finish?: lambda',
    'Folds an array: `merge` takes the result so far and an element, and gives a value of the type of `start`.',
    folding,
  ),
  zip_with: entry(
    'a, b, merge: lambda',
    'What the lambda gives for the elements at each position. The shorter array is padded with nulls.',
    zippingArrays,
  ),
  array_sort: entry(
    'column, compare?: lambda',
    'The array in rising order, with nulls last, or in the order of a lambda that gives a negative int, 0 or a positive one.',
    sorting,
  ),
  map_filter: entry(
    'column, test: lambda',
    'The entries for whose key and value the lambda holds.',
    ofMap((key, value) => ({
      lambdas: [{ parameters: [key, value], returns: BOOLEAN }],
      returns: () => mapOf(key, value),
      run: ofPresent((entries: Entries, test: Lambda) => entries.filter((pair) => test(...pair))),
    })),
  ),
  transform_keys: entry(
    'column, change: lambda',
    'The map with the keys that the lambda gives for each key and value.',
    ofMap((key, value) => ({
      lambdas: [{ parameters: [key, value] }],
      returns: (result) => (isKeyType(result) ? mapOf(result, value) : undefined),
      run: (result) => (entries: Entries | null, change: Lambda) =>
        entries &&
        checkedMap(
          entries.map((pair) => [change(...pair), pair[1]]),
          result,
        ),
    })),
  ),
  transform_values: entry(
    'column, change: lambda',
    'The map with the values that the lambda gives for each key and value.',
    ofMap((key, value) => ({
      lambdas: [{ parameters: [key, value] }],
      returns: (result) => mapOf(key, result),
      run: ofPresent((entries: Entries, change: Lambda) => entries.map((pair) => [pair[0], change(...pair)])),
    })),
  ),
  map_zip_with: entry(
    'a, b, merge: lambda',
    "A map with the keys of either, and what the lambda gives for each key and the two maps' values.",
    zippingMaps,
  ),
};
