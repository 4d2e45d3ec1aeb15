import { expect, test } from 'vitest';
import { columnFormat } from '../../../../src/ui/outputs/table/column-format.tsx';

test.each([
  ['whole numbers, which may be ids or years', [2008, 1234567], ['2008', '1234567']],
  ['fractions with their points in line', [4, 3.5, 1234.567], ['4.00', '3.50', '1234.57']],
  ['small fractions', [0.03601234, 0.5], ['0.03601', '0.50000']],
  ['extremes', [1.23456e-9, Infinity, NaN, 0], ['1.235e-9', 'Infinity', 'NaN', '0']],
  ['days', [new Date('2024-02-29')], ['2024-02-29']],
  ['times', [new Date('2024-02-29'), new Date(1500)], ['2024-02-29 00:00:00', '1970-01-01 00:00:01.500']],
  ['nested values', [[1n, null], { a: new Map([['b', 2]]) }], ['[1, null]', '{a: {b: 2}}']],
])('shows %s', (_, values, expected) => {
  expect(values.map(columnFormat(values).shown)).toEqual(expected);
});

test('a value that holds itself is cut short', () => {
  const loop = {};
  loop.self = loop;
  expect(columnFormat([loop]).exact(loop)).toMatch(/^\{self: .*….*\}$/);
});
