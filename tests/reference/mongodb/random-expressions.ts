import type { Document } from '../../../src/io/documents/backend.ts';
import type { RandomData } from './random-data.ts';

export type Makers = Record<string, () => unknown>;

/** Gives each of the operators, named with spaces between, the same maker of operands. */
export function each(names: string, make: () => unknown): Makers {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, make]));
}

export function operation(r: RandomData, makers: Makers, name = r.pick(Object.keys(makers))): Document {
  return { [name]: makers[name]() };
}

/** The operands of each expression operator: mostly of the right type, and sometimes anything. */
export function expressionMakers(r: RandomData): Makers {
  const any = (): unknown =>
    r.oneOf<unknown>(
      () => `$${r.path()}`,
      () => r.pick(['$a', '$b', '$none', '$date', '$group', '$number', '$text']),
      () => ({ $literal: r.value() }),
    );
  const typed = (field: string, make: () => unknown) => () =>
    r.chance(0.12) ? any() : r.chance(0.6) ? field : { $literal: make() };
  const [number, text, date, list, object] = [
    typed('$number', r.number),
    typed('$text', r.text),
    typed('$date', r.date),
    typed('$list', r.array),
    typed('$object', r.object),
  ];
  const int = typed('$int', () => r.int(-2, 4));
  const count = () => (r.chance(0.8) ? r.int(0, 3) : int());
  const zone = () =>
    r.maybe({ timezone: r.pick(['UTC', '+05:30', '-08', 'America/New_York', 'Asia/Kolkata', '$none']) });
  const unit = () => r.pick(['millisecond', 'second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year']);
  const week = () => r.maybe({ startOfWeek: r.pick(['monday', 'SAT', 'sunday']) });
  const iso = () =>
    r.pick([
      '2021-03-14',
      '2021-03-14T02:30:00',
      '2021-11-07 01:30',
      ...(r.chance(0.5)
        ? []
        : ['2021/3/4', '03/04/2021 7:05', 'March 4, 2021', '4 mar 2021 10:00:06 +0500', '2021-02-30', 'n/a', '']),
      '2020-02-29T12:30:45.6Z',
      '2020-01-01T00:00:00+05:30',
    ]);
  const convertible = () =>
    r.oneOf(any, number, text, date, () => r.pick(['1e3', '+7', '.5', 'Infinity', '0x1', '5F0000000000000000000001']));
  return {
    $literal: () => r.pick(['$a', { $add: 1 }, r.value()]),
    ...each('$eq $ne $gt $gte $lt $lte $cmp', () => [any(), any()]),
    ...each('$and $or $sum $avg $min $max', () => r.oneOf(list, () => r.list(0, 3, any))),
    ...each('$stdDevPop $stdDevSamp', () => r.pick(['$items.a', ['$int', 2.5, '$text'], '$int'])),
    ...each('$not $isArray $isNumber $type $toBool', () => [any()]),
    $cond: () => r.pick([[any(), any(), any()], { if: any(), then: any(), else: any() }]),
    $ifNull: () => r.list(1, 3, any),
    $switch: () => ({ branches: r.list(1, 2, () => ({ case: any(), then: any() })), ...r.maybe({ default: any() }) }),
    $let: () => ({
      vars: { x: any(), y: any() },
      in: r.pick(['$$x.a', ['$$x', '$$y'], { p: '$$y', q: '$$REMOVE' }, '$$z', '$$ROOT.a']),
    }),
    $getField: () => r.pick([r.name(), { field: r.name(), input: object() }]),
    $setField: () => ({ field: r.pick(['a', 'x.y']), input: object(), value: any() }),
    $unsetField: () => ({ field: r.name(), input: object() }),
    $add: () =>
      r.oneOf(
        () => r.list(0, 3, number),
        () => [date(), r.pick(['$int', 1.5, -2.5, 1000n, '$date'])],
      ),
    $subtract: () =>
      r.oneOf(
        () => [number(), number()],
        () => [date(), r.pick(['$int', 1.5, -2.5, 1000n, r.date()])],
      ),
    $multiply: () => r.list(0, 3, number),
    ...each('$divide $mod $pow $log $atan2', () => [number(), number()]),
    ...each(
      '$abs $ceil $floor $sqrt $exp $ln $log10 $sin $cos $tan $asin $acos $atan $degreesToRadians $radiansToDegrees',
      number,
    ),
    ...each('$sinh $cosh $tanh $asinh $acosh $atanh', number),
    ...each('$round $trunc', () => [number(), ...r.list(0, 1, int)]),
    ...each('$size $first $last $reverseArray $allElementsTrue $anyElementTrue', () => [list()]),
    $arrayElemAt: () => [list(), int()],
    ...each('$concatArrays $setUnion $setIntersection $setEquals', () => r.list(1, 3, list)),
    ...each('$setDifference $setIsSubset', () => [list(), list()]),
    $slice: () => [list(), ...r.list(1, 2, int)],
    $in: () => [r.pick([int, any])(), list()],
    $indexOfArray: () => [list(), r.pick([int, any])(), ...r.list(0, 2, count)],
    $range: () => r.list(2, 3, () => r.pick(['$int', r.int(-3, 6), r.int(-3, 6), '$group'])),
    $map: () =>
      r.pick([
        { input: list(), in: '$$this.a' },
        { input: list(), as: 'x', in: ['$$x', any()] },
      ]),
    $filter: () => ({
      input: list(),
      cond: r.pick(['$$this', { $gt: ['$$this', any()] }]),
      ...r.maybe({ limit: count() }),
    }),
    $reduce: () => ({
      input: list(),
      initialValue: any(),
      in: r.pick([['$$value', '$$this'], { $max: ['$$value', '$$this'] }]),
    }),
    $sortArray: () =>
      r.pick([
        { input: list(), sortBy: r.pick([1, -1]) },
        { input: '$items', sortBy: { b: r.pick([1, -1]), a: 1 } },
      ]),
    $zip: () => ({
      inputs: r.list(1, 3, list),
      ...r.maybe({ useLongestLength: true, ...r.maybe({ defaults: [any(), 0] }) }),
    }),
    ...each('$firstN $lastN $minN $maxN', () => ({ input: list(), n: count() })),
    $mergeObjects: () =>
      r.oneOf<unknown>(
        () => '$items',
        () => r.list(0, 3, object),
      ),
    $objectToArray: () => [object()],
    $arrayToObject: () => [
      r.oneOf(
        list,
        () => r.list(0, 3, () => [r.name(), any()]),
        () => r.list(0, 3, () => ({ k: r.name(), v: any() })),
      ),
    ],
    $concat: () => r.list(0, 3, text),
    ...each('$toUpper $toLower $strLenCP $strLenBytes', () => [text()]),
    ...each('$strcasecmp $split', () => [text(), text()]),
    ...each('$substr $substrBytes $substrCP', () => [text(), count(), int()]),
    ...each('$indexOfCP $indexOfBytes', () => [text(), text(), ...r.list(0, 2, count)]),
    ...each('$trim $ltrim $rtrim', () => ({ input: text(), ...r.maybe({ chars: text() }) })),
    ...each('$replaceOne $replaceAll', () => ({ input: text(), find: text(), replacement: text() })),
    ...each('$regexMatch $regexFind $regexFindAll', () => ({
      input: text(),
      ...r.pick([{ regex: r.pattern() }, { regex: r.pattern().source, options: r.pick(['i', 'ms', '']) }]),
    })),
    ...each(
      `$year $month $dayOfMonth $hour $minute $second $millisecond $dayOfYear $dayOfWeek $week $isoDayOfWeek $isoWeek
      $isoWeekYear`,
      () => r.pick([date(), { date: date(), ...zone() }]),
    ),
    $dateToString: () => ({
      date: date(),
      ...r.maybe({ format: '%Y-%m-%d %H:%M:%S.%L %j %w %U %u %V %G %z %Z %%' }),
      ...zone(),
      ...r.maybe({ onNull: any() }),
    }),
    $dateFromString: () => ({
      ...r.pick([
        { dateString: iso() },
        { dateString: '$none' },
        { dateString: r.pick(['31/12/2020', '1/2/2020']), format: '%d/%m/%Y' },
        { dateString: '20210314 2.30', format: '%Y%m%d %H.%M' },
      ]),
      ...zone(),
      ...r.maybe({ onNull: any() }),
      ...r.maybe({ onError: 'bad' }),
    }),
    $dateToParts: () => ({ date: date(), ...r.maybe({ iso8601: true }), ...zone() }),
    $dateFromParts: () => ({
      year: r.pick([2021, 2021, 1990, '$none']),
      ...r.maybe({ month: int(), day: r.int(-5, 40) }),
      ...r.maybe({ hour: int(), minute: 90, second: int(), millisecond: 1500 }),
      ...zone(),
    }),
    ...each('$dateAdd $dateSubtract', () => ({
      startDate: date(),
      unit: unit(),
      amount: r.pick(['$int', 1, 12, 1.5, '$none']),
      ...zone(),
    })),
    $dateDiff: () => ({ startDate: date(), endDate: date(), unit: unit(), ...week(), ...zone() }),
    $dateTrunc: () => ({
      date: date(),
      unit: unit(),
      ...r.maybe({ binSize: r.pick([0, 2, 5, 7]) }),
      ...week(),
      ...zone(),
    }),
    ...each('$toInt $toLong $toDouble $toString', () => [convertible()]),
    $toObjectId: () => [{ $convert: { input: convertible(), to: 'objectId', onError: '5F0000000000000000000001' } }],
    $toDate: () => [r.pick([iso(), date(), '$int', 1.6e12, -1.5, 5n])],
    $convert: () => ({
      input: convertible(),
      to: r.pick(['int', 'long', 'double', 'string', 'bool', 'objectId', 1, 16]),
      ...r.maybe({ onError: any() }),
      ...r.maybe({ onNull: any() }),
    }),
  };
}
