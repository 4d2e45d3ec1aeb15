import { expect, test } from 'vitest';
import { vertexColors, vertexRadii } from '../../../src/ui/outputs/graph/encodings.ts';

const colored = (column, values) => vertexColors({ ids: values.map(String), color: { column, values } });
const twenty = [...Array(20).keys()];

test('a quantity gets a ramp, and groups get a colour each even when numbers name them', () => {
  expect(colored('degree', twenty).legend).toMatchObject({ kind: 'ramp', range: [0, 19] });
  const { legend, colors } = colored('community', [...twenty, 17]);
  expect(legend).toMatchObject({ kind: 'categories', others: 11 });
  expect(legend.shown[0]).toEqual({ name: '17', color: colors[17] });
});

test('size grows with the value, and an infinite one does not flatten the rest', () => {
  const [small, large, infinite] = vertexRadii({ ids: ['a', 'b', 'c'], size: { values: [1, 9, Infinity] } });
  expect(large).toBeGreaterThan(2 * small);
  expect(infinite).toBe(small);
});
