// Decides from the bounds of a partition's columns whether any of its rows can pass a condition. In doubt, one can.
import { isFloating, isNumeric, isTemporal } from '../../data/columns/data-types.ts';
import type { ColumnBounds, ValueRange } from '../../data/columns/table-source.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import type { Attribute, Bound, BoundOf } from '../bound.ts';
import { caster } from '../functions/casts.ts';
import { nonNullComparator, type Comparator } from '../values/ordering.ts';
import { sessionZone } from '../values/session-zone.ts';
import { UTC } from '../values/zones.ts';

export type BoundsOf = (column: Attribute) => ColumnBounds | undefined;

/** More than any change of a zone's offset, around which local times and instants are not in the same order. */
const ZONE_MARGIN_MICROS = 2 * 86_400e6;

type RangeTest = (a: ValueRange, b: ValueRange, compare: Comparator) => boolean;

const overlap: RangeTest = (a, b, compare) => compare(a.min, b.max) <= 0 && compare(b.min, a.max) <= 0;

/** Whether a value of `a` and one of `b` can satisfy the comparison. */
const COMPARISONS = new Map<string, RangeTest>([
  ['=', overlap],
  ['!=', (a, b, compare) => compare(a.min, b.max) !== 0 || compare(a.max, b.min) !== 0],
  ['<', (a, b, compare) => compare(a.min, b.max) < 0],
  ['<=', (a, b, compare) => compare(a.min, b.max) <= 0],
  ['>', (a, b, compare) => compare(a.max, b.min) > 0],
  ['>=', (a, b, compare) => compare(a.max, b.min) >= 0],
]);

const OPPOSITE_PAIRS = [
  ['=', '!='],
  ['<', '>='],
  ['>', '<='],
  ['isnull', 'isnotnull'],
  ['and', 'or'],
];

const OPPOSITES = new Map(OPPOSITE_PAIRS.flatMap(([a, b]) => [[a, b] as const, [b, a] as const]));

function boundsOfValues(values: readonly Value[]): ColumnBounds {
  const ranges = values.filter((value) => value !== null).map((value) => ({ min: value, max: value }));
  return { ranges, mayHoldNulls: ranges.length < values.length };
}

/** A range whose cast ends enclose the casts of all the values in `range`, if the cast keeps their order. */
function rangeToCast(range: ValueRange, from: DataType, to: DataType): ValueRange | undefined {
  const { min, max } = range;
  // 0.0 and -0.0 are equal, and yet differ as text.
  if (!isFloating(from) && nonNullComparator(from)(min, max) === 0) return range;
  if (isNumeric(from) && isNumeric(to)) return range;
  if (!isTemporal(from) || !isTemporal(to) || typeof min !== 'number' || typeof max !== 'number') return undefined;
  if (from.kind === 'date' || sessionZone().id === UTC.id) return range;
  const widened = { min: min - ZONE_MARGIN_MICROS, max: max + ZONE_MARGIN_MICROS };
  return Number.isSafeInteger(widened.min) && Number.isSafeInteger(widened.max) ? widened : undefined;
}

function boundsOfCast({ args: [operand], type }: BoundOf<'cast'>, boundsOf: BoundsOf): ColumnBounds | undefined {
  const bounds = boundsOfExpression(operand, boundsOf);
  if (!bounds) return undefined;
  const cast = caster(operand.type, type, true);
  const ranges: ValueRange[] = [];
  for (const range of bounds.ranges) {
    const ends = rangeToCast(range, operand.type, type);
    const [min, max] = ends ? [cast(ends.min), cast(ends.max)] : [null, null];
    if (min === null || max === null) return undefined;
    ranges.push({ min, max });
  }
  return { ...bounds, ranges };
}

function boundsOfExpression(expression: Bound, boundsOf: BoundsOf): ColumnBounds | undefined {
  if (expression.kind === 'attribute') return boundsOf(expression);
  if (expression.kind === 'constant') return boundsOfValues([expression.value]);
  return expression.kind === 'cast' ? boundsOfCast(expression, boundsOf) : undefined;
}

function mayCompare(test: RangeTest, type: DataType, a?: ColumnBounds, b?: ColumnBounds): boolean {
  if (!a || !b) return true;
  const compare = nonNullComparator(type);
  return a.ranges.some((left) => b.ranges.some((right) => test(left, right, compare)));
}

/** Whether the condition can be `wanted`, as opposed to its opposite or null. It must run in the session's zone. */
export function mayMatch(condition: Bound, boundsOf: BoundsOf, wanted = true): boolean {
  if (condition.kind !== 'call') {
    const bounds = boundsOfExpression(condition, boundsOf);
    return mayCompare(overlap, condition.type, bounds, boundsOfValues([wanted]));
  }
  const { args } = condition;
  if (condition.name === 'not') return mayMatch(args[0], boundsOf, !wanted);
  const name = wanted ? condition.name : (OPPOSITES.get(condition.name) ?? '');
  if (name === 'and') return args.every((arg) => mayMatch(arg, boundsOf, wanted));
  if (name === 'or') return args.some((arg) => mayMatch(arg, boundsOf, wanted));
  const bounds = args.length > 0 ? boundsOfExpression(args[0], boundsOf) : undefined;
  if (!bounds) return true;
  if (name === 'isnull') return bounds.mayHoldNulls;
  if (name === 'isnotnull') return bounds.ranges.length > 0;
  const [{ type }, ...others] = args;
  if (name === '$in_set' && others[0].kind === 'constant')
    return mayCompare(overlap, type, bounds, boundsOfValues(others[0].value as Value[]));
  const test = name === 'in' ? overlap : COMPARISONS.get(name);
  return !test || others.some((other) => mayCompare(test, type, bounds, boundsOfExpression(other, boundsOf)));
}
