// The kernels of grouping, against plain versions.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mix32 } from '../../../src/engine/core/common/murmur.ts';
import { packColumn } from '../../../src/engine/data/columns/build.ts';
import { arrayOf, DOUBLE, LONG, STRING } from '../../../src/engine/data/columns/data-types.ts';
import { hashBytes } from '../../../src/engine/data/columns/dictionary.ts';
import { valueReader } from '../../../src/engine/data/columns/read.ts';
import { addMoments } from '../../../src/engine/sql/aggregates/moments.ts';
import { aggregateComplete, stateTypeOf } from '../../../src/engine/sql/aggregates/primitives.ts';
import { groupSparsely } from '../../../src/engine/sql/vectors/group.ts';
import { hashRows } from '../../../src/engine/sql/vectors/hash.ts';
import { numberInOrder } from '../../../src/engine/sql/vectors/numbering.ts';
import { keysSeldomRepeat } from '../../../src/engine/sql/vectors/repeats.ts';
import { newInts } from '../../../src/engine/sql/vectors/workspace.ts';
import { scratchMemory } from '../../support/scratch-memory.ts';

const RUNS = { seed: 7, numRuns: 40 };

const memory = scratchMemory();
const space = {
  heap: memory.heap,
  allocate: (type, length) => memory.allocate(type, length),
  free: (value) => memory.free(value),
  task: { checkCancelled() {} },
};

const typed = (type, values) => ({ type, column: packColumn(space, type, values) });
const range = (length, at) => Array.from({ length }, (_, i) => at(i));

/** Whole numbers as expressions hold them. */
const narrow = (long) => (Number.isSafeInteger(Number(long)) ? Number(long) : long);
const longs = fc.oneof(
  fc.constant(fc.integer()),
  fc.constant(fc.maxSafeInteger()),
  fc.constant(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(narrow)),
);
const doubles = fc.oneof(fc.double(), fc.constantFrom(0, -0, NaN, Infinity, -Infinity));

/** Up to 50 values that repeat, with nulls. */
const valuesOf = (value) =>
  fc
    .array(fc.option(value), { minLength: 1, maxLength: 12 })
    .chain((pool) => fc.array(fc.constantFrom(...pool), { maxLength: 50, size: 'max' }));
const numbers = fc.oneof(
  fc.tuple(fc.constant(LONG), longs.chain(valuesOf)),
  fc.tuple(fc.constant(DOUBLE), valuesOf(doubles)),
);

/** Each group's result and its values that are not null, where row i is in group i % 3 and the fourth is empty. */
function aggregated(type, values, { returns = type, arity = 1, ...call }) {
  const ids = newInts(space, values.length);
  ids.set(range(values.length, (row) => row % 3));
  const args = range(arity, () => ({ kind: 'attribute', id: 0, type }));
  const input = typed(type, values);
  const column = aggregateComplete(
    space,
    { ids, count: 4 },
    { ...call, attribute: { type: returns }, args },
    args.map(() => input),
  );
  const results = range(4, valueReader(space.heap, column, returns));
  return [results, range(4, (group) => values.filter((value, row) => row % 3 === group && value !== null))];
}

/** Spark's order, in which NaN is the greatest and the zeros tie. */
const compare = (a, b) => Number(a !== a) - Number(b !== b) || (a < b ? -1 : Number(a > b));

test('rows are numbered by their keys, however many bits those take together', () => {
  const keys = [
    [LONG, (row) => (row % 7 === 0 ? null : (row % 601) * 3_000_000 - 2 ** 30)],
    [LONG, (row) => (row % 4) * 700_000_000],
    [LONG, (row) => (row % 2 ? -(2 ** 31) : 2 ** 31 - 1)],
    [LONG, (row) => (row % 3) * 1_000_000_000],
    [DOUBLE, (row) => [0, -0, NaN, 0.5, null][row % 5]],
    [STRING, (row) => `é${row % 6}`],
  ];
  const rows = 30_001;
  const columns = keys.map(([type, at]) => typed(type, range(rows, at)));
  for (let used = 1; used <= keys.length; used++) {
    const numbered = new Map();
    const expected = range(rows, (row) => {
      const key = keys
        .slice(0, used)
        .map(([, at]) => at(row))
        .join();
      return numbered.get(key) ?? numbered.set(key, numbered.size).size - 1;
    });
    const { ids, count } = numberInOrder(space, groupSparsely(space, columns.slice(0, used), rows));
    expect([count, ids.join()]).toEqual([numbered.size, expected.join()]);
  }
});

test('hashes are those of the plain functions, in every encoding', () => {
  const integers = range(7, (i) => i * 1000 - 3000);
  const hashesOf = (...keys) => [...hashRows(space, keys, 7)];
  for (const last of [0, 2 ** 40, 2n ** 60n])
    expect([...hashRows(space, [typed(LONG, [...integers, last, 5])], 9)].toSpliced(7, 1)).toEqual(
      [...integers, 5].map(mix32),
    );
  const texts = integers.map((integer) => `é${integer}`);
  const textHashes = texts.map((text) => hashBytes(Buffer.from(text), 0, Buffer.byteLength(text)));
  expect(hashesOf(typed(STRING, texts), typed(LONG, integers))).toEqual(
    integers.map((integer, i) => mix32(Math.imul(textHashes[i], 0x01000193) + mix32(integer))),
  );
});

test('min and max follow Spark, where the last of a tie wins', () => {
  const property = fc.property(numbers, fc.constantFrom(-1, 1), ([type, values], sign) => {
    const [results, groups] = aggregated(type, values, { primitive: sign < 0 ? 'min_by' : 'max_by', arity: 2 });
    const better = (best, value) => (best === null || sign * compare(value, best) >= 0 ? value : best);
    expect(results).toEqual(groups.map((group) => group.reduce(better, null)));
  });
  fc.assert(property, RUNS);
});

test('percentiles are those of the sorted values, few or many, in any order', () => {
  const fractionLists = fc.array(
    fc.integer({ min: 0, max: 16 }).map((n) => n / 16),
    { minLength: 1, maxLength: 40, size: 'max' },
  );
  const property = fc.property(numbers, fractionLists, ([type, values], fractions) => {
    const call = { primitive: 'percentile', returns: arrayOf(type), percentiles: { fractions, exact: false } };
    const [results, groups] = aggregated(type, values, call);
    const sorted = groups.map((group) =>
      group.toSorted((a, b) => compare(a, b) || Number(Object.is(b, -0)) - Number(Object.is(a, -0))),
    );
    const ranked = (group) => fractions.map((fraction) => group[Math.max(0, Math.ceil(fraction * group.length) - 1)]);
    expect(results).toEqual(sorted.map((group) => (group.length > 0 ? ranked(group) : null)));
  });
  fc.assert(property, RUNS);
});

test('sums of large integers are exact, and an overflow is an error', () => {
  const large = 2n ** 62n;
  const sumsOf = (values) => aggregated(LONG, values, { primitive: 'sum' })[0];
  expect(sumsOf([large, -large, null, large - 1n, large + 1n])).toEqual([2n * large - 1n, 1, null, null]);
  expect(sumsOf([2 ** 52 + 1, 0, 0, 2 ** 52 + 2])).toEqual([2n ** 53n + 3n, 0, 0, null]);
  expect(() => sumsOf([large, 0, 0, large])).toThrow(/overflow/);
});

test('moments have the bits that a window frame gets', () => {
  const call = { primitive: 'moments', arity: 2, returns: stateTypeOf({ primitive: 'moments' }) };
  const [results, groups] = aggregated(
    DOUBLE,
    range(50, (row) => (row % 7 ? 1e6 + Math.sin(row) : null)),
    call,
  );
  const expected = groups.map((group) => {
    const state = [0, 0, 0, 0, 0, 0];
    for (const value of group) addMoments(state, 0, 1, value, value);
    return state;
  });
  expect(results).toEqual(expected);
});

test.each([
  ['unique', (row) => row * 3, true],
  ['in runs of two', (row) => row >> 1, false],
  ['each twice, far apart', (row) => row % 20_000, false],
  ['a few', (row) => row % 10, false],
])('a sample tells whether keys that are %s seldom repeat', (_, at, expected) => {
  expect(keysSeldomRepeat(space, [typed(LONG, range(40_000, at))], 40_000)).toBe(expected);
});
