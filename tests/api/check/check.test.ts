import { expect, test } from 'vitest';
import { toOutput } from '../../../src/api/outputs/output.ts';
import { useSpark } from '../../support/spark.ts';

const { check, shown, spark } = useSpark({ executors: 1 });

function outcome() {
  const { passed, message } = shown.at(-1)[toOutput]();
  return passed ? 'passed' : message;
}

test.each([
  [{ a: 1n, b: [NaN, -0] }, { b: [NaN, 0], a: 1 }, 'passed'],
  [new Map([[[1], new Set([1, 2])]]), new Map([[[1], new Set([2, 1])]]), 'passed'],
  [new Float64Array([1]), [1], 'passed'],
  ['1', 1, 'Expected 1, but got "1".'],
  [2n ** 53n + 1n, 2 ** 53, 'Expected 9007199254740992, but got 9007199254740993.'],
  [[{ n: 1 }, { n: 2 }], [{ n: 1 }, { n: 3 }], 'At [1].n: expected 3, but got 2.'],
  [[1], [1, 2], 'Expected 2 elements, but got 1.'],
  [{}, { a: undefined }, 'Expected an object with .a, but that is missing.'],
  [new Set([1, 2]), new Set([1]), 'Expected a Set without 2, but that is there.'],
  [new Map(), {}, 'Expected an object, but got a Map.'],
  [new Date(0), new Date(1), 'Expected 1970-01-01T00:00:00.001Z, but got 1970-01-01T00:00:00.000Z.'],
  [Promise.resolve({}), {}, 'Got a promise. Is an `await` missing?'],
  [spark.createDataFrame([{ a: 1 }]), {}, 'Got a lazy result, not its data. Await an action on it, such as collect().'],
])('check.equal (%#)', (actual, expected, message) => {
  check.equal('name', actual, expected);
  expect(outcome()).toBe(message);
});

test.each([
  [{ x: [0.1 + 0.2] }, { x: [0.3] }, undefined, true],
  [1.00001, 1, undefined, false],
  [1.05, 1, { tolerance: 0.1 }, true],
  [1.05, 1, 0.01, false],
  [NaN, 1, 9, false],
  [1, Infinity, undefined, false],
])('check.close (%#)', (actual, expected, options, passes) => {
  check.close('name', actual, expected, options);
  expect(outcome() === 'passed').toBe(passes);
});

test('check.hash passes for the answer alone, and does not give it away', () => {
  const hash = check.hashOf({ top: ['ATL'], share: 0.3 });
  check.hash('name', { share: 0.1 + 0.2, top: ['ATL'] }, hash);
  expect(outcome()).toBe('passed');
  check.hash('name', { top: ['ORD'], share: 0.3 }, hash);
  expect(outcome()).toBe('That is not the expected answer.');
});

test('a hash that a lesson has stored stays valid', () => {
  expect(check.hashOf([1, 'a', { b: new Map([[2.5, null]]) }])).toMatchInlineSnapshot(`"v1-b050ee75dec02bda"`);
});

test('a hint comes with a failure only, and a missing answer is called that', () => {
  check.equal('name', 1, 1, { hint: 'Count.' });
  expect(shown.at(-1)[toOutput]()).toMatchObject({ passed: true, message: undefined });
  check.hash('name', undefined, check.hashOf(1), { hint: 'Count.' });
  expect(outcome()).toBe('There is no answer yet.\nHint: Count.');
  expect(() => check.equal('name', 1, 1, { hnit: '' })).toThrow(/Did you mean "hint"/);
});

test("a function's result is checked, and its error is a failure", async () => {
  await check.close('name', () => spark.range(3).count(), 3);
  expect(outcome()).toBe('passed');
  await check.equal('name', () => spark.range(3).select('di').count(), 3);
  expect(outcome()).toMatch(/^It failed: .*"di"/);
});
