import { expect, test } from 'vitest';
import { RunSources } from '../../../src/notebook/runner/run-sources.ts';

const cell = (id: string, ...lines: string[]) => ({ id, kind: 'code' as const, source: lines.join('\n') });
const [READ, GROUP, SORT] = ['const a = read()', '.groupBy(key)', '.orderBy(n)'];
const SITE = { cell: 'a', line: 2 };

test.each([
  ['nothing', [cell('a', READ, GROUP, SORT)], SITE],
  ['lines above, and an indent', [cell('a', '// why', '', READ, `  ${GROUP}`, SORT)], { cell: 'a', line: 4 }],
  ['a change to it, below a new line', [cell('a', READ, '.filter(x)', '.groupBy(k2)', SORT)], { cell: 'a', line: 3 }],
  ['a move', [cell('a', READ, SORT, '.limit(1)', GROUP)], { cell: 'a', line: 4 }],
  ['a split', [cell('a', READ), cell('b', GROUP, SORT)], { cell: 'b', line: 1 }],
  ['a merge', [cell('twin', 'x', 'y'), cell('c', '', READ, GROUP, SORT)], { cell: 'c', line: 3 }],
  ['its deletion, though another cell had the same line', [cell('a', READ, SORT), cell('twin', GROUP)], { cell: 'a' }],
  ["its cell's deletion", [], undefined],
])('a line is followed through %s', (_, cells, expected) => {
  const sources = new RunSources();
  sources.add(cell('a', READ, GROUP, SORT), 1);
  sources.add(cell('twin', GROUP), 2);
  expect(sources.follow(SITE, 2, cells)).toEqual(expected);
});

test('a line counts in the text that had last run when it was reported', () => {
  const sources = new RunSources();
  const edited = cell('a', '// why', READ, GROUP);
  sources.add(cell('a', READ, GROUP), 1);
  sources.add(edited, 5);
  expect([4, 5, -1].map((run) => sources.follow(SITE, run, [edited])?.line)).toEqual([3, 2, 2]);
});
