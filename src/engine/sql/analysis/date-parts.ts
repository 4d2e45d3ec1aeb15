import { suggest } from '../../core/common/errors.ts';
import { DOUBLE, isInterval, typeName } from '../../data/columns/data-types.ts';
import { constant, type Bound } from '../bound.ts';
import { byName } from '../functions/entry.ts';
import { findOverload } from '../functions/registry.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { apply } from './typing.ts';

/** The function for each part of a date, and of an interval. */
const PARTS = byName<[ofDate: string, ofInterval?: string]>({
  'year years y yr yrs': ['year', '$interval_year'],
  yearofweek: ['$year_of_week'],
  'quarter qtr': ['quarter'],
  'month months mon mons': ['month', '$interval_month'],
  'week weeks w': ['weekofyear'],
  'day days d': ['day', '$interval_day'],
  'dayofweek dow': ['dayofweek'],
  'dayofweek_iso dow_iso': ['$iso_weekday'],
  doy: ['dayofyear'],
  'hour hours h hr hrs': ['hour', '$interval_hour'],
  'minute minutes m min mins': ['minute', '$interval_minute'],
  'second seconds s sec secs': ['$exact_second', '$interval_second'],
});

/** `extract` and `date_part`. */
export function datePart([field, source]: Bound[], place?: Place): Bound {
  if (field.kind === 'constant' && field.value === null) return constant(null, DOUBLE);
  const text = field.kind === 'constant' && typeof field.value === 'string' ? field.value.toLowerCase() : '';
  const [ofDate, ofInterval = ''] = PARTS.get(text) ?? [];
  if (!ofDate)
    throw errorAt(place, `The part of a date "${text}" is not supported. ${suggest(text, [...PARTS.keys()])}`);
  if (!isInterval(source.type)) return apply(ofDate, [source], place);
  if (findOverload(ofInterval, [source])) return apply(ofInterval, [source], place);
  throw errorAt(place, `An ${typeName(source.type)} has no part "${text}". Cast it to an interval that has.`);
}
