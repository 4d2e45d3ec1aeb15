import { expect, test } from 'vitest';
import { findOutliers } from '../../../../src/ui/monitor/model/skew.ts';

/** Each task is its milliseconds, its records and its bytes. */
const round = (...tasks: number[][]) =>
  tasks.map(([end, rows, bytesRead], partition) => ({ partition, start: 0, end, rows, bytesRead }) as never);

test('a long task with most of the records is skewed data, and no slow task', () => {
  expect(findOutliers([round([10, 10], [900, 80], [10, 10])])).toMatchObject({
    skewed: { task: { partition: 1 }, measure: 'rows', ratio: 8, share: 0.8 },
    slow: undefined,
  });
});

test('a long task with as many records as the others is a slow task', () => {
  expect(findOutliers([round([10, 50_000], [10, 50_000], [80, 51_000])])).toMatchObject({
    skewed: undefined,
    slow: { task: { partition: 2 }, ratio: 8 },
  });
});

test('one record more does not explain a task that is far longer, or that was slowed', () => {
  const slow = { skewed: undefined, slow: { task: { partition: 2 } } };
  expect(findOutliers([round([2, 1], [2, 1], [90, 2])])).toMatchObject(slow);
  const slowed = round([10, 1], [10, 1], [80, 2]);
  Object.assign(slowed[2], { slowdown: 4 });
  expect(findOutliers([slowed])).toMatchObject(slow);
});

test('one stage can have both, and large records count as skew too', () => {
  expect(findOutliers([round([10, 9, 1e6], [12, 9, 8e6], [90, 9, 1e6])])).toMatchObject({
    skewed: { task: { partition: 1 }, measure: 'bytesRead' },
    slow: { task: { partition: 2 } },
  });
});

test('small differences, and rounds of different sizes, get no mark', () => {
  const small = round([1, 1], [9, 500], [1, 1]);
  expect(findOutliers([small, small, round([400, 1e6], [400, 1e6])])).toEqual({});
});
