import { describeValue } from '../../engine/core/common/options.ts';

type Numeric = number | bigint;
export type NumbersMatch = (actual: Numeric, expected: Numeric) => boolean;

function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || typeof value === 'bigint';
}

function isList(value: unknown): value is Iterable<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && Symbol.iterator in value);
}

function kindOf(value: object): string {
  if (isList(value)) return 'an array';
  const type = [Map, Set, Date, RegExp].find((candidate) => value instanceof candidate);
  return type ? `a ${type.name}` : 'an object';
}

function describe(value: unknown): string {
  if (value instanceof Date) return value.toJSON() ?? 'an invalid date';
  const hasKind = typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Promise);
  return hasKind ? kindOf(value) : describeValue(value);
}

/**
 * Equal values give equal text: the order of an object's, a Map's and a Set's entries does not count, nor whether a
 * whole number is a bigint. Notebooks store hashes of this text, so it must never change.
 */
export function canonicalText(value: unknown, formatNumber: (value: Numeric) => string = String): string {
  const format = (part: unknown): string => canonicalText(part, formatNumber);
  const unordered = (parts: Iterable<unknown>): string => Array.from(parts, format).sort().join(',');
  if (isNumeric(value)) return formatNumber(value);
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null || value instanceof RegExp) return String(value);
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (isList(value)) return `[${Array.from(value, format).join(',')}]`;
  if (value instanceof Map) return `Map(${unordered(value)})`;
  return value instanceof Set ? `Set(${unordered(value)})` : `{${unordered(Object.entries(value))}}`;
}

/** A collection's elements, keyed by the path step that names each in a message. */
function partsOf(value: object): Map<string, unknown> {
  if (value instanceof Set) return new Map([...value].map((item) => [` ${canonicalText(item)}`, true]));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [`.get(${canonicalText(key)})`, item]));
  if (isList(value)) return new Map(Array.from(value, (item, i) => [`[${i}]`, item]));
  return new Map(Object.entries(value).map(([key, item]) => [`.${key}`, item]));
}

/** A sentence about the first place where the values differ, or undefined if they do not. */
export function firstDifference(
  actual: unknown,
  expected: unknown,
  numbersMatch: NumbersMatch,
  path = '',
): string | undefined {
  const sentence = (text: string): string => (path ? `At ${path}: expected ${text}.` : `Expected ${text}.`);
  const mismatch = (): string => sentence(`${describe(expected)}, but got ${describe(actual)}`);
  if (Object.is(actual, expected)) return undefined;
  if (isNumeric(actual) && isNumeric(expected)) return numbersMatch(actual, expected) ? undefined : mismatch();
  if (typeof actual !== 'object' || typeof expected !== 'object' || !actual || !expected) return mismatch();
  if (kindOf(actual) !== kindOf(expected)) return mismatch();
  if (expected instanceof Date || expected instanceof RegExp) {
    return canonicalText(actual) === canonicalText(expected) ? undefined : mismatch();
  }
  const [got, wanted] = [partsOf(actual), partsOf(expected)];
  if (isList(expected) && got.size !== wanted.size) {
    return sentence(`${wanted.size} ${wanted.size === 1 ? 'element' : 'elements'}, but got ${got.size}`);
  }
  for (const [step, part] of wanted) {
    if (!got.has(step)) return sentence(`${kindOf(expected)} with ${step.trim()}, but that is missing`);
    const difference = firstDifference(got.get(step), part, numbersMatch, path + step);
    if (difference) return difference;
  }
  const extra = [...got.keys()].find((step) => !wanted.has(step));
  return extra && sentence(`${kindOf(expected)} without ${extra.trim()}, but that is there`);
}
