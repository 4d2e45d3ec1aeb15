import { suggest } from '../../core/common/errors.ts';
import {
  BOOLEAN,
  BYTE,
  DATE,
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  LONG,
  SHORT,
  STRING,
  TIMESTAMP,
  typeName,
} from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { MICROS_PER_DAY } from '../../data/columns/values.ts';
import { constant, type Bound } from '../bound.ts';
import { byName, entry, type Entry } from '../functions/entry.ts';
import type { ExpressionOf } from '../syntax/ast.ts';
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

/** Is given as many arguments as its parameters allow. Gives undefined if they do not fit. */
type Shorthand = (args: Bound[], place?: Place) => Bound | undefined;

/** Building a plan replaces every valid call of such a function by the time. */
const clock: Shorthand = () => undefined;

const zero = constant(0, LONG);
const castingTo =
  (target: DataType): Shorthand =>
  ([value], place) =>
    cast(value, target, false, place);

function nullIf([value, other]: Bound[], place?: Place): Bound {
  return apply('case', [apply('=', [value, other], place), constant(null, value.type), value], place);
}

/** Functions that are written in terms of others. */
export const SHORTHANDS = byName<Entry<Shorthand>>({
  struct: entry('...columns', "A struct of these columns. Its fields take the columns' names.", (namedFields, place) =>
    apply('named_struct', namedFields, place),
  ),
  'current_date curdate': entry('', 'The day on which the DataFrame was defined, in UTC.', clock),
  'current_timestamp now': entry('', 'The moment at which the DataFrame was defined.', clock),

  between: entry(
    'column, low: value, high: value',
    'Whether the value lies between the bounds, or on one.',
    ([value, low, high], place) => apply('and', [apply('>=', [value, low], place), apply('<=', [value, high], place)]),
  ),
  if: entry(
    'condition, then, otherwise',
    'The first value where the condition holds, and elsewhere the second.',
    (args, place) => apply('case', args, place),
  ),
  'nvl ifnull': entry('a, b', 'The first, or the second where that is null.', (args, place) =>
    apply('coalesce', args, place),
  ),
  nvl2: entry(
    'tested, ifPresent, ifNull',
    'The second value where the first is not null, and elsewhere the third.',
    ([tested, ...results], place) => apply('case', [apply('isnotnull', [tested]), ...results], place),
  ),
  nullif: entry('a, b', 'The first, or null where the two are equal.', nullIf),
  nullifzero: entry('column', 'The number, or null where it is zero.', ([value], place) =>
    nullIf([value, zero], place),
  ),
  zeroifnull: entry('column', 'The number, or zero where it is null.', ([value], place) =>
    apply('coalesce', [value, zero], place),
  ),
  'date_part datepart': entry('field, column', "One part of a date or a timestamp, such as `'year'`.", datePart),
  typeof: entry('column', "The name of the value's type.", ([value]) => constant(typeName(value.type), STRING)),
  string: entry('column', 'The value, cast to text.', castingTo(STRING)),
  bigint: entry('column', 'The value, cast to a bigint.', castingTo(LONG)),
  int: entry('column', 'The value, cast to an int.', castingTo(INT)),
  smallint: entry('column', 'The value, cast to a smallint.', castingTo(SHORT)),
  tinyint: entry('column', 'The value, cast to a tinyint.', castingTo(BYTE)),
  decimal: entry(
    'column',
    'The value, cast to a decimal of 10 digits, with none after the point.',
    castingTo(decimalOf(10, 0)),
  ),
  float: entry('column', 'The value, cast to a float.', castingTo(FLOAT)),
  double: entry('column', 'The value, cast to a double.', castingTo(DOUBLE)),
  boolean: entry('column', 'The value, cast to a boolean.', castingTo(BOOLEAN)),
  date: entry('column', 'The value, cast to a date.', castingTo(DATE)),
  timestamp: entry('column', 'The value, cast to a timestamp.', castingTo(TIMESTAMP)),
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
