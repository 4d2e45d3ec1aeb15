import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TaskMemory } from '../../../../src/engine/core/executor/task-memory.ts';
import { createSharedMemory, Heap, HEAP_START } from '../../../../src/engine/core/memory/heap.ts';
import { MemoryManager } from '../../../../src/engine/core/memory/memory-manager.ts';

const KIB = 1024;
const MIB = 1024 * KIB;
const BUDGET = 256 * KIB;
const NO_BLOCKS = { evictOne: () => false, idleAllocations: () => [] };

function newHeap() {
  const wasm = new WebAssembly.Memory({ initial: 1, maximum: 258, shared: true });
  return new Heap({ wasm, maxBudget: 64 * BUDGET });
}

test('an allocation is refused exactly when its bytes do not fit the budget', () => {
  const heap = newHeap();
  const steps = fc.array(fc.record({ kib: fc.integer({ min: 1, max: 120 }), free: fc.option(fc.nat(), { freq: 2 }) }), {
    minLength: 20,
    maxLength: 60,
  });
  const property = fc.property(steps, (actions) => {
    const memory = new MemoryManager(heap, BUDGET, NO_BLOCKS);
    const held = [];
    for (const { kib, free } of actions) {
      const fits = held.reduce((total, { bytes }) => total + bytes, kib * KIB) <= BUDGET;
      const offset = memory.allocate(kib * KIB);
      expect(offset !== undefined).toBe(fits);
      if (offset !== undefined) held.push({ offset, bytes: kib * KIB });
      for (const freed of free === null ? [] : held.splice(free % held.length, 1)) memory.release(freed.offset);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a reservation at the end of an odd budget ends on a cache line', () => {
  const memory = new MemoryManager(newHeap(), 100_001, NO_BLOCKS);
  expect(memory.reserve(0, 64, BUDGET)).toEqual({ offset: HEAP_START, bytes: 1562 * 64 });
});

/** A budget with 1 KiB in use in every 32, by blocks that can be evicted. */
function scatter(kindOfBlocks) {
  const blocks = [];
  const memory = new MemoryManager(newHeap(), BUDGET, {
    evictOne(kind) {
      if (blocks.length === 0 || kind !== kindOfBlocks) return false;
      memory.release(blocks.shift());
      return true;
    },
    idleAllocations: () => blocks,
  });
  const gaps = Array.from({ length: 8 }, () => {
    blocks.push(memory.allocate(KIB));
    return memory.allocate(31 * KIB);
  });
  for (const gap of gaps) memory.release(gap);
  return { memory, blocks };
}

test.each(['pinned', 'unpinned'])('scattered %s blocks are kept while their bytes leave room', (kind) => {
  const { memory, blocks } = scatter(kind);
  memory.release(memory.allocate(248 * KIB));
  expect(blocks).toHaveLength(8);
  expect(memory.allocate(250 * KIB)).toBeDefined();
  expect(blocks).toHaveLength(6);
});

test.each(['distilled', 'pinned'])('%s blocks are not evicted for a request that is refused anyway', (kind) => {
  const { memory, blocks } = scatter(kind);
  memory.allocate(100 * KIB);
  // A running stage shares this one's memory.
  memory.retain(blocks.at(-1));
  expect(memory.heldBytes).toBe(101 * KIB);
  expect(memory.allocate(156 * KIB)).toBeUndefined();
  expect(blocks).toHaveLength(8);
  expect(memory.allocate(155 * KIB)).toBeDefined();
  expect(blocks).toHaveLength(1);
});

test('an advance evicts nothing, is a small part of the budget, and is not given when memory is short', () => {
  const { memory, blocks } = scatter('spent');
  expect(memory.reserveIfPlentiful(1, BUDGET).bytes).toBe(4 * KIB);
  memory.allocate(30 * KIB);
  for (let filled = 0; filled < 3; filled++) memory.allocate(28 * KIB);
  expect(memory.reserveIfPlentiful(1, 3 * KIB)).toBeUndefined();
  expect(blocks).toHaveLength(8);
});

test('no advance takes the memory in use past 256 MiB, however large the budget', () => {
  const memory = new MemoryManager(new Heap(createSharedMemory()), 2048 * MIB, NO_BLOCKS);
  memory.allocate(250 * MIB);
  expect(memory.reserveIfPlentiful(1, 7 * MIB)).toBeUndefined();
  expect(memory.reserveIfPlentiful(1, 6 * MIB).bytes).toBe(6 * MIB);
  expect(memory.reserveIfPlentiful(2, KIB)).toBeUndefined();
});

test('blocks that a scan has passed make way before new pages are touched', () => {
  const { memory, blocks } = scatter('spent');
  expect(memory.allocate(92 * KIB)).toBe(HEAP_START);
  expect(blocks).toHaveLength(5);
});

test.each([
  { offset: HEAP_START, returned: 0 },
  { offset: 2 ** 31, returned: 256 * KIB },
])('an executor with spare memory at $offset returns $returned bytes between batches', ({ offset, returned }) => {
  const memory = new TaskMemory(newHeap(), () => ({ offset, bytes: 256 * KIB }));
  memory.allocate('u8', 10);
  memory.finishTask(undefined);
  expect(memory.finishOrder().returned.reduce((total, { bytes }) => total + bytes, 0)).toBe(returned);
});
