import { expect, test } from 'vitest';
import { extrapolate } from '../../../src/algorithms/tuning/extrapolate.ts';

test.each([
  ['a fixed cost and a line', (work: number) => 40 + 3 * work],
  ['a square', (work: number) => work ** 2],
  ['a constant', () => 7],
])('extrapolates %s', (_, costOf) => {
  const points = [2, 5, 10].map((work) => ({ work, cost: costOf(work) }));
  const { low, estimate, high } = extrapolate(points, 100, 0.1);
  expect(estimate).toBeCloseTo(costOf(100));
  expect([low < estimate, estimate < high]).toEqual([true, true]);
});
