// The types that random queries use, each with ordinary values and with those at its edges.
import { seededRandom } from '../../../src/engine/core/common/random.ts';

export class Random {
  readonly next: () => number;

  constructor(seed: number, stream: number) {
    this.next = seededRandom(seed, stream);
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }
}

/** Types that the same functions take. */
export const FAMILIES = 'integer decimal floating string binary boolean date timestamp ntz months duration'.split(' ');

export interface ColumnType {
  column: string;
  family: string;
  name: string;
  ordinary: string[];
  edges: string[];
  literal: (value: string) => string;
}

/** Values are separated by `|`. */
function type(column: string, family: string, name: string, form: string, ordinary: string, edges = ordinary) {
  const literal = (value: string) => form.replace('?', () => value).replace('TYPE', name);
  return { column, family, name, ordinary: ordinary.split('|'), edges: edges.split('|'), literal };
}

const CAST = "CAST('?' AS TYPE)";
const SMALL = '0|1|2|3|-1|-2|7|10|12|-25';
const FRACTIONS = '0|1|-1|0.5|1.5|2.5|-2.5|0.1|3|10|-7.25|12.75';
const NOT_FINITE = 'NaN|Infinity|-Infinity|-0.0';
const TIMES =
  '2024-02-29 12:30:45.678|2024-01-31 00:00:00|2023-12-31 23:59:59.999999|2020-06-15 08:05:00|2024-03-01 00:00:00';
const EDGE_TIMES =
  '1970-01-01 00:00:00|1969-12-31 23:59:59.5|2024-03-10 02:30:00|2024-03-10 10:00:00|2024-11-03 01:30:00|2024-11-03 09:30:00|' +
  '2018-11-04 00:30:00|2024-04-06 15:15:00|1883-11-18 12:00:00|1582-10-10 01:02:03|0001-01-02 00:00:00|9999-12-30 23:59:59.999999';

export const TYPES: ColumnType[] = [
  type('i8', 'integer', 'tinyint', '?Y', SMALL, '127|-128|100'),
  type('i16', 'integer', 'smallint', '?S', SMALL, '32767|-32768|255|1000'),
  type('i32', 'integer', 'int', '?', SMALL, '2147483647|-2147483648|65536|16777217|1995'),
  type(
    'i64',
    'integer',
    'bigint',
    '?L',
    SMALL,
    '9223372036854775807|-9223372036854775808|9007199254740993|-9007199254740992|4294967296|1700000000',
  ),
  type('d5', 'decimal', 'decimal(5,2)', '?BD', `${FRACTIONS}|1.15|19.99`, '999.99|-999.99|0.01|-0.05|99.95'),
  type(
    'd18',
    'decimal',
    'decimal(18,4)',
    '?BD',
    FRACTIONS,
    '99999999999999.9999|-900719925474.0993|0.0001|1234567.8905',
  ),
  type(
    'd20',
    'decimal',
    'decimal(20,0)',
    '?BD',
    SMALL,
    '99999999999999999999|9223372036854775808|-9223372036854775809|9007199254740993',
  ),
  type(
    'd38',
    'decimal',
    'decimal(38,18)',
    '?BD',
    FRACTIONS,
    '99999999999999999999.999999999999999999|-0.000000000000000001|0.333333333333333333|-12345678901234567890.5|9.223372036854775808',
  ),
  type('f32', 'floating', 'float', CAST, FRACTIONS, `${NOT_FINITE}|3.4028235E38|1.4E-45|16777216|0.3|1.0E-5`),
  type(
    'f64',
    'floating',
    'double',
    CAST,
    FRACTIONS,
    `${NOT_FINITE}|1.7976931348623157E308|4.9E-324|9007199254740992|2.675|1.0E7|1.0E-4|2147483647.5|0.49999999999999994`,
  ),
  type(
    's',
    'string',
    'string',
    "'?'",
    'a|b|A|ab|abc|a,b,a|Hello World|x y  z|1|12',
    '| | a |é|Éa|ß|İ|😀|a😀b|\uffff|a\\nb|%|_|\\\\|null|ΑΣ|a\\tb',
  ),
  type(
    'digits',
    'string',
    'string',
    "'?'",
    SMALL,
    ' 1|01|+3|1.5|-0|1e2|.5|5.|2147483648|9223372036854775808|NaN|inf|1d|true|',
  ),
  type(
    'day',
    'string',
    'string',
    "'?'",
    `${TIMES}|2024-02-29|1999-12-31`,
    '2024|2024-3|2024-3-1 1:2|2023-02-29|2024-03-10T02:30:00|2024-01-01 00:00:00Z|2024-01-01 12:00:00+05:30|2024-06-01 00:00:00 Europe/Paris| 2024-01-05 ',
  ),
  type('bin', 'binary', 'binary', "X'?'", '61|6162|31|41|616263', '|00|0000|7F|C3A9|F09F9880|2061'),
  type('bool', 'boolean', 'boolean', '?', 'true|false'),
  type(
    'dt',
    'date',
    'date',
    "DATE '?'",
    '2024-02-29|2024-01-31|2023-12-31|2020-06-15|2024-03-01',
    '1970-01-01|1969-12-31|0001-01-01|9999-12-31|1582-10-10|2024-03-10|2018-11-04|2021-01-03|1900-02-28',
  ),
  type('ts', 'timestamp', 'timestamp', "TIMESTAMP '?Z'", TIMES, EDGE_TIMES),
  type('ntz', 'ntz', 'timestamp_ntz', "TIMESTAMP_NTZ '?'", TIMES, EDGE_TIMES),
  type(
    'ym',
    'months',
    'interval year to month',
    "INTERVAL '?' YEAR TO MONTH",
    '0-0|0-1|1-0|-0-1|1-6|-2-11',
    '100-0|178956970-7|-178956970-8',
  ),
  type('mon', 'months', 'interval month', "INTERVAL '?' MONTH", SMALL),
  type(
    'ds',
    'duration',
    'interval day to second',
    "INTERVAL '?' DAY TO SECOND",
    '0 00:00:00|1 00:00:00|0 01:30:00|-1 12:00:00.5|30 23:59:59',
    '0 00:00:00.000001|-0 00:00:00.000001|200000 00:00:00.000001|106751991 04:00:54.775807',
  ),
  type('days', 'duration', 'interval day', "INTERVAL '?' DAY", SMALL),
  type('hm', 'duration', 'interval hour to minute', "INTERVAL '?' HOUR TO MINUTE", '0:00|1:30|24:00|-0:01|100:59'),
];

const NULL_SHARE = 0.1;
const EDGE_SHARE = 0.25;
const ARBITRARY_SHARE = 0.4;

function digits(random: Random, most: number): string {
  return Array.from({ length: 1 + random.below(most) }, () => random.below(10)).join('');
}

function signed(random: Random, whole: number, places = 0): string {
  return `${random.pick(['', '-'])}${digits(random, whole)}${places > 0 ? `.${digits(random, places)}` : ''}`;
}

/** From 1975 to 2037. */
function time(random: Random): string {
  const text = new Date(Date.UTC(1975, 0, 1 + random.below(23_000), 0, 0, random.below(86_400))).toISOString();
  return `${text.slice(0, 10)} ${text.slice(11, 19)}.${digits(random, 6)}`;
}

const CHARACTERS = Array.from('aabAB  ,.-_%1é😀');

/** Arbitrary values, by column. */
const ARBITRARY: Record<string, ((random: Random) => string) | undefined> = {
  i8: (random) => signed(random, 2),
  i16: (random) => signed(random, 4),
  i32: (random) => signed(random, 9),
  i64: (random) => signed(random, 18),
  d5: (random) => signed(random, 3, 2),
  d18: (random) => signed(random, 14, 4),
  d20: (random) => signed(random, 20),
  d38: (random) => signed(random, 20, 18),
  f32: (random) => signed(random, 4, 3),
  f64: (random) => signed(random, 8, 9),
  s: (random) => Array.from({ length: random.below(9) }, () => random.pick(CHARACTERS)).join(''),
  day: time,
  dt: (random) => time(random).slice(0, 10),
  ts: time,
  ntz: time,
  mon: (random) => signed(random, 3),
  ds: (random) => `${signed(random, 4)} ${time(random).slice(11)}`,
};

export function randomLiteral(random: Random, { column, literal, ordinary, edges }: ColumnType): string {
  const arbitrary = ARBITRARY[column];
  if (random.chance(EDGE_SHARE)) return literal(random.pick(edges));
  return literal(arbitrary && random.chance(ARBITRARY_SHARE) ? arbitrary(random) : random.pick(ordinary));
}

/** A query for a table with a unique `id`, a small key `k`, and a column of each type. */
export function randomTable(random: Random, rowCount: number): string {
  const cell = (of: ColumnType) =>
    `CAST(${random.chance(NULL_SHARE) ? 'NULL' : randomLiteral(random, of)} AS ${of.name})`;
  const rows = Array.from(
    { length: rowCount },
    (_, id) => `(${id}, ${random.below(4)}, ${TYPES.map(cell).join(', ')})`,
  );
  return `SELECT * FROM VALUES ${rows.join(', ')} AS v(id, k, ${TYPES.map(({ column }) => column).join(', ')})`;
}
