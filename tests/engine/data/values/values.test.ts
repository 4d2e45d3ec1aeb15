import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeValue, encodeValue, ValueReader, ValueWriter } from '../../../../src/engine/data/values/codec.ts';
import { scratchMemory } from '../../../support/scratch-memory.ts';

const copy = <T>(value: T) => decodeValue(encodeValue(value)) as T;

const anyUnits = fc.array(fc.integer({ min: 0, max: 0xffff })).map((units) => String.fromCharCode(...units));
const anyValue = fc.oneof(
  fc.anything({
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
    withNullPrototype: true,
    stringUnit: 'binary',
  }),
  anyUnits,
  fc.string({ maxLength: 300, size: 'max' }),
  fc.bigInt(),
  fc.double(),
);

describe('round trips', () => {
  test('any values, each from its own offset and in any order (seed 1)', () => {
    const memory = scratchMemory();
    const property = fc.property(fc.array(anyValue), (values) => {
      const writer = new ValueWriter(memory);
      const offsets = values.map((value) => [writer.position, writer.write(value)][0]!);
      const reader = new ValueReader(memory.heap.view(writer.finish()), undefined);
      for (let i = values.length - 1; i >= 0; i--) {
        reader.position = offsets[i];
        expect(reader.read()).toStrictEqual(values[i]);
        expect(reader.position).toBe(offsets[i + 1] ?? reader.end);
      }
      memory.finishTask(undefined);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('the edges of each encoding', () => {
    const numbers = [0, -0, -1, 223, 224, 65535, 65536, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), NaN, Infinity, 5e-324];
    const bigints = [0n, -1n, 2n ** 31n, 2n ** 63n - 1n, 2n ** 63n, -(2n ** 63n), -(2n ** 63n) - 1n];
    const texts = [
      '',
      '\ud800',
      'a\udc00b',
      '\ufeffa',
      '\x7f\x80',
      'é'.repeat(10_000),
      'x'.repeat(10_000),
      `${'x'.repeat(200)}\ud800`,
    ];
    const others = [undefined, null, /a/giu, new Date(NaN), Symbol.for('a'), Symbol.iterator, new ArrayBuffer(3)];
    const views = [new Float64Array([1, 2, 3]).subarray(1), new BigInt64Array([-1n]), new DataView(new ArrayBuffer(2))];
    const values = [numbers, bigints, texts, others, views];
    expect(copy(values)).toStrictEqual(values);
  });

  test.each([1, 500])('keys that JavaScript treats specially are ordinary, in %i objects', (length) => {
    const text = '{"__proto__":{"a":1},"constructor":2,"\\"}\\u2028":3}';
    const last = copy(Array.from({ length }, () => JSON.parse(text))).at(-1);
    expect(Object.entries(last)).toEqual(Object.entries(JSON.parse(text)));
    expect(Object.getPrototypeOf(last)).toBe(Object.prototype);
  });

  test('objects that serve as maps, and many of one shape', () => {
    const wide = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`k${i}`, i]));
    const values = [wide, ...Array.from({ length: 2000 }, (_, i) => [{ [`k${i}`]: i }, { 'a"\n': i, 7: [] }])];
    expect(copy(values)).toStrictEqual(values);
  });

  test('an error keeps its type, stack, cause and fields', () => {
    const error = Object.assign(new RangeError('far', { cause: [1] }), { code: 7 });
    expect(copy(error)).toBeInstanceOf(RangeError);
    expect(copy(error)).toMatchObject({ message: 'far', stack: error.stack, cause: [1], code: 7 });
  });

  test('a match keeps its groups', () => {
    const match = copy(/(?<digit>\d)/.exec('a1')!);
    expect([[...match], match.index, match.groups!.digit]).toEqual([['1', '1'], 1, '1']);
  });
});

describe('size', () => {
  test('a pair takes its text and four bytes, and an object does not repeat its keys', () => {
    const writer = new ValueWriter();
    writer.write(['word', 1]);
    expect(writer.position).toBe(8);
    writer.write({ aLongName: 1, anotherLongName: 2 });
    expect(writer.position).toBe(12);
  });

  test('a stream gives back the memory that it outgrew', () => {
    const memory = scratchMemory();
    const writer = new ValueWriter(memory);
    for (let i = 0; i < 100_000; i++) writer.write(i);
    const slice = writer.finish();
    expect(memory.allocate('u8', 64).offset).toBeLessThan(slice.offset);
  });
});

describe('refusals', () => {
  const cyclic: unknown[] = [];
  cyclic.push({ cyclic });
  test.each([
    [() => 1, /^A value is a function/],
    [['a', { f() {} }], /^value\[1\]\.f is a function/],
    [new Map([['k', Promise.resolve()]]), /^value\.get\("k"\) is a promise.*Await/],
    [{ 'a b': new WeakMap() }, /^value\["a b"\] is an instance of WeakMap/],
    [[new Set().values()], /is an iterator.*array/],
    [[Symbol('a')], /unique symbol/],
    [[{ a: 1 }, Object.assign(Object.create({ b: 1 }), { a: 1 })], /^value\[1\] is an object with a prototype/],
    [cyclic, /contains itself/],
  ])('%#', (value, message) => {
    expect(() => encodeValue(value)).toThrow(message);
  });
});
