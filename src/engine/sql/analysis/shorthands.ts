import {
  BINARY,
  BOOLEAN,
  BYTE,
  DATE,
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  isIntegral,
  isNumeric,
  isTemporal,
  LONG,
  SHORT,
  STRING,
  TIMESTAMP,
  typeName,
} from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { attributesIn, constant, type Bound } from '../bound.ts';
import { byName, entry, type Family } from '../functions/entry.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { datePart } from './date-parts.ts';
import { STRUCT_SHORTHANDS } from './structs.ts';
import { TEXT_SHORTHANDS } from './text-shorthands.ts';
import { apply, cast, castTo } from './typing.ts';

/** Is given as many arguments as its parameters allow. Gives undefined if they do not fit. */
type Shorthand = (args: Bound[], place?: Place) => Bound | undefined;

/** Building a plan replaces every valid call of such a function by the time. */
const clock: Shorthand = () => undefined;

/** The binder resolves every valid call. */
const inputFile: Shorthand = () => undefined;

/** A SELECT computes its time window before it binds its expressions. */
const timeWindow: Shorthand = (_, place) => {
  throw errorAt(place, 'A time window can only be selected or grouped by. Select it as a column first.');
};

const zero = constant(0, INT);
const castingTo =
  (target: DataType): Shorthand =>
  ([value], place) =>
    cast(value, target, false, place);

function nullIf([value, other]: Bound[], place?: Place): Bound {
  return apply('case', [apply('=', [value, other], place), constant(null, value.type), value], place);
}

function toChar([value, format]: Bound[], place?: Place): Bound | undefined {
  if (isTemporal(value.type)) return apply('date_format', [value, format], place);
  if (value.type.kind !== 'binary') return apply('$number_text', [value, format], place);
  const encoding = format.kind === 'constant' && typeof format.value === 'string' && format.value.toLowerCase();
  if (encoding === 'utf-8') return apply('$decode', [value, format], place);
  return encoding === 'hex' || encoding === 'base64' ? apply(encoding, [value], place) : undefined;
}

function uniform(args: Bound[], place?: Place): Bound | undefined {
  const bounds = args.slice(0, 2);
  if (!bounds.every(({ type }) => isNumeric(type))) return undefined;
  if (attributesIn(bounds).size > 0)
    throw errorAt(place, 'The bounds of uniform must be constants. Scale rand() instead.');
  const [low, high] = bounds.map((bound) => castTo(bound, DOUBLE));
  const drawn = apply('+', [low, apply('*', [apply('-', [high, low]), apply('rand', args.slice(2), place)])]);
  const fractional = bounds.filter(({ type }) => !isIntegral(type));
  return cast(drawn, fractional.length === 1 ? fractional[0].type : apply('coalesce', bounds).type, false, place);
}

const BASIC_SHORTHANDS: Family<Shorthand> = {
  input_file_name: entry('', 'The name of the file that the row was read from.', inputFile),
  'current_date curdate': entry('', 'The day on which the DataFrame was defined.', clock),
  localtimestamp: entry('', "What the session's clock showed when the DataFrame was defined.", clock),
  current_timezone: entry('', "The name of the session's time zone.", clock),
  current_catalog: entry('', 'The name of the only catalogue.', () => constant('spark_catalog', STRING)),
  'current_database current_schema': entry('', 'The name of the only database.', () => constant('default', STRING)),
  uniform: entry(
    'min: number, max: number, seed?: number',
    'A random number from `min` up to `max`, which is whole if both are.',
    uniform,
  ),
  window: entry(
    'time, duration: string, slide?: string, start?: string',
    "The `start` and `end` of each window that holds the time, as in `window('time', '1 hour', '15 minutes')`.",
    timeWindow,
  ),
  session_window: entry(
    'time, gap: string',
    "As a grouping key, the `start` and `end` of a run of rows that are no further apart than the gap, such as `'30 minutes'`.",
    timeWindow,
  ),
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
  'date_part datepart extract': entry(
    'field, column',
    "One part of a date, a timestamp or an interval, such as `'year'`.",
    datePart,
  ),
  'to_char to_varchar': entry(
    'column, format: string',
    "A number in a format such as `'$9,999.99'`, a time in a date pattern, or binary in `'hex'`, `'base64'` or `'utf-8'`.",
    toChar,
  ),
  typeof: entry('column', "The name of the value's type.", ([value]) => constant(typeName(value.type), STRING)),
  string: entry('column', 'The value, cast to text.', castingTo(STRING)),
  binary: entry('column', 'The bytes of the text, in UTF-8.', castingTo(BINARY)),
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
};

/** Functions that are written in terms of others. */
export const SHORTHANDS = byName(BASIC_SHORTHANDS, STRUCT_SHORTHANDS, TEXT_SHORTHANDS);
