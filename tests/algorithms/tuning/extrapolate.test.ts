import { expect, test } from 'vitest';
import { extrapolate, risingPowers, type Size } from '../../../src/algorithms/tuning/extrapolate.ts';

type Ratings = Required<Pick<Size, 'rows' | 'items'>>;

const FULL = { rows: 100_000, items: 9000 };
const SAMPLES = [
  { rows: 2000, items: 1500 },
  { rows: 5000, items: 3000 },
  { rows: 10_000, items: 4500 },
  { rows: 25_000, items: 6500 },
];

function forecast(costOf: (size: Ratings) => number, noise: number) {
  const points = SAMPLES.map((size) => ({ size, cost: costOf(size), noise }));
  return extrapolate(points, SAMPLES.at(-1)!, FULL, { powers: risingPowers([1, 1.5, 2, 3], 2.5), product: 0.4 });
}

test.each<[string, (size: Ratings) => number]>([
  ['a constant', () => 7],
  ['a fixed cost and a line', ({ rows }) => 9000 + 3 * rows],
  ['a square', ({ rows }) => rows ** 2],
  ['a cost for each item', ({ items }) => items],
  ['costs for rows and for items', ({ rows, items }) => rows + 5 * items],
  ['rows times items', ({ rows, items }) => rows * items],
  ['the cube of the items', ({ items }) => items ** 3],
])('extrapolates %s', (_, costOf) => {
  expect(Math.abs(forecast(costOf, 0.01).estimate / costOf(FULL) - 1)).toBeLessThan(0.1);
});

test('extrapolates by pairs of edges, of which the hubs in a sample already have most', () => {
  const sizes = [
    [1e3, 9e3, 2e6],
    [2500, 25e3, 12e6],
    [5e3, 45e3, 30e6],
    [5e4, 2e5, 60e6],
  ];
  const points = sizes.map(([vertices, rows, pairs]) => ({
    size: { vertices, rows, pairs },
    cost: pairs,
    noise: 0.03,
  }));
  const full = points.pop()!;
  const { estimate } = extrapolate(points, points[2].size, full.size, {
    powers: risingPowers([1, 1.5, 2], 2.5),
    pairs: 1,
  });
  expect(Math.abs(estimate / full.cost - 1)).toBeLessThan(0.1);
});

test('noisier points give a wider range, which holds the truth', () => {
  const costOf = ({ rows }: Ratings) => 9000 + 3 * rows;
  const [exact, noisy] = [forecast(costOf, 0.02), forecast(costOf, 0.3)];
  expect(noisy.high / noisy.low).toBeGreaterThan((1.5 * exact.high) / exact.low);
  expect([noisy.low < costOf(FULL), costOf(FULL) < noisy.high]).toEqual([true, true]);
});
