// Few names and few values, so that paths and conditions often meet what the documents hold.
import { seededRandom } from '../../../src/engine/core/common/random.ts';
import type { Document } from '../../../src/io/documents/backend.ts';

const INTEGERS = [0, 1, 1, 2, 2, 3, -1, -2, 5, 25, 1250, 1290];
const NUMBERS = [...INTEGERS, 0.5, 1.5, 2.5, 2.51, -2.5, 0.1, 2.675, 1234.56789, 1e-7, 1e21, NaN, Infinity, -Infinity];
const LARGE = [0n, 1n, 2n, -3n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n), 2 ** 31 - 1, -(2 ** 31), 2 ** 53];
const TEXTS = [
  '',
  'a',
  'a',
  'b',
  'A',
  'ab',
  'a,b,a',
  ' a b ',
  'a\nb\n',
  'é',
  'Éa',
  '\uffff',
  '😀',
  'a😀b',
  '12',
  '-1.5',
];
const DATES = [
  '1970-01-01T00:00:00Z',
  '1969-12-31T23:59:59Z',
  '2020-02-29T12:30:45.678Z',
  '2021-01-03T23:30:00Z',
  '2021-03-13T07:30:00Z',
  '2021-03-14T07:30:00Z',
  '2021-11-07T06:30:00Z',
  '2024-12-31T00:00:00Z',
].map((text) => new Date(text));
const RARE = [
  Uint8Array.of(2),
  Uint8Array.of(1, 1),
  { $oid: '5f0000000000000000000001' },
  { $oid: '600000000000000000000000' },
  { $uuid: '00112233-4455-4677-8899-aabbccddeeff' },
];
const PATTERNS = [
  /a/,
  /^a/i,
  /b$/,
  /^b/m,
  /a.b/,
  /a.b/s,
  /^.$/,
  /é/i,
  /(a)|(b)/,
  /\d+/,
  /\s/,
  /[a\-,]+/,
  /a*/g,
  /^[\w-.]+$/,
  /^[[:alpha:][:punct:]]+$/,
];

export class RandomData {
  readonly random: () => number;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  chance = (probability: number) => this.random() < probability;
  int = (min: number, max: number) => min + Math.floor(this.random() * (max - min + 1));
  pick = <T>(choices: readonly T[]): T => choices[this.int(0, choices.length - 1)];
  oneOf = <T>(...makers: (() => T)[]): T => this.pick(makers)();
  list = <T>(min: number, max: number, make: () => T): T[] => Array.from({ length: this.int(min, max) }, make);
  maybe = (fields: Document): Document => (this.chance(0.5) ? fields : {});

  name = () => this.pick(['a', 'b', 'c']);
  integer = () => this.pick(INTEGERS);
  number = () => (this.chance(0.2) ? this.pick(LARGE) : this.pick(NUMBERS));
  text = () => this.pick(TEXTS);
  date = () => this.pick(DATES);
  pattern = () => this.pick(PATTERNS);

  scalar = (): unknown =>
    this.oneOf<unknown>(
      this.integer,
      this.integer,
      this.number,
      this.text,
      this.text,
      () => null,
      () => this.pick([true, false, this.date(), this.date(), this.pick(RARE)]),
    );

  object = (depth = 1): Document => Object.fromEntries(this.list(0, 4, () => [this.name(), this.value(depth - 1)]));

  array = (depth = 1): unknown[] =>
    this.list(
      0,
      4,
      this.pick<() => unknown>([this.integer, () => this.value(depth - 1), () => this.object(depth - 1)]),
    );

  value = (depth = 1): unknown =>
    depth <= 0 || this.chance(0.4) ? this.scalar() : this.pick([this.object, this.array])(depth);

  /** `a`, `b` and `c` hold anything. The other fields have one type each, so that most expressions have an answer. */
  document = (_id: unknown): Document => ({
    _id,
    ...this.object(3),
    int: this.int(-2, 4),
    group: this.pick([1, 1n, 2, 'x', null]),
    number: this.number(),
    text: this.text(),
    date: this.date(),
    list: this.array(),
    items: this.list(0, 3, () => ({ a: this.int(0, 3), b: this.value() })),
    object: this.object(2),
  });

  /** With `hasIndexes`, a later name may be a position in an array. */
  path = (hasIndexes = true): string => {
    const first = this.pick(['a', 'b', 'c', 'a', 'b', 'list', 'items', 'items', 'object', 'int', 'number', 'text']);
    const rest = this.list(0, this.pick([0, 1, 2]), () =>
      hasIndexes && this.chance(0.25) ? this.pick(['0', '1', '4']) : this.name(),
    );
    return [first, ...rest].join('.');
  };
}
