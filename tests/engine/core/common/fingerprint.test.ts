import { expect, test } from 'vitest';
import { fingerprint } from '../../../../src/engine/core/common/fingerprint.ts';

test('values that could give different results have different fingerprints', () => {
  const scalars = [0, -0, 1, '1', 1n, true, 'true', null, 'null', undefined, NaN, '', new Date(1), /1/, /1/g];
  const arrays = [[], [[]], [1, 2], [[1], 2], [[1, 2]], ['ab', 'c'], ['a', 'bc'], ['a', 1], new Set([1, 2])];
  const objects = [{}, { a: 1 }, { b: 1 }, { a: [1] }, { a: [[1]] }, new Map([['a', 1]])];
  const bytes = [new Uint8Array([1]), new Uint8Array([1, 0]), new Int32Array([1]), new Uint8Array([1, 0, 0, 0])];
  const values = [...scalars, ...arrays, ...objects, ...bytes];
  expect(new Set(values.map(fingerprint)).size).toBe(values.length);
  expect(structuredClone(values).map(fingerprint)).toEqual(values.map(fingerprint));
});

test('neighbouring inputs collide in no lane more often than chance', () => {
  const prints = Array.from({ length: 20_000 }, (_, i) => fingerprint([i % 200, Math.floor(i / 200)]));
  for (let lane = 0; lane < 4; lane++) {
    expect(new Set(prints.map((print) => print.slice(lane * 8, lane * 8 + 8))).size).toBeGreaterThan(19_997);
  }
});
