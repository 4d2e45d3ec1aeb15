// Two samples can agree on a maximum or a most common value, and the full data differ. So to learn whether a job depends
// on what an action gave, the notebook is run again with that result made different on purpose.
import type { Study } from '../../api/tuning/study.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import { MILLIS_PER_DAY } from '../../engine/data/columns/values.ts';

/** `nudge` reveals a value that is copied into the job. The others reveal one that is only compared, as in an `if`. */
export const WAYS = ['nudge', 'raise', 'lower'] as const;

export interface Distortion {
  way: (typeof WAYS)[number];
  /** The magnitude of `raise` and `lower`. */
  factor: number;
}

/**
 * Never distorted: the job may use the parameters that `spark.tune` chose, and no sample changes a graph's direction.
 */
const KEPT_FIELDS = new Set(['params', 'directed']);

/** A placeholder row for an empty result. Every column reads as 1. */
const ANY_ROW = new Proxy<Record<string | symbol, unknown>>(
  {},
  { get: (row, key) => (typeof key === 'string' && !(key in row) && key !== 'then' ? 1 : row[key]) },
);

function copyWith(value: unknown, change: (leaf: unknown) => unknown, isData: boolean): unknown {
  const copy = (part: unknown): unknown => copyWith(part, change, isData);
  if (Array.isArray(value)) return value.map(copy);
  if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [copy(key), copy(item)]));
  if (value instanceof Set) return new Set(Array.from(value, copy));
  if (!isPlainObject(value)) return change(value);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, KEPT_FIELDS.has(key) && !isData ? copyOf(item) : copy(item)]),
  );
}

/** Overrides fields of an instance, such as a study. Methods stay bound to the original, for its private fields. */
function withFields(instance: object, fields: object): object {
  return new Proxy(instance, {
    get(_, key) {
      const member: unknown = Reflect.get(Object.hasOwn(fields, key) ? fields : instance, key);
      return typeof member === 'function' ? member.bind(instance) : member;
    },
  });
}

/** A copy that a cell can change without changing the original. */
export function copyOf(value: unknown): unknown {
  return copyWith(value, (leaf) => (leaf instanceof Date ? new Date(leaf) : leaf), false);
}

export function withAnotherWinner(study: unknown): unknown {
  const { best } = study as Study;
  const [params] = distort([best.params], { way: 'nudge', factor: 1 }, 0) as unknown[];
  return withFields(study as Study, { best: { ...best, params } });
}

/** Each value moves by an amount of its own, starting from `step`, so that no difference or ratio of two stays the same. */
export function distort(result: unknown, { way, factor }: Distortion, step: number): unknown {
  const sign = way === 'lower' ? -1 : 1;
  let position = step;
  const change = (leaf: unknown): unknown => {
    const amount = 1 + (position++ % 7);
    if (typeof leaf === 'number') return way === 'nudge' ? leaf + amount : sign * (Math.abs(leaf) + amount) * factor;
    if (typeof leaf === 'bigint') return leaf + BigInt(sign * amount * (way === 'nudge' ? 1 : factor));
    if (typeof leaf === 'string') return { nudge: `${leaf}~`, raise: `~${leaf}`, lower: `!${leaf}` }[way];
    if (typeof leaf === 'boolean') return !leaf;
    if (leaf instanceof Date)
      return new Date(+leaf + sign * amount * (way === 'nudge' ? 400 : 40_000) * MILLIS_PER_DAY);
    if (ArrayBuffer.isView(leaf)) return (leaf as Float64Array).map((number) => change(number) as number);
    if (typeof leaf === 'object' && leaf) return withFields(leaf, copyWith({ ...leaf }, change, false) as object);
    return leaf === null && way === 'raise' ? 1 : leaf;
  };
  const isRows = Array.isArray(result);
  const changed = copyWith(result, change, isRows);
  if (changed instanceof Map && way === 'raise') return changed.set(ANY_ROW, 1);
  return isRows && way === 'raise'
    ? [...(changed as unknown[]), copyWith(result.at(-1), change, true) ?? ANY_ROW]
    : changed;
}
