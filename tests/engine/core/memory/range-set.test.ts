import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RangeSet } from '../../../../src/engine/core/memory/range-set.ts';

const SPACE = 200;

test('takes and frees agree with a bitmap, and always choose the lowest gap', () => {
  const actions = fc.array(fc.record({ size: fc.integer({ min: 1, max: 40 }), free: fc.option(fc.nat()) }));
  const property = fc.property(actions, (steps) => {
    const set = new RangeSet();
    set.add({ offset: 0, bytes: SPACE });
    const bitmap = Array.from({ length: SPACE }, () => '.');
    const taken = [];
    for (const { size, free } of steps) {
      const lowestGap = bitmap.join('').indexOf('.'.repeat(size));
      const range = set.take(size);
      expect(range?.offset ?? -1).toBe(lowestGap);
      if (range) taken.push(range);
      if (range) bitmap.fill('#', range.offset, range.offset + size);
      for (const freed of free === null ? [] : taken.splice(free % taken.length, 1)) {
        set.add(freed);
        bitmap.fill('.', freed.offset, freed.offset + freed.bytes);
      }
      expect(set.bytes).toBe(bitmap.filter((mark) => mark === '.').length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('freeing twice, or taking back what was never granted, is caught', () => {
  const set = new RangeSet();
  set.add({ offset: 64, bytes: 64 });
  expect(() => set.add({ offset: 96, bytes: 64 })).toThrow('freed twice');
  expect(() => set.remove({ offset: 0, bytes: 8 })).toThrow('never granted');
});
