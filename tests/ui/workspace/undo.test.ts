import { describe, expect, test } from 'vitest';
import { revertStep } from '../../../src/ui/workspace/undo.ts';

describe('undoing a change to the cells', () => {
  /** The first letter of each word is the cell's id. */
  const cellsOf = (words) => words.split(' ').map((source) => ({ id: source[0], kind: 'code', source }));

  test.each([
    ['a deletion', 'a b c', 'a c', 'a-typed c', 'a-typed b c'],
    ['a move', 'a b', 'b a', 'b-typed a', 'a b-typed'],
    ['an addition', 'a', 'a b', 'a b', 'a'],
    ['an addition that was typed in', 'a c', 'a b c', 'a b-typed c', 'a b-typed c'],
    ['a split', 'ab', 'a b', 'a b', 'ab'],
    ['a split that was typed in', 'ab', 'a b', 'a-typed b', 'a-typed b'],
    ['a merge that was typed in', 'a b', 'ab', 'ab-typed', 'ab-typed b'],
  ])('%s loses no typing', (_, before, after, now, expected) => {
    expect(revertStep({ before: cellsOf(before), after: cellsOf(after) }, cellsOf(now))).toEqual(cellsOf(expected));
  });

  test('a replaced text comes back although it was typed in, and typing in other cells stays', () => {
    const step = { before: cellsOf('a b c'), after: cellsOf('a-old c d'), replaced: { published: undefined } };
    expect(revertStep(step, cellsOf('a-old-typed c-typed d'))).toEqual(cellsOf('a b c-typed'));
  });
});
