import { serialize } from 'node:v8';
import { expect, test } from 'vitest';
import { keptOutputs, withinNotebookLimit } from '../../../src/ui/persistence/kept-outputs.ts';

const MIB = 2 ** 20;
const value = (text: string) => ({ kind: 'value', text }) as const;
const plotOf = (data: unknown) => ({ kind: 'plot' as const, call: { $plotCall: 'plot', args: [data] } });
const TOO_LARGE = { kind: 'notice', text: expect.stringContaining('too large to keep') };

test('a kept output has no link to the kernel', () => {
  const { outputs } = keptOutputs([{ ...value('1'), handle: 'h', live: { key: 'k', isFinal: false } }]);
  expect(outputs).toEqual([value('1')]);
});

test('a large table keeps its first rows and its count', () => {
  const rows = Array.from({ length: 1000 }, (_, i) => [i, `${i}`.padEnd(5000, '語')]);
  const { outputs } = keptOutputs([{ kind: 'table', columns: [], rows, totalRows: 1000 }]);
  expect(outputs).toMatchObject([{ rows: { length: 250 }, totalRows: 1000 }]);
  expect(serialize(outputs).length).toBeLessThan(4 * MIB);
});

test.each([
  ['a small view of a large buffer', new Uint8Array(5 * MIB).subarray(0, 1)],
  ['a map', new Map([['key', 'x'.repeat(5 * MIB)]])],
])('a chart of %s is left out, and what follows it is kept', (_, data) => {
  expect(keptOutputs([plotOf(data), value('after')]).outputs).toEqual([TOO_LARGE, value('after')]);
});

test('a value that contains itself is measured', () => {
  const circle: unknown[] = [];
  circle.push(circle);
  expect(keptOutputs([plotOf(circle)]).outputs[0].kind).toBe('plot');
});

test('past the limit for a notebook, the largest cells go', () => {
  const cells = [4, 3.5, 3.5, 3.5, 3.5, 1].map((size) => ({ outputs: [value('kept')], bytes: size * MIB }));
  expect(withinNotebookLimit(cells).map(({ outputs }) => outputs[0])).toEqual([
    TOO_LARGE,
    ...Array(5).fill(value('kept')),
  ]);
});
