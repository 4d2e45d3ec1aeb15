import type { Document } from '../backend.ts';
import { mergeObjects, PICKERS } from './accumulators.ts';
import { fail, wrongValue } from './errors.ts';
import { asArguments, asArray, asInt32, asInteger, asObject, asText, isConstant } from './operands.ts';
import { Variable, type ExpressionOperator } from './scope.ts';
import { memberOf, unique } from './sets.ts';
import { ANY, argumentList, named, nullable, positional } from './signatures.ts';
import { compileElementSort } from './sort.ts';
import { compare, isNullish, isObject, isTruthy } from './values.ts';

/** The server stops a `$range` at 100 MB, and takes 16 bytes for each element. */
const MAX_RANGE_LENGTH = (100 * 2 ** 20) / 16;

function ofArray(apply: (array: unknown[]) => unknown): ExpressionOperator {
  return nullable(1, ([value], name) => apply(asArray(name, value)));
}

/** Checks the values from the left, and gives null at the first that is null. */
function ofArrays(apply: (arrays: unknown[][]) => unknown): ExpressionOperator {
  return positional(ANY, (values, name) =>
    values.some((value) => isNullish(value) || !asArray(name, value)) ? null : apply(values as unknown[][]),
  );
}

/** The server takes the constants last, which decides which of two equal values, such as 1 and 1n, is kept. */
function ofSets(apply: (arrays: unknown[][]) => unknown): ExpressionOperator {
  return (operand, compile, name) => {
    const parts = argumentList(name, operand, ANY).toSorted((a, b) => Number(isConstant(a)) - Number(isConstant(b)));
    return ofArrays(apply)(parts, compile, name);
  };
}

function isSubset(a: unknown[], b: unknown[]): boolean {
  return a.every(memberOf(b));
}

function slice([value, first, ...rest]: unknown[], name: string): unknown[] | null {
  if (isNullish(value) || isNullish(first)) return null;
  const [array, position] = [asArray(name, value), asInt32(name, first)];
  if (rest.length === 0) return position < 0 ? array.slice(position) : array.slice(0, position);
  if (isNullish(rest[0])) return null;
  const start = position < 0 ? Math.max(0, array.length + position) : position;
  return array.slice(start, start + asInt32(`The count of ${name}`, rest[0], 1));
}

function objectOf(pairs: unknown[]): Document {
  const areArrays = Array.isArray(pairs[0]);
  const entries = pairs.map((pair) => {
    const entry = areArrays ? pair : isObject(pair) && Object.keys(pair).length === 2 && [pair.k, pair.v];
    if (!Array.isArray(entry) || entry.length !== 2 || entry[1] === undefined)
      wrongValue('$arrayToObject', 'only [key, value] pairs, or only { k, v } objects', pair);
    return [asText('A key of $arrayToObject', entry[0]), entry[1]];
  });
  return Object.fromEntries(entries);
}

export const ARRAY_OPERATORS: Record<string, ExpressionOperator> = {
  $size: positional(1, ([value], name) => asArray(name, value).length),
  $isArray: positional(1, ([value]) => Array.isArray(value)),
  $arrayElemAt: nullable(2, ([array, index], name) => asArray(name, array).at(asInt32(name, index))),
  $first: ofArray((array) => array[0]),
  $last: ofArray((array) => array.at(-1)),
  $reverseArray: ofArray((array) => array.toReversed()),
  $concatArrays: ofArrays((arrays) => arrays.flat()),
  $slice: positional([2, 3], slice),
  $in(operand, compile, name) {
    const [needle, haystack] = argumentList(name, operand, 2).map((part) => compile(part));
    let [last, has]: [unknown[]?, ((value: unknown) => boolean)?] = [];
    return (root) => {
      const [value, array] = [needle(root), asArray(name, haystack(root))];
      // An array that comes twice in a row is a constant or a variable, and worth hashing.
      if (array === last) return (has ??= memberOf(array))(value);
      [last, has] = [array, undefined];
      return array.some((element) => compare(element, value) === 0);
    };
  },
  $indexOfArray: positional([2, 4], ([value, wanted, ...bounds], name) => {
    if (isNullish(value)) return null;
    const array = asArray(name, value);
    const [start = 0, end = Infinity] = bounds.map((bound) => asInt32(name, bound, 0));
    return array.findIndex((element, i) => i >= start && i < end && compare(element, wanted) === 0);
  }),
  $range: positional([2, 3], (values, name) => {
    const [start, end, step = 1] = values.map((value) => asInt32(name, value));
    if (step === 0) fail('The step of $range cannot be 0.');
    const length = Math.ceil((end - start) / step);
    if (length > MAX_RANGE_LENGTH) fail(`$range would make ${length} numbers, and the limit is ${MAX_RANGE_LENGTH}.`);
    return Array.from({ length }, (_, i) => start + i * step);
  }),
  $map(operand, compile, name) {
    const fields = asArguments(name, operand, 'input as? in');
    const element = new Variable(asText(name, fields.as ?? 'this'));
    const [input, body] = [compile(fields.input), compile(fields.in, element.scope)];
    return (root) => {
      const array = input(root);
      if (isNullish(array)) return null;
      return asArray(name, array).map((value) => {
        element.value = value;
        return body(root) ?? null;
      });
    };
  },
  $filter(operand, compile, name) {
    const fields = asArguments(name, operand, 'input as? cond limit?');
    const element = new Variable(asText(name, fields.as ?? 'this'));
    const [input, limit, keeps] = [compile(fields.input), compile(fields.limit), compile(fields.cond, element.scope)];
    return (root) => {
      const array = input(root);
      if (isNullish(array)) return null;
      if (asArray(name, array).length === 0) return [];
      const count = asInt32(`The limit of ${name}`, limit(root) ?? 2 ** 31 - 1, 1);
      const kept: unknown[] = [];
      for (element.value of asArray(name, array))
        if (isTruthy(keeps(root)) && kept.push(element.value) === count) break;
      return kept;
    };
  },
  $reduce(operand, compile, name) {
    const fields = asArguments(name, operand, 'input initialValue in');
    const [element, result] = [new Variable('this'), new Variable('value')];
    const [input, initial] = [compile(fields.input), compile(fields.initialValue)];
    const body = compile(fields.in, { ...element.scope, ...result.scope });
    return (root) => {
      const array = input(root);
      if (isNullish(array)) return null;
      result.value = initial(root);
      for (element.value of asArray(name, array)) result.value = body(root);
      return result.value;
    };
  },
  $sortArray(operand, compile, name) {
    const { input, sortBy } = asArguments(name, operand, 'input sortBy');
    return ofArray(compileElementSort(name, sortBy))([input], compile, name);
  },
  $zip(operand, compile, name) {
    const fields = asArguments(name, operand, 'inputs useLongestLength? defaults?');
    const { useLongestLength = false } = fields;
    if (typeof useLongestLength !== 'boolean') wrongValue('useLongestLength', 'true or false', useLongestLength);
    const inputs = argumentList(name, asArray(name, fields.inputs), [1, Infinity]);
    const defaults = asArray(name, fields.defaults ?? []);
    if (defaults.length > 0 && (!useLongestLength || defaults.length !== inputs.length))
      wrongValue(name, 'useLongestLength with its defaults, and one of them for each input', defaults);
    const [evaluate, padding] = [
      ofArrays((arrays) => arrays)(inputs, compile, name),
      inputs.map((_, j) => compile(defaults[j] ?? null)),
    ];
    return (root) => {
      const arrays = evaluate(root) as unknown[][] | null;
      if (!arrays) return null;
      const pads = padding.map((pad) => pad(root));
      const length = Math[useLongestLength ? 'max' : 'min'](...arrays.map((array) => array.length));
      return Array.from({ length }, (_, i) =>
        arrays.map((array, j) => (i < array.length ? array[i] : pads[j])).filter((value) => value !== undefined),
      );
    };
  },
  ...Object.fromEntries(
    Object.entries(PICKERS).map(([operator, pick]) => [
      operator,
      named('input n', ({ input, n }, name) => pick(asArray(name, input), asInteger(`The n of ${name}`, n, 1))),
    ]),
  ),
  $setUnion: ofSets((arrays) => unique(arrays.flat()).sort(compare)),
  $setIntersection: ofSets(([first = [], ...others]) =>
    others.reduce((common, other) => common.filter(memberOf(other)), unique(first)).sort(compare),
  ),
  $setDifference: nullable(2, ([a, b], name) => {
    const isExcluded = memberOf(asArray(name, b));
    return unique(asArray(name, a)).filter((value) => !isExcluded(value));
  }),
  $setIsSubset: positional(2, ([a, b], name) => isSubset(asArray(name, a), asArray(name, b))),
  $setEquals(operand, compile, name) {
    const parts = argumentList(name, operand, [2, Infinity]);
    for (const constant of parts.filter(isConstant)) asArray(name, compile(constant)({}));
    // The server compares the others with a constant, if there is one, and stops at the first that differs.
    const [first, ...others] = parts
      .toSorted((a, b) => Number(isConstant(b)) - Number(isConstant(a)))
      .map((part) => compile(part));
    return (root) => {
      const a = asArray(name, first(root));
      return others.every((other) => {
        const b = asArray(name, other(root));
        return isSubset(a, b) && isSubset(b, a);
      });
    };
  },
  $allElementsTrue: positional(1, ([value], name) => asArray(name, value).every(isTruthy)),
  $anyElementTrue: positional(1, ([value], name) => asArray(name, value).some(isTruthy)),
  $mergeObjects: positional(ANY, (values) =>
    mergeObjects(values.length === 1 && Array.isArray(values[0]) ? values[0] : values),
  ),
  $objectToArray: nullable(1, ([value], name) => Object.entries(asObject(name, value)).map(([k, v]) => ({ k, v }))),
  $arrayToObject: ofArray(objectOf),
};
