import { isInterval, isTemporal } from '../../data/columns/data-types.ts';
import type { Bound } from '../bound.ts';
import { AGGREGATE_RESULTS } from './aggregate-results.ts';
import { ARITHMETIC_FUNCTIONS } from './arithmetic.ts';
import { ARRAY_FUNCTIONS } from './arrays.ts';
import { BIT_FUNCTIONS } from './bits.ts';
import { CONTAINER_FUNCTIONS } from './containers.ts';
import { CSV_FUNCTIONS } from './csv.ts';
import { DATE_CONVERSIONS } from './date-conversions.ts';
import { DATE_FUNCTIONS } from './dates.ts';
import type { Overload } from './definition.ts';
import { ENCODING_FUNCTIONS } from './encodings.ts';
import { byName } from './entry.ts';
import { HASH_FUNCTIONS } from './hashes.ts';
import { HIGHER_ORDER_FUNCTIONS } from './higher-order.ts';
import { INTERVAL_FUNCTIONS } from './intervals.ts';
import { JSON_FUNCTIONS } from './json.ts';
import { LOGIC_FUNCTIONS } from './logic.ts';
import { MAP_FUNCTIONS } from './maps.ts';
import { MATHS_FUNCTIONS } from './maths.ts';
import { NUMBER_FORMAT_FUNCTIONS } from './number-formats.ts';
import { PATTERN_FUNCTIONS } from './patterns.ts';
import { RANDOM_TEXT_FUNCTIONS } from './random-text.ts';
import { ROUNDING_FUNCTIONS } from './rounding.ts';
import { STATISTIC_FUNCTIONS } from './statistics.ts';
import { STRING_FUNCTIONS } from './strings.ts';
import { SUM_FUNCTIONS } from './sums.ts';
import { TEXT_PART_FUNCTIONS } from './text-parts.ts';
import { TIME_OVERLOADS } from './time-arithmetic.ts';
import { TIME_WINDOW_FUNCTIONS } from './time-windows.ts';
import { URL_FUNCTIONS } from './urls.ts';

/** The scalar part of the table of functions, which is all that executors need. */
export const SCALAR_FUNCTIONS = byName(
  ARITHMETIC_FUNCTIONS,
  LOGIC_FUNCTIONS,
  MATHS_FUNCTIONS,
  ROUNDING_FUNCTIONS,
  BIT_FUNCTIONS,
  NUMBER_FORMAT_FUNCTIONS,
  SUM_FUNCTIONS,
  STRING_FUNCTIONS,
  TEXT_PART_FUNCTIONS,
  PATTERN_FUNCTIONS,
  RANDOM_TEXT_FUNCTIONS,
  ENCODING_FUNCTIONS,
  HASH_FUNCTIONS,
  URL_FUNCTIONS,
  JSON_FUNCTIONS,
  CSV_FUNCTIONS,
  DATE_FUNCTIONS,
  DATE_CONVERSIONS,
  INTERVAL_FUNCTIONS,
  TIME_WINDOW_FUNCTIONS,
  ARRAY_FUNCTIONS,
  CONTAINER_FUNCTIONS,
  MAP_FUNCTIONS,
  HIGHER_ORDER_FUNCTIONS,
  STATISTIC_FUNCTIONS,
  AGGREGATE_RESULTS,
);

export function findOverload(name: string, args: readonly Bound[]): Overload | undefined {
  const types = args.map((arg) => arg.type);
  const ofTimes = types.some((type) => isTemporal(type) || isInterval(type)) && TIME_OVERLOADS.get(name)?.(types, args);
  return ofTimes || SCALAR_FUNCTIONS.get(name)?.definition(types, args);
}
