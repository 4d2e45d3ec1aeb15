import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TaskMemory } from '../../../../src/engine/core/executor/task-memory.ts';
import { createSharedMemory, Heap, HEAP_START } from '../../../../src/engine/core/memory/heap.ts';
import { nextRuns, stateReader, type Run } from '../../../../src/engine/streaming/batch/state-runs.ts';

const heap = new Heap(createSharedMemory());

function newAllocator() {
  let end = HEAP_START;
  return new TaskMemory(heap, (bytes) => {
    heap.growTo((end += bytes));
    return { offset: end - bytes, bytes };
  });
}

test('every version holds what a Map would, also after later ones are made (seed 1)', () => {
  const keys = ['', 'a', 'Aa', 'BB', 'a\0', 'long key \ud83d', ...Array.from({ length: 30 }, (_, i) => String(i * 4))];
  const change = fc.tuple(fc.constantFrom(...keys), fc.option(fc.uint8Array({ maxLength: 60 }), { nil: undefined }));
  const batches = fc.array(fc.uniqueArray(change, { selector: ([key]) => key }), { maxLength: 30, size: 'max' });
  const property = fc.property(batches, (all) => {
    const allocator = newAllocator();
    const versions = [{ runs: [] as Run[], expected: new Map<string, Uint8Array | undefined>() }];
    for (const changes of all) {
      const { runs, expected } = versions.at(-1)!;
      versions.push({ runs: nextRuns(allocator, runs, changes).runs, expected: new Map([...expected, ...changes]) });
    }
    for (const { runs, expected } of versions) {
      const find = stateReader(heap, runs);
      expect(keys.map((key) => find(key)?.join())).toEqual(keys.map((key) => expected.get(key)?.join()));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a batch writes in proportion to its keys, and removed keys give their room back', () => {
  const allocator = newAllocator();
  const value = new Uint8Array(64);
  const keys = (from: number, count: number) => Array.from({ length: count }, (_, i) => String(from + i));
  let { runs } = nextRuns(
    allocator,
    [],
    keys(0, 20_000).map((key) => [key, value]),
  );
  const whole = runs[0].length;
  let written = 0;
  for (let batch = 0; batch < 100; batch++) {
    runs = nextRuns(
      allocator,
      runs,
      keys(batch * 10, 10).map((key) => [key, value]),
    ).runs;
    written += runs.at(-1)!.length;
  }
  expect(written).toBeLessThan(whole);
  expect(runs.length).toBeLessThan(8);

  runs = [];
  for (let batch = 1; batch <= 500; batch++) {
    runs = nextRuns(
      allocator,
      runs,
      keys(batch * 10 - 10, 20).map((key, i) => [key, i < 10 ? undefined : value]),
    ).runs;
  }
  expect(runs.reduce((total, { length }) => total + length, 0)).toBeLessThan(whole / 100);
});
