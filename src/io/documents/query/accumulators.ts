import type { Document } from '../backend.ts';
import { isNumeric } from '../documents.ts';
import { fail } from './errors.ts';
import { Total } from './numbers.ts';
import { asArguments, asInteger, asObject } from './operands.ts';
import { setField } from './paths.ts';
import type { Expression } from './scope.ts';
import { unique } from './sets.ts';
import { compileSort } from './sort.ts';
import { compare, isNullish, isObject } from './values.ts';

type Reducer = (values: unknown[]) => unknown;

/** Takes values one at a time, and has a result after each, so that a running total takes linear time. */
interface Fold {
  add(value: unknown): void;
  result(): unknown;
}

function totalling(property: 'sum' | 'mean'): Fold {
  const total = new Total();
  return { add: (value) => isNumeric(value) && total.add(value), result: () => total[property] };
}

function extreme(direction: number): Fold {
  let best: unknown = null;
  return {
    add(value) {
      if (!isNullish(value) && (best === null || direction * compare(value, best) > 0)) best = value;
    },
    result: () => best,
  };
}

/** By Welford's method. `lost` is the number of degrees of freedom that the mean takes. */
function deviation(lost: number): Fold {
  let [count, mean, squares] = [0, 0, 0];
  return {
    add(value) {
      if (!isNumeric(value)) return;
      const delta = Number(value) - mean;
      mean += delta / ++count;
      squares += delta * (Number(value) - mean);
    },
    result: () => (count > lost ? Math.sqrt(squares / (count - lost)) : null),
  };
}

export const FOLDS: Record<string, () => Fold> = {
  $sum: () => totalling('sum'),
  $avg: () => totalling('mean'),
  $min: () => extreme(-1),
  $max: () => extreme(1),
  $stdDevPop: () => deviation(0),
  $stdDevSamp: () => deviation(1),
};

/** These are both accumulators and expression operators. */
export const REDUCERS: Record<string, Reducer> = Object.fromEntries(
  Object.entries(FOLDS).map(([name, start]) => [
    name,
    (values) => {
      const fold = start();
      for (const value of values) fold.add(value);
      return fold.result();
    },
  ]),
);

export function mergeObjects(values: unknown[]): Document {
  const merged: Document = {};
  for (const value of values) {
    for (const [name, field] of Object.entries(asObject('$mergeObjects', value ?? {}))) setField(merged, name, field);
  }
  return merged;
}

/** Each picks `n` of the values, and is both an accumulator and an expression operator. */
export const PICKERS: Record<string, (values: unknown[], n: number) => unknown[]> = {
  $firstN: (values, n) => values.slice(0, n).map((value) => value ?? null),
  $lastN: (values, n) => values.slice(-n).map((value) => value ?? null),
  $minN: (values, n) =>
    values
      .filter((value) => !isNullish(value))
      .sort(compare)
      .slice(0, n),
  $maxN: (values, n) =>
    values
      .filter((value) => !isNullish(value))
      .sort((a, b) => compare(b, a))
      .slice(0, n),
};

/** `key` is the `_id` of the group. */
export type Accumulator = (documents: Document[], key?: unknown) => unknown;

type AccumulatorOperator = (operand: unknown, compile: (part: unknown) => Expression, name: string) => Accumulator;

function reducing(reduce: Reducer): AccumulatorOperator {
  return (operand, compile, name) => {
    if (Array.isArray(operand)) fail(`As an accumulator, ${name} takes one expression, and not an array.`);
    const evaluate = compile(operand);
    return (documents) => reduce(documents.map((document) => evaluate(document)));
  };
}

function compileCount(n: unknown, compile: (part: unknown) => Expression, name: string): (key: unknown) => number {
  const evaluate = compile(n);
  return (key) => asInteger(`The n of ${name}`, evaluate(isObject(key) ? key : {}), 1);
}

function picking(pick: (typeof PICKERS)[string]): AccumulatorOperator {
  return (operand, compile, name) => {
    const { input, n } = asArguments(name, operand, 'input n');
    const [evaluate, count] = [compile(input), compileCount(n, compile, name)];
    return (documents, key) =>
      pick(
        documents.map((document) => evaluate(document)),
        count(key),
      );
  };
}

function ranking(pick: (typeof PICKERS)[string], takesN: boolean): AccumulatorOperator {
  return (operand, compile, name) => {
    const { output, sortBy, n = 1 } = asArguments(name, operand, takesN ? 'output sortBy n' : 'output sortBy');
    const [evaluate, sort, count] = [compile(output), compileSort(name, sortBy), compileCount(n, compile, name)];
    return (documents, key) => {
      const picked = pick(sort(documents), count(key)).map((document) => evaluate(document as Document) ?? null);
      return takesN ? picked : picked[0];
    };
  };
}

function present(values: unknown[]): unknown[] {
  return values.filter((value) => value !== undefined);
}

export const ACCUMULATORS: Record<string, AccumulatorOperator> = {
  ...Object.fromEntries(Object.entries(REDUCERS).map(([name, reduce]) => [name, reducing(reduce)])),
  ...Object.fromEntries(Object.entries(PICKERS).map(([name, pick]) => [name, picking(pick)])),
  $first: reducing((values) => values[0]),
  $last: reducing((values) => values.at(-1)),
  $push: reducing(present),
  $addToSet: reducing((values) => unique(present(values))),
  $mergeObjects: reducing(mergeObjects),
  $count: (operand, _compile, name) =>
    Object.keys(asObject(name, operand)).length === 0
      ? (documents) => documents.length
      : fail('As an accumulator, $count takes {}.'),
  $top: ranking(PICKERS.$firstN, false),
  $topN: ranking(PICKERS.$firstN, true),
  $bottom: ranking(PICKERS.$lastN, false),
  $bottomN: ranking(PICKERS.$lastN, true),
};
