import { suggest } from '../../core/common/errors.ts';
import { DATE, LONG, STRING, TIMESTAMP, typeName } from '../../data/columns/data-types.ts';
import { MICROS_PER_DAY } from '../../data/columns/values.ts';
import { constant, type Bound } from '../bound.ts';
import { byName } from '../functions/registry.ts';
import type { CastTarget, ExpressionOf } from '../syntax/ast.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { apply, cast, castTo } from './typing.ts';

const DATE_PARTS = byName({
  'year years y yr yrs': 'year',
  'quarter qtr': 'quarter',
  'month months mon mons': 'month',
  'week weeks w': 'weekofyear',
  'day days d': 'day',
  'dayofweek dow': 'dayofweek',
  doy: 'dayofyear',
  'hour hours h hr hrs': 'hour',
  'minute minutes m min mins': 'minute',
  'second seconds s sec secs': '$exact_second',
});

function datePart([field, source]: Bound[], place?: Place): Bound {
  const text = field.kind === 'constant' && typeof field.value === 'string' ? field.value.toLowerCase() : '';
  const name = DATE_PARTS.get(text);
  if (!name)
    throw errorAt(place, `The part of a date "${text}" is not supported. ${suggest(text, [...DATE_PARTS.keys()])}`);
  return apply(name, [source], place);
}

type Shorthand = [arity: number, write: (args: Bound[], place?: Place) => Bound];

const zero = constant(0, LONG);
const castingTo = (target: CastTarget): Shorthand => [1, ([value], place) => cast(value, target, false, place)];

function nullIf([value, other]: Bound[], place?: Place): Bound {
  return apply('case', [apply('=', [value, other], place), constant(null, value.type), value], place);
}

/** Functions that are written in terms of others. */
export const SHORTHANDS = byName<Shorthand>({
  between: [
    3,
    ([value, low, high], place) => apply('and', [apply('>=', [value, low], place), apply('<=', [value, high], place)]),
  ],
  if: [3, (args, place) => apply('case', args, place)],
  'nvl ifnull': [2, (args, place) => apply('coalesce', args, place)],
  nvl2: [3, ([tested, ...results], place) => apply('case', [apply('isnotnull', [tested]), ...results], place)],
  nullif: [2, nullIf],
  nullifzero: [1, ([value], place) => nullIf([value, zero], place)],
  zeroifnull: [1, ([value], place) => apply('coalesce', [value, zero], place)],
  'date_part datepart': [2, datePart],
  typeof: [1, ([value]) => constant(typeName(value.type), STRING)],
  string: castingTo({ type: STRING }),
  bigint: castingTo({ type: LONG }),
  int: castingTo({ type: LONG, narrowing: 'int' }),
  double: castingTo({ type: { kind: 'double' } }),
  boolean: castingTo({ type: { kind: 'boolean' } }),
  date: castingTo({ type: DATE }),
  timestamp: castingTo({ type: TIMESTAMP }),
});

/** A date stays a date, unless the interval has a time of day. */
export function addInterval(
  operand: Bound,
  { months, days, micros, place }: ExpressionOf<'interval'>,
  sign: number,
): Bound {
  const amount = (count: number): Bound => constant(sign * count + 0, LONG);
  if (operand.type.kind === 'date' && micros === 0)
    return apply('date_add', [apply('add_months', [operand, amount(months)]), amount(days)]);
  if (!['date', 'timestamp', 'string', 'null'].includes(operand.type.kind)) {
    throw errorAt(place, `An interval can be added to a date or a timestamp, but not to a ${typeName(operand.type)}.`);
  }
  const shifted = apply(
    'timestampadd',
    [constant('month', STRING), amount(months), castTo(operand, TIMESTAMP, place)],
    place,
  );
  const result = apply(
    'timestampadd',
    [constant('microsecond', STRING), amount(days * MICROS_PER_DAY + micros), shifted],
    place,
  );
  return operand.type.kind === 'string' ? castTo(result, STRING) : result;
}
