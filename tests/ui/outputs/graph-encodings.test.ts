import { expect, test } from 'vitest';
import { hasArrows, linesOf, vertexColors, vertexRadii } from '../../../src/ui/outputs/graph/encodings.ts';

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

test('a pair of vertices gets one line, which knows its direction', () => {
  expect(linesOf({ edges: { sources: [0, 0, 1, 2, 2, 2], targets: [1, 1, 0, 1, 1, 2] } })).toEqual([
    { from: 0, to: 1, isMutual: true },
    { from: 2, to: 1, isMutual: false },
  ]);
});

test('only a directed graph with few edges has arrows', () => {
  const arrows = (directed, count) => hasArrows({ directed, edges: { sources: Array(count) } });
  expect([arrows(true, 300), arrows(true, 301), arrows(false, 3)]).toEqual([true, false, false]);
});
