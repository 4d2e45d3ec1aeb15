import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROW_HEIGHT, RowScale } from '../../../../src/ui/outputs/table/geometry.ts';

const FIREFOX_TALLEST = 17_895_697;

test('however many rows there are, the scrollbar reaches both ends and a nudge moves pixel for pixel', () => {
  const rowCounts = fc.oneof(fc.integer({ min: 100, max: 300_000 }), fc.integer({ min: 100, max: 2e9 }));
  fc.assert(
    fc.property(rowCounts, fc.double({ min: 0, max: 0.9, noNaN: true }), (rows, share) => {
      const scale = new RowScale(rows);
      const bottom = scale.elementHeight - scale.viewHeight;
      const offset = Math.round(share * scale.lastOffset);
      const before = { offset, scroll: scale.scrollFor(offset) };
      expect(scale.elementHeight).toBeLessThan(FIREFOX_TALLEST);
      expect(scale.offsetAfter(before, 0)).toBe(0);
      expect(scale.offsetAfter(before, bottom) + scale.viewHeight).toBe(rows * ROW_HEIGHT);
      expect(scale.offsetAfter(before, before.scroll + 100)).toBe(offset + 100);
    }),
    { seed: 1 },
  );
});
